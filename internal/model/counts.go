package model

import (
	"strconv"

	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/probe/engine"
)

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
		case engine.SeverityError:
			c.Errors++
		case engine.SeverityWarning:
			c.Warnings++
		default:
			c.Infos++
		}
	}
	return c
}

func (c Counts) String() string {
	return words.Count(c.Errors, "error") + ", " + words.Count(c.Warnings, "warning") + ", " + strconv.Itoa(c.Infos) + " info"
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
	text := words.Count(c.Probes, "probe") + " of " + words.Count(c.Workloads, "workload")
	if c.Policies == 1 {
		text += " and 1 policy"
	} else if c.Policies > 1 {
		text += " and " + strconv.Itoa(c.Policies) + " policies"
	}
	if c.Files > 0 || c.Workloads == 0 {
		text += " in " + words.Count(c.Files, "file")
	}
	if c.Unreadable > 0 {
		text += " (" + words.Count(c.Unreadable, "input") + " could not be read)"
	}
	return text
}

// Plus returns the sum.
func (c Counts) Plus(other Counts) Counts {
	return Counts{c.Errors + other.Errors, c.Warnings + other.Warnings, c.Infos + other.Infos}
}

// AddPod counts a pod and its probes. resolutions has one entry for each container.
func (c *Checked) AddPod(resolutions []engine.Resolution) {
	c.Workloads++
	for i := range resolutions {
		for _, p := range resolutions[i].After {
			if p != nil {
				c.Probes++
			}
		}
	}
}
