package policy

import (
	"slices"

	"github.com/probesmith/probesmith/probe/engine"
)

// ResolveSkipping is [engine.Resolve] as a cluster runs it: a step that is refused is left out, and the others still apply.
// It leaves out only the steps for which maySkip is true, and returns the refusal of each.
func ResolveSkipping(
	platform *engine.Platform,
	c *engine.Container,
	steps []*engine.Step,
	maySkip func(*engine.Step) bool,
) (resolution engine.Resolution, skipped []engine.Diagnostic) {
	for {
		resolution = engine.Resolve(platform, c, steps...)
		before := len(steps)
		for _, d := range resolution.Diagnostics {
			if d.Severity != engine.SeverityError {
				continue
			}
			if i := slices.Index(steps, d.Cause.Step); i >= 0 && maySkip(steps[i]) {
				steps = slices.Concat(steps[:i], steps[i+1:])
				skipped = append(skipped, d)
			}
		}
		if len(steps) == before {
			return resolution, skipped
		}
	}
}
