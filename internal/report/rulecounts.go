package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/probe/engine"
)

// gravestFirst orders the severities.
var gravestFirst = []engine.Severity{engine.SeverityError, engine.SeverityWarning, engine.SeverityInfo}

func compareSeverities(a, b engine.Severity) int {
	return cmp.Compare(slices.Index(gravestFirst, a), slices.Index(gravestFirst, b))
}

// RuleCounts writes a line for each rule that has findings, the gravest and then the most frequent first.
// infoNote, which may be empty, follows each count of info findings.
func RuleCounts(w io.Writer, findings []model.Finding, infoNote string) error {
	type group struct {
		severity engine.Severity
		rule     string
	}
	counts := map[group]int{}
	countWidth, ruleWidth := 0, 0
	for i := range findings {
		g := group{findings[i].Severity, findings[i].Rule}
		counts[g]++
		countWidth = max(countWidth, len(strconv.Itoa(counts[g])))
		ruleWidth = max(ruleWidth, len(g.rule))
	}
	groups := slices.SortedFunc(maps.Keys(counts), func(a, b group) int {
		return cmp.Or(compareSeverities(a.severity, b.severity), counts[b]-counts[a], cmp.Compare(a.rule, b.rule))
	})
	out := bufio.NewWriter(w)
	palette := term.PaletteFor(w)
	for _, g := range groups {
		severity := palette.Paint(severityStyles[g.severity], fmt.Sprintf("%-7s", g.severity))
		rule := g.rule
		if g.severity == engine.SeverityInfo && infoNote != "" {
			rule = fmt.Sprintf("%-*s  %s", ruleWidth, rule, palette.Paint(term.Faint, infoNote))
		}
		fmt.Fprintf(out, "  %*d %s  %s\n", countWidth, counts[g], severity, rule)
	}
	return out.Flush()
}
