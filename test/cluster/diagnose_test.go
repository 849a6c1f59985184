//go:build e2e

package cluster

import (
	"bytes"
	"compress/gzip"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/testkit"
)

func (s space) diagnose(args ...string) testkit.Diagnoses {
	s.Helper()
	out := testkit.Try(s, "", "probesmith", append([]string{"diagnose", "--live", "-n", s.name, "-o", "json"}, args...)...)
	if out.Code > 1 {
		s.Fatal(out.Stderr)
	}
	return testkit.Decode[testkit.Diagnoses](s, out.Stdout)
}

// awaitDiagnoses waits until so many containers are in trouble, whatever their causes.
func (s space) awaitDiagnoses(count int) (found testkit.Diagnoses) {
	s.Helper()
	testkit.Eventually(s, "the troubles to show", func() (string, bool) {
		time.Sleep(time.Second)
		found = s.diagnose()
		return s.kubectl("get", "pods"), len(found.Diagnoses) >= count
	})
	return found
}

// checkCauses prints the evidence for a wrong cause, since the cluster is gone by the time that someone reads the failure.
func (s space) checkCauses(want map[string]string, found testkit.Diagnoses) {
	s.Helper()
	causes := found.Causes()
	testkit.Equal(s, "causes", want, causes)
	for _, d := range found.Diagnoses {
		if name := d.Workload.Name; causes[name] != want[name] {
			s.Logf("%s: %s", name, strings.Join(d.Evidence, " "))
		}
	}
}

func (s space) applyRemedies() {
	s.Helper()
	s.apply(s.probesmith("diagnose", "--live", "-o", "policy"))
}

// record writes a dump for the tests of internal/command/diagnose to replay.
func (s space) record(name string) {
	s.Helper()
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, _ = zipper.Write([]byte(s.kubectl("get", "pods,replicasets,events", "-o", "yaml")))
	_ = zipper.Close()
	testkit.Write(s, testkit.Root("internal", "command", "diagnose", "testdata", name+".yaml.gz"), packed.String())
}

// This runs alone, since the times in the evidence are those of a node that is not overloaded. UPDATE=1 records the dumps anew.
func TestEachPlantedTroubleGetsItsCause(t *testing.T) {
	s := newSpace(t)
	planted := testkit.PlantedCauses(t)
	s.kubectl("apply", "-f", testkit.TroublesFile())
	s.awaitDiagnoses(len(planted))
	time.Sleep(30 * time.Second) // for the slow starters that are well to start, and for the first restart to be long ago
	s.checkCauses(planted, s.diagnose())
	testkit.Equal(t, "a restart long ago", "", s.diagnose("--since=20s").Causes()["crash-once"])
	testkit.Contains(t, s.probesmith("explain", "--live", "deployment/oom-among-failures"), "(OOMKilled)", "diagnose")
	if os.Getenv("UPDATE") != "" {
		s.record("early")
		time.Sleep(2 * time.Minute) // by then the kubelet drops most events
		s.record("late")
	}

	s.applyRemedies()
	var rolling sync.WaitGroup
	curable := strings.Fields(s.kubectl("get", "pods", "-l", "cured", "-o", "jsonpath={.items[*].metadata.labels.app}"))
	for name := range planted {
		if !slices.Contains(curable, name) {
			s.kubectl("delete", "deployment", name, "--wait=false")
		}
	}
	for _, name := range curable {
		rolling.Go(func() {
			if out := testkit.Try(t, "", "probesmith", "rollout", "-n", s.name, "--yes", "deployment/"+name); out.Code != 0 {
				t.Errorf("%s: exit code %d\n%s%s", name, out.Code, out.Stdout, out.Stderr)
			}
		})
	}
	rolling.Wait()
	s.checkCured("cured")
}

// checkCured watches the pods of a selector for longer than any of the troubles takes to show.
func (s space) checkCured(selector string) {
	s.Helper()
	time.Sleep(35 * time.Second)
	found := s.diagnose("-l", selector)
	testkit.Equal(s, "causes after the cure", map[string]string{}, found.Causes())
	testkit.Equal(s, "containers that are unready", 0, found.Checked.Starting)
	restarts := s.kubectl("get", "pods", "-l", selector, "-o", "jsonpath={..restartCount}")
	if !regexp.MustCompile(`^(0 ?)+$`).MatchString(restarts) {
		s.Errorf("restarts after the cure: %s", restarts)
	}
}

func TestTwoCommandsCureTheDrill(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.fault("drill")
	const killed = "killed-while-starting liveness"
	want := map[string]string{
		"slow": killed, "slowdb": killed, "ordered": killed,
		"flaky": "slow-answers readiness", "oom": "out-of-memory ", "crash": "crashed ",
	}
	found := s.awaitDiagnoses(len(want))
	s.checkCauses(want, found)
	for _, d := range found.Diagnoses {
		if d.Workload.Kind == "StatefulSet" {
			testkit.Contains(t, d.Advice, "probesmith rollout statefulset/"+d.Workload.Name)
		}
	}

	s.applyRemedies()
	s.kubectl("delete", "statefulset", "slowdb", "ordered") // TestAnOutageIsEndedPastABudget replaces their pods
	s.rollout(0, "--all")
	s.checkCured("app in (slow,flaky)")
}
