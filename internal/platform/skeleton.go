package platform

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/probe/engine"
)

// App is a workload as a target is to have it.
type App struct {
	Name string
	// RunsToEnd says that it is a job.
	RunsToEnd  bool
	Containers []Container
}

// Container is a container of an app. Image may be empty.
type Container struct {
	engine.Container
	Image string
}

// Start returns a map with the container's name and image, for a skeleton to add to.
func (c *Container) Start(names *Names) document.MapBuilder {
	return document.NewMap(nil).
		Set("name", document.NewString(names.Take(c.Name))).
		Set("image", document.NewString(cmp.Or(c.Image, "replace-me")))
}

// AddProbes gives a container of a skeleton its probes, in Kubernetes' shape.
func (c *Container) AddProbes(container document.MapBuilder) {
	for _, k := range engine.Kinds() {
		if written := c.Probes[k]; written != nil {
			container.Set(k.Key(), probeyaml.Write(nil, nil, written))
		}
	}
}

// Names gives out names of lower-case letters, digits and hyphens, each once.
type Names struct {
	longest int
	// uses counts how often each name was wanted.
	uses map[string]int
}

// NewNames returns Names that are at most so long.
func NewNames(longest int) *Names { return &Names{longest: longest, uses: map[string]int{}} }

// Take returns the free name that is nearest to the one wanted.
func (n *Names) Take(wanted string) string {
	base := words.Slug(wanted)
	if base == "" || base[0] < 'a' {
		base = "app" + base
	}
	withSuffix := func(suffix string) string {
		fitting := base[:min(len(base), n.longest-len(suffix))]
		return strings.TrimRight(fitting, "-") + suffix
	}
	first := withSuffix("")
	name := first
	for n.uses[name] > 0 {
		n.uses[first]++
		name = withSuffix(fmt.Sprint("-", n.uses[first]))
	}
	n.uses[name]++
	return name
}

// Draft parses the fixed part of a skeleton, in YAML. The format must be a constant, and the arguments must come from [Names].
func Draft(format string, args ...any) *document.Draft {
	n, err := document.ParseValue(fmt.Sprintf(format, args...))
	if err != nil {
		panic(err)
	}
	return document.NewDraft(n)
}
