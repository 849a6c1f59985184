package cluster

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/probesmith/probesmith/internal/prober"
)

// needsSPDY reports whether an error is that of a server or a proxy that does not take WebSocket.
func needsSPDY(err error) bool {
	return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
}

// dialer tries WebSocket and then SPDY, as kubectl does.
func (c *Client) dialer(pod string) (httpstream.Dialer, error) {
	address := c.Request(http.MethodPost, pod+"/portforward").URL()
	overWebSocket, err := portforward.NewSPDYOverWebsocketDialerForStreaming(address, c.Config)
	if err != nil {
		return nil, err
	}
	transport, upgrader, err := spdy.RoundTripperFor(c.Config)
	if err != nil {
		return nil, err
	}
	overSPDY := spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, address)
	return portforward.NewFallbackDialerForStreaming(overWebSocket, overSPDY, needsSPDY), nil
}

// tunnel opens a port-forward. A dialer takes no context, so one that is given up on closes its own tunnel.
func (c *Client) tunnel(ctx context.Context, pod string) (httpstream.Connection, error) {
	dialer, err := c.dialer(pod)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.Config.Timeout, time.Minute))
	defer cancel()
	type dialed struct {
		tunnel httpstream.Connection
		err    error
	}
	done := make(chan dialed)
	go func() {
		tunnel, _, err := dialer.Dial(portforward.PortForwardProtocolV1Name)
		select {
		case done <- dialed{tunnel, err}:
		case <-ctx.Done():
			if err == nil {
				_ = tunnel.Close()
			}
		}
	}()
	select {
	case result := <-done:
		return result.tunnel, result.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// forward returns a way to dial a pod's ports, and the function that closes the tunnel.
func (c *Client) forward(ctx context.Context, pod string) (prober.Dial, func(), error) {
	tunnel, err := c.tunnel(ctx, pod)
	if err != nil {
		return nil, nil, err
	}
	var mutex sync.Mutex
	requests := 0
	dial := func(_ context.Context, port int) (net.Conn, error) {
		mutex.Lock()
		defer mutex.Unlock()
		requests++
		return openStreams(tunnel, port, requests)
	}
	return dial, func() { _ = tunnel.Close() }, nil
}

// forwarded is a connection through a port-forward, where a refusal comes later, on a stream of its own.
type forwarded struct {
	net.Conn
	data httpstream.Stream
	// settled is closed once the node has said all that it will. refusal may be read only then.
	settled chan struct{}
	refusal error
}

func openStreams(tunnel httpstream.Connection, port, id int) (net.Conn, error) {
	open := func(kind string) (httpstream.Stream, error) {
		headers := http.Header{}
		headers.Set(corev1.StreamType, kind)
		headers.Set(corev1.PortHeader, strconv.Itoa(port))
		headers.Set(corev1.PortForwardRequestIDHeader, strconv.Itoa(id))
		return tunnel.CreateStream(headers)
	}
	complaints, err := open(corev1.StreamTypeError)
	if err != nil {
		return nil, err
	}
	data, err := open(corev1.StreamTypeData)
	if err != nil {
		return nil, err
	}
	// A stream has no deadlines, and a pipe does.
	near, far := net.Pipe()
	f := &forwarded{Conn: near, data: data, settled: make(chan struct{})}
	go func() {
		if text, _ := io.ReadAll(complaints); len(text) > 0 {
			f.refusal = errors.New(string(text))
		}
		close(f.settled)
	}()
	go func() {
		_, _ = io.Copy(data, far)
		_ = data.Close()
	}()
	go func() {
		received, _ := io.Copy(far, data)
		if received == 0 {
			f.await(context.Background())
		}
		_ = far.Close()
	}()
	return f, nil
}

// await gives the node a moment to report a refusal.
func (f *forwarded) await(ctx context.Context) {
	select {
	case <-f.settled:
	case <-ctx.Done():
	case <-time.After(500 * time.Millisecond):
	}
}

// refusalOr returns the node's refusal if one has come, and otherwise err.
func (f *forwarded) refusalOr(err error) error {
	select {
	case <-f.settled:
		return cmp.Or(f.refusal, err)
	default:
		return err
	}
}

func (f *forwarded) Read(buffer []byte) (int, error) {
	n, err := f.Conn.Read(buffer)
	if err != nil {
		err = f.refusalOr(err)
	}
	return n, err
}

// Confirm implements [prober.Confirmer].
func (f *forwarded) Confirm(ctx context.Context) error {
	_ = f.data.Close()
	f.await(ctx)
	return f.refusalOr(nil)
}
