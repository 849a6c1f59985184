package pipelinetest

import (
	"strings"

	"github.com/probesmith/probesmith/internal/model"
)

// Faults returns a line for each fault of a pod's probes, as in "refused: MESSAGE" or "taken: MESSAGE", and for each of its remarks.
func Faults(pod *model.Pod) string {
	var lines []string
	for _, resolution := range pod.Resolve() {
		for _, probe := range resolution.After {
			for _, d := range probe.Faults() {
				lines = append(lines, map[bool]string{true: "refused: ", false: "taken: "}[d.Rejected]+d.Message)
			}
		}
	}
	for _, f := range pod.Remarks() {
		lines = append(lines, f.Rule+": "+f.Message)
	}
	return strings.Join(lines, "\n")
}
