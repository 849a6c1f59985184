package testkit

import (
	"regexp"
	"testing"
)

// Diagnoses is the JSON output of diagnose.
type Diagnoses struct {
	Diagnoses []Diagnosis
	Unread    []struct{ What, Cause string }
	Checked   struct{ Workloads, Pods, Starting int }
}

// Diagnosis is one of its rows.
type Diagnosis struct {
	Workload                              struct{ Kind, Namespace, Name string }
	Container, Cause, Probe, Advice, Node string
	Pods, Restarts                        int
	Evidence                              []string
}

// Causes returns, by the workload's name, each cause and its probe, as in "slow-answers liveness" or "crashed ".
func (all Diagnoses) Causes() map[string]string {
	causes := map[string]string{}
	for _, d := range all.Diagnoses {
		causes[d.Workload.Name] = d.Cause + " " + d.Probe
	}
	return causes
}

// TroublesFile holds workloads with planted troubles.
func TroublesFile() string { return Root("test", "cluster", "testdata", "troubles.yaml") }

var troubleLabels = regexp.MustCompile(`labels: \{app: ([\w-]+), cause: "([\w-]+)", probe: "(\w*)"`)

// PlantedCauses returns the right [Diagnoses.Causes] for those.
func PlantedCauses(t testing.TB) map[string]string {
	t.Helper()
	causes := map[string]string{}
	for _, match := range troubleLabels.FindAllStringSubmatch(Read(t, TroublesFile()), -1) {
		causes[match[1]] = match[2] + " " + match[3]
	}
	return causes
}
