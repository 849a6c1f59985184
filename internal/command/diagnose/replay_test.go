package diagnose_test

import (
	"compress/gzip"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/command/diagnose"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/testkit"
)

// recorded returns a dump of the planted troubles on a real kubelet. test/cluster records them.
func recorded(t *testing.T, name string) string {
	t.Helper()
	unzipper, err := gzip.NewReader(strings.NewReader(testkit.Read(t, "testdata/"+name+".yaml.gz")))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(unzipper)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func causesOf(observed *diagnose.Observations, since time.Duration) map[string]string {
	causes := map[string]string{}
	for _, d := range diagnose.Diagnose(observed, observed.Newest, since).List {
		causes[d.Workload.Name] = string(d.Cause) + " " + d.Probe
	}
	return causes
}

func TestRecordedTroublesGetTheirCauses(t *testing.T) {
	planted := testkit.PlantedCauses(t)
	if len(planted) < 25 {
		t.Fatalf("only %d troubles are planted", len(planted))
	}
	for _, name := range []string{"early", "late"} {
		observed := observe(t, recorded(t, name))
		testkit.Equal(t, name, planted, causesOf(observed, time.Hour))
		testkit.Equal(t, name+": a restart long ago", "", causesOf(observed, time.Minute)["crash-once"])
	}
}

func TestWithoutEventsNoCauseIsGuessed(t *testing.T) {
	observed := observe(t, recorded(t, "late"))
	observed.HasEvents = false
	for _, pod := range observed.Pods {
		pod.Events = nil
	}
	got := causesOf(observed, time.Hour)
	for name, planted := range testkit.PlantedCauses(t) {
		allowed := []string{string(report.Unknown) + " "}
		switch {
		case name == "slow-at-times":
			allowed = append(allowed, "") // only events show an outage that is over
		case strings.HasSuffix(planted, " "):
			allowed = append(allowed, planted) // the status alone may show that no probe is the cause
		}
		if !slices.Contains(allowed, got[name]) {
			t.Errorf("%s: got %q, want one of %q", name, got[name], allowed)
		}
	}
	testkit.Equal(t, "an OOM kill", "out-of-memory ", got["oom-among-failures"])
}
