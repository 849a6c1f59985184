package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/probe"
)

// findingFlags are the flags of a command that reports findings.
type findingFlags struct{ format, failOn *choice }

// register takes the severities that may fail the run, the default first.
func (f *findingFlags) register(command *cobra.Command, failOn ...string) {
	f.format = addChoice(command, "output", "o", "the format of the findings", "text", "json", "sarif", "github")
	f.failOn = addChoice(command, "fail-on", "", "the least severity that makes the exit code 1", failOn...)
}

// finish writes the findings to w, says what was checked, and returns the exit code.
func (f *findingFlags) finish(s Streams, w io.Writer, findings *report.Findings) error {
	findings.Checked.Unreadable = len(findings.Unreadable)
	var err error
	switch f.format.value {
	case "json":
		err = findings.JSON(w)
	case "sarif":
		err = findings.SARIF(w)
	case "github":
		err = findings.GitHub(w)
	default:
		err = report.Text(w, findings.List)
	}
	failure := s.unusable(append(findings.Unreadable, err)...)
	counts := report.Tally(findings.List)
	if findings.Checked.Probes+findings.Checked.Policies == 0 && len(findings.List) == 0 {
		s.say("Found no probe to check: %s.", findings.Checked)
		s.sayWhatIsRead(findings.Checked)
	} else {
		s.say("Checked %s: %s.", findings.Checked, counts)
	}
	if failure == nil && (counts.Errors > 0 || (counts.Warnings > 0 && f.failOn.value == string(probe.SeverityWarning))) {
		return exitFindings
	}
	return failure
}

// count adds a pod's probes to what has been checked.
func count(checked *report.Checked, resolutions []probe.Resolution) {
	checked.Workloads++
	for i := range resolutions {
		for _, p := range resolutions[i].After {
			if p != nil {
				checked.Probes++
			}
		}
	}
}
