package prober

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/probe/engine"
)

// attempt is one run of a probe. Its Action has the platform's defaults filled in.
type attempt struct {
	*Probe
	Action  engine.Action
	dial    Dial
	timeout time.Duration
	// answered says that the latest connection has received something. gRPC reads on goroutines of its own.
	answered atomic.Bool
}

// address is where the kubelet would connect.
func (a *attempt) address() string {
	host := a.Target.Host
	if a.Action.Host != nil {
		host = *a.Action.Host
	}
	return net.JoinHostPort(host, strconv.Itoa(a.Port()))
}

// dialPort takes only the port from an address.
func (a *attempt) dialPort(ctx context.Context, address string) (net.Conn, error) {
	port, err := strconv.Atoi(address[strings.LastIndex(address, ":")+1:])
	if err != nil {
		return nil, err
	}
	a.answered.Store(false)
	connection, err := a.dial(ctx, port)
	if err != nil {
		return nil, err
	}
	return &watchedConnection{Conn: connection, answered: &a.answered}, nil
}

// watchedConnection notes whether the other end has sent anything.
type watchedConnection struct {
	net.Conn
	answered *atomic.Bool
}

func (c *watchedConnection) Read(buffer []byte) (int, error) {
	size, err := c.Conn.Read(buffer)
	if size > 0 {
		c.answered.Store(true)
	}
	return size, err
}

// Confirmer is a connection that learns only later whether the other end was there, as through a port-forward.
type Confirmer interface {
	Confirm(ctx context.Context) error
}

func (a *attempt) tcp(ctx context.Context) Result {
	connection, err := a.dial(ctx, a.Port())
	if err != nil {
		return a.unanswered(ctx, err)
	}
	defer connection.Close()
	if forwarded, ok := connection.(Confirmer); ok {
		if err := forwarded.Confirm(ctx); err != nil {
			return a.unanswered(ctx, err)
		}
	}
	return Result{Outcome: Success, Message: fmt.Sprintf("port %d is open", a.Port())}
}

// isRefused reports whether nothing listens on the port. gRPC and the kubelet's port-forward
// pass the system's error on as text, so the word is the only signal there.
func (a *attempt) isRefused(err error) bool {
	if a.answered.Load() {
		return false // the words are the server's, as about its own database
	}
	return errors.Is(err, syscall.ECONNREFUSED) || strings.Contains(err.Error(), "refused")
}

// unanswered explains a failure that any kind of connection can have.
func (a *attempt) unanswered(ctx context.Context, err error) Result {
	deadline, _ := ctx.Deadline()
	switch {
	case a.isRefused(err):
		return Result{
			Outcome: Failure,
			Message: fmt.Sprintf("the connection to port %d was refused", a.Port()),
			Hint:    "nothing listens there yet, or the port is wrong; if it is published under another number, map it with --port",
		}
	case !time.Now().Before(deadline):
		return Result{
			Outcome: Failure,
			Message: fmt.Sprintf("timed out: no answer in %v", a.timeout),
			Hint:    "raise timeoutSeconds, or make the check cheaper; tune measures what it needs",
		}
	}
	return Result{Outcome: Failure, Message: a.quoted(err.Error())}
}

// quoted returns the start of what a server has said, on one line. A server may repeat a secret that it was sent.
func (a *attempt) quoted(text string) string {
	const longest = 200
	runes := []rune(strings.Join(strings.Fields(a.secrets().In(text)), " "))
	if len(runes) > longest {
		runes = append(runes[:longest], '…')
	}
	return string(runes)
}

// withOutput appends what a server has said, if anything.
func (a *attempt) withOutput(message, said string) string {
	said = a.quoted(said)
	if said != "" {
		return message + ": " + said
	}
	return message
}

func (a *attempt) secrets() *secret.Known {
	return secret.InHandlers(a.Container, []engine.Action{a.Action})
}
