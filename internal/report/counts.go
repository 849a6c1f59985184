package report

import (
	"strconv"

	"github.com/probesmith/probesmith/probe"
)

// Count returns "1 probe" or "2 probes".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Counts has the number of findings of each severity.
type Counts struct {
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Infos    int `json:"infos"`
}

// Tally counts findings.
func Tally(findings []Finding) (c Counts) {
	for i := range findings {
		switch findings[i].Severity {
		case probe.SeverityError:
			c.Errors++
		case probe.SeverityWarning:
			c.Warnings++
		default:
			c.Infos++
		}
	}
	return c
}

func (c Counts) String() string {
	return Count(c.Errors, "error") + ", " + Count(c.Warnings, "warning") + ", " + strconv.Itoa(c.Infos) + " info"
}

// Checked says how much was looked at, so that a run which found nothing to check does not pass for clean.
type Checked struct {
	Files     int `json:"files"`
	Workloads int `json:"workloads"`
	Probes    int `json:"probes"`
	Policies  int `json:"-"`
	// Unreadable counts the inputs that could not be read, in whole or in part.
	Unreadable int `json:"unreadable"`
}

// Add counts another part of the input.
func (c *Checked) Add(part Checked) {
	c.Workloads += part.Workloads
	c.Probes += part.Probes
	c.Policies += part.Policies
}

func (c Checked) String() string {
	text := Count(c.Probes, "probe") + " of " + Count(c.Workloads, "workload")
	if c.Policies == 1 {
		text += " and 1 policy"
	} else if c.Policies > 1 {
		text += " and " + strconv.Itoa(c.Policies) + " policies"
	}
	if c.Files > 0 || c.Workloads == 0 {
		text += " in " + Count(c.Files, "file")
	}
	if c.Unreadable > 0 {
		text += " (" + Count(c.Unreadable, "input") + " could not be read)"
	}
	return text
}

func (c Counts) plus(other Counts) Counts {
	return Counts{c.Errors + other.Errors, c.Warnings + other.Warnings, c.Infos + other.Infos}
}
