package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/testkit"
)

// Each recording holds a resource, and then the probes of the workloads that the real operator made from it.
// Its folder is named after the profile. A resource that patch has written names the command in its first line.
const (
	madeByOperator = "---\n# What the operator made.\n"
	writtenByPatch = "# Written by: "
)

func recordings(t *testing.T) []string {
	t.Helper()
	files, err := filepath.Glob(testkit.Root("internal", "format", "operator", "testdata", "recorded", "*", "*.yaml"))
	if err != nil || len(files) < 100 {
		t.Fatalf("%d recordings: %v", len(files), err)
	}
	return files
}

func resourceIn(t *testing.T, recording string) string {
	t.Helper()
	resource, _, _ := strings.Cut(testkit.Read(t, recording), madeByOperator)
	if strings.HasPrefix(resource, writtenByPatch) {
		_, resource, _ = strings.Cut(resource, "\n")
	}
	return resource
}

func TestPredictionsEqualWhatTheRealOperatorsMade(t *testing.T) {
	for _, file := range recordings(t) {
		name := filepath.Base(filepath.Dir(file))
		out := run(t, "", "profile", "check", name, file)
		// The script that Redis runs is the one thing that a profile of these leaves open.
		leavesSomethingOut := strings.Contains(out.Stderr, "not compared") && name != "redis-operator"
		if out.Code != 0 || leavesSomethingOut {
			t.Errorf("%s: %+v", file, out)
		}
	}
}

// The comparison above goes from each workload to its prediction. This one goes the other way.
func TestNoProbeIsPredictedThatTheRealOperatorsDidNotMake(t *testing.T) {
	type explanation struct {
		Probes []struct {
			Container, Probe string
			Notes            []string
		}
	}
	probesIn := func(text string) (probes []string) {
		for _, p := range testkit.Decode[explanation](t, run(t, text, "explain", "-o", "json").Stdout).Probes {
			// An operator makes some workloads only once its database runs. Their profiles say that they were only read.
			if !strings.Contains(strings.Join(p.Notes, " "), "this workload was read from the operator's source") {
				probes = append(probes, p.Container+" "+p.Probe)
			}
		}
		return probes
	}
	for _, file := range recordings(t) {
		_, workloads, _ := strings.Cut(testkit.Read(t, file), madeByOperator)
		made := probesIn(workloads)
		for _, predicted := range probesIn(resourceIn(t, file)) {
			if !slices.Contains(made, predicted) {
				t.Errorf("%s: the operator made no %s", file, predicted)
			}
		}
	}
}

func TestPatchStillWritesWhatTheRealOperatorsWereGiven(t *testing.T) {
	for _, file := range recordings(t) {
		firstLine, _, _ := strings.Cut(testkit.Read(t, file), "\n")
		command, isPatched := strings.CutPrefix(firstLine, writtenByPatch)
		if !isPatched {
			continue
		}
		args := strings.Fields(command)
		last := len(args) - 1
		out := run(t, resourceIn(t, filepath.Join(filepath.Dir(file), args[last])), args[:last]...)
		testkit.Equal(t, file, resourceIn(t, file), out.Stdout)
		testkit.Equal(t, file+", patched again", out.Stdout, run(t, out.Stdout, args[:last]...).Stdout)
	}
}

func TestEveryKindThatIsSaidToBeRunHasARecording(t *testing.T) {
	var recorded []string
	for _, file := range recordings(t) {
		resource := testkit.DecodeYAML[struct{ APIVersion, Kind string }](t, resourceIn(t, file))
		recorded = append(recorded, resource.Kind+"."+filepath.Dir(resource.APIVersion))
	}
	catalog, _ := profile.NewCatalog(true, nil)
	for _, p := range catalog.All() {
		for _, resource := range p.Resources() {
			kind := resource.Kind + "." + resource.Group
			testkit.Equal(t, kind+" is run", slices.Contains(recorded, kind), resource.Verified == profile.VerifiedByRunning)
		}
	}
}

// A name that the profile lacks would make lint and patch reject a port that is there.
func TestProfilesKnowTheNamedPortsOfTheContainersThatTakeHandlers(t *testing.T) {
	type podSpec struct {
		Containers []struct {
			Name  string
			Ports []struct{ Name string }
		}
	}
	type workload struct {
		Metadata struct{ Name string }
		Spec     struct {
			podSpec
			Template struct{ Spec podSpec }
		}
	}
	for _, file := range recordings(t) {
		_, workloads, _ := strings.Cut(testkit.Read(t, file), madeByOperator)
		for text := range strings.SplitSeq(workloads, "---\n") {
			made := testkit.DecodeYAML[workload](t, text)
			for _, c := range append(made.Spec.Containers, made.Spec.Template.Spec.Containers...) {
				for _, port := range c.Ports {
					setting := "readiness.httpGet={path: /, port: " + port.Name + "}"
					out := run(t, resourceIn(t, file), "patch", "-c", c.Name, "--set", setting)
					isInSeveralWorkloads := strings.Count(workloads, "- name: "+c.Name+"\n") > 1
					if isInSeveralWorkloads {
						out = run(t, resourceIn(t, file), "patch", "--workload", made.Metadata.Name, "-c", c.Name, "--set", setting)
					}
					isOnlyForThat := strings.Contains(out.Stderr, "port-name-unresolved")
					if port.Name != "" && isOnlyForThat && takesHandlers(t, resourceIn(t, file), c.Name) {
						t.Errorf("%s: container %s has the port %s", file, c.Name, port.Name)
					}
				}
			}
		}
	}
}

func takesHandlers(t *testing.T, resource, container string) bool {
	t.Helper()
	return run(t, resource, "patch", "-c", container, "--set", "readiness.httpGet={path: /, port: 1}").Code == 0
}

func TestAProfileOfTheFirstReleaseLoadsUnchanged(t *testing.T) {
	folder := testkit.Root("internal", "cli", "testdata", "profiles-5cbcef8")
	files, err := os.ReadDir(folder)
	testkit.Equal(t, "profiles", 7, len(files))
	testkit.Equal(t, "the error", nil, err)
	for _, example := range []string{"1-replace-handler/temporalcluster.yaml", "4-crd-default-ignored/cluster.yaml"} {
		resource := testkit.Root("examples", example)
		old := run(t, "", "explain", "--no-profiles", "--profile", folder, resource)
		testkit.Equal(t, example, run(t, "", "explain", resource), old)
	}
}
