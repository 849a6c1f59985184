package cli

import (
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/probe/engine"
)

// targetFlags are the flags that choose the probes to run, and where.
type targetFlags struct {
	at                        string
	exec                      bool
	ports, containers, probes []string

	kinds []engine.Kind
}

// register leaves --container to the caller, since --set has one too.
func (f *targetFlags) register(command *cobra.Command, defaultHost string) {
	flags := command.Flags()
	flags.StringVar(&f.at, "at", defaultHost, "the `HOST` where the container runs; nothing else is connected to")
	flags.StringSliceVar(&f.ports, "port", nil, "`FROM=TO`: the container's port FROM is published as TO; repeats")
	flags.BoolVar(&f.exec, "exec", false, "run exec probes too, which are commands from the manifest")
	flags.StringSliceVar(&f.probes, "probe", nil, "only this `PROBE`: liveness, readiness or startup; repeats")
}

// target checks the flags, and returns the target that --at names.
func (f *targetFlags) target() (*prober.Target, error) {
	for _, name := range f.probes {
		k, known := engine.ParseKind(name)
		if !known {
			return nil, fmt.Errorf("--probe takes liveness, readiness or startup, not %q", name)
		}
		f.kinds = append(f.kinds, k)
	}
	host := strings.Trim(f.at, "[]")
	if _, err := netip.ParseAddr(host); err != nil && strings.ContainsAny(host, ":/@ ") {
		return nil, fmt.Errorf("--at takes a host alone, not %q; the ports are the probes' own, or those of --port", f.at)
	}
	ports := map[int]int{}
	for _, pair := range f.ports {
		fromText, toText, _ := strings.Cut(pair, "=")
		from, fromErr := strconv.ParseUint(fromText, 10, 16)
		to, toErr := strconv.ParseUint(toText, 10, 16)
		if fromErr != nil || toErr != nil || from*to == 0 {
			return nil, fmt.Errorf("--port takes two port numbers, as in 8080=18080, not %q", pair)
		}
		ports[int(from)] = int(to)
	}
	return prober.At(host, ports, f.exec), nil
}

// chosen is a container, and those of its probes that are to run.
type chosen struct {
	pod       *model.Pod
	container *model.Container
	probes    []*prober.Probe
}

func (f *targetFlags) takesContainer(name string) bool {
	return f.containers == nil || slices.ContainsFunc(f.containers, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

// choose applies the filters. resolutions has one entry for each container.
func (f *targetFlags) choose(pod *model.Pod, resolutions []engine.Resolution, target *prober.Target) (all []chosen) {
	for i, c := range pod.Containers {
		one := chosen{pod: pod, container: c}
		for _, k := range [...]engine.Kind{engine.Startup, engine.Liveness, engine.Readiness} {
			if p := resolutions[i].After[k]; p != nil && (f.kinds == nil || slices.Contains(f.kinds, k)) {
				one.probes = append(one.probes, &prober.Probe{Target: target, Container: &c.Container, Resolved: p})
				if c.UnknownBy != nil {
					one.probes[len(one.probes)-1].UnknownBy = c.UnknownBy(k)
				}
			}
		}
		if one.probes != nil && f.takesContainer(c.Name) {
			all = append(all, one)
		}
	}
	return all
}
