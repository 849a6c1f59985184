package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// speeds are medians of commands that ran in turn, one at a time.
type speeds struct {
	lintedCharts int
	// lint and kubeLinter are wall times. Each is 0 if the command was not timed.
	lint, kubeLinter time.Duration
	explain, patch   []comparison
	// failures name the commands that were not timed because they broke down.
	failures []string
}

// comparison is the CPU time of a command on one chart, beside that of helm template.
type comparison struct {
	chart      string
	ours, helm time.Duration
}

func (c comparison) ratio() float64 { return c.ours.Seconds() / c.helm.Seconds() }

func (b bench) speed(found survey, runs int) speeds {
	var result speeds
	if err := b.timeLint(&result, found, runs); err != nil {
		result.failures = append(result.failures, err.Error())
	}
	for i, c := range found.charts {
		fmt.Fprintf(b.progress, "speed %d/%d %s\n", i+1, len(found.charts), c.name)
		if err := b.timeChart(&result, c, runs); err != nil {
			result.failures = append(result.failures, err.Error())
		}
	}
	return result
}

// timeLint leaves out a chart with a remote schema, which kube-linter would download.
func (b bench) timeLint(result *speeds, found survey, runs int) error {
	var paths []string
	for _, c := range found.charts {
		if !c.hasRemoteSchema {
			paths = append(paths, c.path)
		}
	}
	result.lintedCharts = len(paths)
	switch len(paths) {
	case 0:
		return nil
	case found.total:
		paths = []string{found.folder}
	}

	commands := [][]string{append([]string{"probesmith", "lint"}, paths...)}
	if b.has("kube-linter") {
		commands = append(commands, append([]string{"kube-linter", "lint"}, paths...))
	}
	const hasFindings = 1
	samples, err := b.alternate(runs, hasFindings, commands)
	if err != nil {
		return err
	}
	result.lint = median(samples[0], wallTime)
	if len(samples) > 1 {
		result.kubeLinter = median(samples[1], wallTime)
	}
	return nil
}

// timeChart passes over a chart with no probe, which has nothing to trace or to prove.
func (b bench) timeChart(result *speeds, c chart, runs int) error {
	edits := editsOf(c, timeoutEdit)
	if len(edits) == 0 {
		return nil
	}
	values, err := b.emptyValues()
	if err != nil {
		return err
	}
	commands := [][]string{templateCommand(c), explainCommand(c)}
	// A refusal may be quicker than a proof, so only an edit that is made counts.
	for _, e := range edits {
		patch := patchCommand(c, e, values, "--diff")
		if b.run(patch...).exitCode == 0 {
			commands = append(commands, patch)
			break
		}
	}

	samples, err := b.alternate(runs, 0, commands)
	if err != nil {
		return err
	}
	helm := median(samples[0], cpuTime)
	result.explain = append(result.explain, comparison{chart: c.name, ours: median(samples[1], cpuTime), helm: helm})
	if len(samples) > 2 {
		result.patch = append(result.patch, comparison{chart: c.name, ours: median(samples[2], cpuTime), helm: helm})
	}
	return nil
}

// alternate runs the commands in turn, again and again, so that a busy spell hits them alike. It returns the outcomes of each.
func (b bench) alternate(runs, highestExitCode int, commands [][]string) ([][]outcome, error) {
	samples := make([][]outcome, len(commands))
	for range runs {
		for i, words := range commands {
			sample := b.run(words...)
			if sample.exitCode < 0 || sample.exitCode > highestExitCode {
				return nil, fmt.Errorf("%.200s: %s", strings.Join(words, " "), sample.failure())
			}
			samples[i] = append(samples[i], sample)
		}
	}
	return samples, nil
}

func cpuTime(o outcome) time.Duration  { return o.cpu }
func wallTime(o outcome) time.Duration { return o.wall }

// median takes the higher of the two in the middle of an even number.
func median[T any, V cmp.Ordered](items []T, valueOf func(T) V) V {
	values := make([]V, len(items))
	for i, item := range items {
		values[i] = valueOf(item)
	}
	slices.Sort(values)
	return values[len(values)/2]
}
