package cli

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/command/lint"
)

// invocation returns the paths, and the flags with which patch reads them as this run does.
func (f *inputFlags) invocation(paths []string) lint.Invocation {
	invocation := lint.Invocation{Paths: paths}
	for _, flag := range f.given() {
		switch name, _, _ := strings.Cut(strings.TrimPrefix(flag, "--"), "="); {
		case name == "values":
		case slices.Contains(chartFlagNames, name):
			invocation.ChartFlags = append(invocation.ChartFlags, flag)
		default:
			invocation.Flags = append(invocation.Flags, flag)
		}
	}
	return invocation
}
