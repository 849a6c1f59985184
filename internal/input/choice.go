package input

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/source"
	"github.com/probesmith/probesmith/internal/suggest"
)

// choice picks the pods that the options ask for. It is safe for several goroutines.
type choice struct {
	*Options
	mutex   sync.Mutex
	matched map[string]bool
	// names holds those of the workloads seen.
	names []string
}

func newChoice(options *Options) *choice {
	return &choice{Options: options, matched: map[string]bool{}}
}

func (c *choice) leavesOut(pod *model.Pod) bool {
	return (c.Workloads != nil && !c.isNamed(pod)) || (c.Keep != nil && !c.Keep(pod))
}

func (c *choice) isNamed(pod *model.Pod) (named bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.names = append(c.names, pod.Name)
	for _, pattern := range c.Workloads {
		for _, name := range [...]string{pod.Name, pod.Kind + "/" + pod.Name, pod.Owner.Name, pod.Owner.Kind + "/" + pod.Owner.Name} {
			if matches, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name)); matches {
				c.matched[pattern], named = true, true
			}
		}
	}
	return named
}

// unmatched returns an error for each pattern that has named no workload.
func (c *choice) unmatched() (errs []error) {
	slices.Sort(c.names)
	for _, pattern := range c.Workloads {
		if !c.matched[pattern] {
			hint := cmp.Or(suggest.Near(path.Base(pattern), c.names), "explain lists those that it has")
			errs = append(errs, &source.Error{Message: fmt.Sprintf("the input has no workload %q", pattern), Hint: hint})
		}
	}
	return errs
}
