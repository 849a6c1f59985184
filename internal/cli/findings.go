package cli

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/probesmith/probesmith/internal/baseline"
	"github.com/probesmith/probesmith/internal/config"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/probe/engine"
)

// findingFlags are the flags of a command that reports findings.
type findingFlags struct {
	output, failOn *choice
	allowUnread    bool
	// flags are all those of the command.
	flags *pflag.FlagSet
	// isBrief says that text leaves out the info findings, unless showsInfo is set, and ends with a count for each rule.
	isBrief, showsInfo bool
}

// register takes the severities that may fail the run, the default first.
func (f *findingFlags) register(command *cobra.Command, failOn ...string) {
	f.output = addChoice(command, "output", "o", "the format of the findings", "text", "json", "sarif", "github")
	f.failOn = addChoice(command, "fail-on", "", "exit with code 1 if a finding is at least this severe", failOn...)
	f.flags = command.Flags()
	f.flags.BoolVar(&f.allowUnread, "allow-unread", false,
		"warn instead of failing if some probe settings cannot be read")
}

// registerBrief is for a command whose text may run to hundreds of findings.
func (f *findingFlags) registerBrief(command *cobra.Command) {
	f.isBrief = true
	command.Flags().BoolVar(&f.showsInfo, "show-info", false, "list info findings, which text output otherwise only counts")
}

// listed returns the findings that text shows.
func (f *findingFlags) listed(findings []model.Finding) (shown []model.Finding) {
	if !f.isBrief || f.showsInfo {
		return findings
	}
	for i := range findings {
		if findings[i].Severity != engine.SeverityInfo {
			shown = append(shown, findings[i])
		}
	}
	return shown
}

func (f *findingFlags) sayRuleCounts(e *env, findings []model.Finding) {
	if !f.isBrief || f.isForAProgram() {
		return
	}
	infoNote := "(see --show-info)"
	if f.showsInfo {
		infoNote = ""
	}
	_ = report.RuleCounts(e.Err, findings, infoNote)
}

// complete takes from a config what the flags leave open.
func (f *findingFlags) complete(settings *config.Config) {
	if !f.flags.Changed("allow-unread") {
		f.allowUnread = settings.AllowUnread
	}
}

func (f *findingFlags) isForAProgram() bool { return f.output.value != "text" }

func (f *findingFlags) strictness() report.Strictness {
	if f.allowUnread {
		return report.FailNone
	}
	return report.FailBlocking
}

// addFingerprints gives one to each finding that has none yet.
func addFingerprints(findings *report.Findings) {
	identifier := baseline.NewIdentifier(findings.Paths)
	for i := range findings.List {
		if f := &findings.List[i]; f.Fingerprint == "" {
			f.Fingerprint = identifier.Identify(f, f.Position.File).Fingerprint
		}
	}
}

// finish writes the findings to w, says what was checked, and returns the exit code.
func (f *findingFlags) finish(e *env, w io.Writer, findings *report.Findings, coverage *pipeline.Coverage) error {
	findings.Unreadable = coverage.Unreadable
	findings.Unread = coverage.Unread
	findings.Strictness = f.strictness()
	if f.isForAProgram() {
		addFingerprints(findings)
	}
	var err error
	switch f.output.value {
	case "json":
		err = findings.JSON(w)
	case "sarif":
		err = findings.SARIF(w)
	case "github":
		err = findings.GitHub(w)
	default:
		err = report.Text(w, f.listed(findings.List))
	}
	failure := cmp.Or(e.unusable(err), e.sayCoverage(coverage, findings.Strictness))
	f.sayRuleCounts(e, findings.List)
	counts := model.Tally(findings.List)
	if findings.Checked.Probes+findings.Checked.Policies == 0 && len(findings.List) == 0 && findings.Hidden == (report.Hidden{}) {
		e.say("Found no probe to check: %s.", findings.Checked)
	} else {
		e.say("Checked %s: %s%s.", findings.Checked, counts, findings.Hidden.Aside())
	}
	failsOnWarnings := f.failOn.value == string(engine.SeverityWarning)
	if failure == nil && (counts.Errors > 0 || (counts.Warnings > 0 && failsOnWarnings)) {
		return exitFindings
	}
	return failure
}
