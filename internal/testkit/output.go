package testkit

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// These types read the JSON that the commands document, apart from the types that write it.
type (
	// Workload names a workload.
	Workload struct{ Kind, Namespace, Name string }

	// Findings is the output of lint.
	Findings struct{ Findings []Finding }

	// Finding is one item of it.
	Finding struct {
		Rule, Severity, Message, Hint, File, Container, Probe, Field string
		Rejected                                                     bool
		Line, Column                                                 int
		Workload                                                     Workload
	}

	// Trials is the output of try.
	Trials struct {
		Results []struct{ Container, Probe, Outcome, Message string }
	}
	// Explanation is the output of explain.
	Explanation struct{ Probes []Explained }

	// Explained is one item of it.
	Explained struct {
		Workload                   Workload
		Container, Probe, Platform string
		Effective                  corev1.Probe
		Sources                    map[string]struct {
			Layer, Name, File string
			Line              int
		}
		Timing struct {
			SafeStartSeconds float64
			KillSeconds      map[string][2]float64
		}
		SetAt struct{ Kind, Name, Path, Command, Note string }
	}
)

// Rejected returns the findings that the platform would refuse an object for.
func (f Findings) Rejected() (rejected []Finding) {
	for _, finding := range f.Findings {
		if finding.Rejected {
			rejected = append(rejected, finding)
		}
	}
	return rejected
}

// Decode reads JSON.
func Decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%.2000s", err, text)
	}
	return value
}

// Equal fails the test if two values differ.
func Equal[T any](t testing.TB, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Generated fails the test if a file of the repository is not what generates it now. With UPDATE=1 it writes the file.
func Generated(t testing.TB, path, want string) {
	t.Helper()
	if os.Getenv("UPDATE") != "" {
		Write(t, path, want)
	}
	Equal(t, path+" is stale; run make generate", want, Read(t, path))
}

// DecodeYAML reads YAML into a type with JSON tags.
func DecodeYAML[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%.2000s", err, text)
	}
	return value
}
