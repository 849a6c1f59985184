package prober

import (
	"cmp"
	"context"
	"net"
	"os"
	"strconv"

	"github.com/probesmith/probesmith/internal/support/process"
)

// At returns a target that connects to one host and nowhere else, through no
// proxy. ports maps the container's ports to those that they are published on. With
// exec, commands run on this machine.
func At(host string, ports map[int]int, exec bool) *Target {
	dial := func(ctx context.Context, port int) (net.Conn, error) {
		published := cmp.Or(ports[port], port)
		return new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(published)))
	}
	target := &Target{Host: host, Open: func(context.Context) (Dial, func(), error) { return dial, func() {}, nil }}
	if exec {
		target.Exec = runHere
	}
	return target
}

func runHere(ctx context.Context, command, environment []string) (code int, output string, err error) {
	p, err := process.Start(command, append(os.Environ(), environment...))
	if err != nil {
		return 0, "", err
	}
	select {
	case <-p.Exited:
	case <-ctx.Done():
		err = ctx.Err()
	}
	p.Stop(0)
	return p.Code(), p.Output(), err
}
