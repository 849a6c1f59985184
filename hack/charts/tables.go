package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/probesmith/probesmith/internal/support/words"
)

var editTitles = map[editKind]string{
	timeoutEdit: "Set a timeout",
	handlerEdit: "Swap the handler",
	startupEdit: "Add a startup probe",
}

func printSurvey(out io.Writer, found survey, list bool) {
	withProbes, probes := 0, 0
	for _, c := range found.charts {
		n := len(editsOf(c, timeoutEdit))
		probes += n
		withProbes += min(n, 1)
	}
	fmt.Fprintf(out, "Helm renders %d of %s with the default values, with %s in %d of them.\n",
		len(found.charts), words.Count(len(found.charts)+len(found.unrendered), "chart"), words.Count(probes, "probe"), withProbes)
	if list {
		printList(out, "Not rendered", found.unrendered)
	}
}

func printRates(out io.Writer, r rates, kinds []editKind, list bool) {
	printHeader(out, "Edit", "Tried", "Set", "Refused", "Wrong", "Failed")
	for _, kind := range kinds {
		nSet, nRefused, nWrong, nFailed := r.count(kind, set), r.count(kind, refused), r.count(kind, wrong), r.count(kind, failed)
		tried := nSet + nRefused + nWrong + nFailed
		printRow(out, editTitles[kind], tried, share(nSet, tried), nRefused, nWrong, nFailed)
	}
	if slices.Contains(kinds, timeoutEdit) {
		timeouts := r.traced + len(r.untraced)
		fmt.Fprintf(out, "\n`explain` names the values key for %s of %s.\n", share(r.traced, timeouts), words.Count(timeouts, "timeout"))
	}
	if !list {
		return
	}
	lines := map[verdict][]string{}
	for _, t := range r.trials {
		lines[t.verdict] = append(lines[t.verdict], fmt.Sprintf("%s, %s: %s", t.chart, t.edit, t.message))
	}
	printList(out, "Wrong", lines[wrong])
	printList(out, "Failed", lines[failed])
	printList(out, "Refused", lines[refused])
	printList(out, "Timeouts with no values key", r.untraced)
}

func printSpeed(out io.Writer, s speeds) {
	if s.lint > 0 {
		peer, ratio := "not on PATH", ""
		if s.kubeLinter > 0 {
			peer = seconds(s.kubeLinter)
			ratio = times(s.lint.Seconds() / s.kubeLinter.Seconds())
		}
		printHeader(out, "Wall time", "probesmith", "kube-linter", "Ratio")
		printRow(out, "`lint` on "+words.Count(s.lintedCharts, "chart"), seconds(s.lint), peer, ratio)
	}
	printHeader(out, "CPU time on one chart", "Charts", "probesmith, median", "`helm template`, median", "Median ratio", "Worst ratio")
	printComparisons(out, "`explain`", s.explain)
	printComparisons(out, "`patch --diff`", s.patch)
	printList(out, "Not timed", s.failures)
}

func printComparisons(out io.Writer, title string, all []comparison) {
	if len(all) == 0 {
		return
	}
	ours := median(all, func(c comparison) time.Duration { return c.ours })
	helm := median(all, func(c comparison) time.Duration { return c.helm })
	worst := slices.MaxFunc(all, func(a, b comparison) int { return cmp.Compare(a.ratio(), b.ratio()) })
	worstCell := fmt.Sprintf("%s (%s)", times(worst.ratio()), worst.chart)
	printRow(out, title, len(all), seconds(ours), seconds(helm), times(median(all, comparison.ratio)), worstCell)
}

func share(part, whole int) string {
	if whole == 0 {
		return "0"
	}
	return fmt.Sprintf("%d (%.1f%%)", part, 100*float64(part)/float64(whole))
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.3f s", d.Seconds()) }

func times(ratio float64) string { return fmt.Sprintf("%.2fx", ratio) }

func printHeader(out io.Writer, columns ...any) {
	fmt.Fprintln(out)
	printRow(out, columns...)
	fmt.Fprintln(out, strings.Repeat("|---", len(columns))+"|")
}

func printRow(out io.Writer, cells ...any) {
	for _, cell := range cells {
		fmt.Fprintf(out, "| %v ", cell)
	}
	fmt.Fprintln(out, "|")
}

func printList(out io.Writer, title string, lines []string) {
	if len(lines) == 0 {
		return
	}
	fmt.Fprintf(out, "\n### %s\n\n", title)
	for _, line := range lines {
		fmt.Fprintln(out, "-", line)
	}
}
