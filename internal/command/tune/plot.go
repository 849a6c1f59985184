package tune

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/probesmith/probesmith/internal/prober"
)

// Plot draws when each probe first passed, in each run.
func Plot(probes []*prober.Probe, runs [][]Measurement) (lines []string) {
	const width = 40
	var longest time.Duration
	for _, m := range slices.Concat(runs...) {
		longest = max(longest, m.Start)
	}
	for i, p := range probes {
		for run, measurements := range runs {
			start := measurements[i].Start
			bar := strings.Repeat("#", int(1+(width-1)*start/longest))
			lines = append(lines, fmt.Sprintf("%-9s run %-2d %-*s %s", p.Kind, run+1, width, bar, measured(start)))
		}
	}
	return lines
}
