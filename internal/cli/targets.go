package cli

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/try"
	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/probe/engine"
)

// targetFlags are the flags that choose the probes to run, and where.
type targetFlags struct {
	at            string
	exec          bool
	ports, probes []string
	// filter gets its containers from the command, and its kinds from target.
	filter try.Filter
}

// register leaves --container to the caller, since --set has one too.
func (f *targetFlags) register(command *cobra.Command, defaultHost string) {
	flags := command.Flags()
	flags.StringVar(&f.at, "at", defaultHost, "the `HOST` where the container runs; nothing else is connected to")
	flags.StringSliceVar(&f.ports, "port", nil, "`FROM=TO`: the container's port FROM is published as TO; repeatable")
	flags.BoolVar(&f.exec, "exec", false, "run exec probes too, which are commands from the manifest")
	flags.StringSliceVar(&f.probes, "probe", nil, "only this `PROBE`: liveness, readiness or startup; repeatable")
}

// target checks the flags, and returns the target that --at names.
func (f *targetFlags) target() (*prober.Target, error) {
	for _, name := range f.probes {
		k, known := engine.ParseKind(name)
		if !known {
			return nil, fmt.Errorf("--probe takes liveness, readiness or startup, not %q", name)
		}
		f.filter.Kinds = append(f.filter.Kinds, k)
	}
	host := strings.Trim(f.at, "[]")
	if _, err := netip.ParseAddr(host); err != nil && strings.ContainsAny(host, ":/@ ") {
		return nil, fmt.Errorf("--at takes a host with no port, not %q; to map a probe's port, give --port", f.at)
	}
	ports := map[int]int{}
	for _, pair := range f.ports {
		fromText, toText, _ := strings.Cut(pair, "=")
		from, fromErr := strconv.ParseUint(fromText, 10, 16)
		to, toErr := strconv.ParseUint(toText, 10, 16)
		if fromErr != nil || toErr != nil || from == 0 || to == 0 {
			return nil, fmt.Errorf("--port takes two port numbers, as in 8080=18080, not %q", pair)
		}
		ports[int(from)] = int(to)
	}
	return prober.At(host, ports, f.exec), nil
}
