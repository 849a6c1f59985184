package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/client-go/util/exec"

	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/internal/support/process"
)

// Target reaches a running container by port-forward and, if commands are allowed, by exec.
func (c *Client) Target(namespace, pod, address, container string, commands bool) *prober.Target {
	path := Pods.Path(namespace, pod)
	target := &prober.Target{
		Host:  address,
		InPod: true,
		Open:  func(ctx context.Context) (prober.Dial, func(), error) { return c.forward(ctx, path) },
	}
	if commands {
		target.Exec = func(ctx context.Context, command, _ []string) (int, string, error) {
			return c.exec(ctx, path, container, command)
		}
	}
	return target
}

func (c *Client) exec(ctx context.Context, pod, container string, command []string) (code int, output string, err error) {
	request := c.Request(http.MethodPost, pod+"/exec").Param("container", container).Param("stdout", "true").Param("stderr", "true")
	for _, word := range command {
		request.Param("command", word)
	}
	executor, err := c.executor(request.URL())
	if err != nil {
		return 0, "", err
	}
	var printed process.Tail
	err = executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdout: &printed, Stderr: &printed})
	if exit, exited := errors.AsType[exec.CodeExitError](err); exited || err == nil {
		return exit.Code, printed.String(), nil
	}
	// Only the container runtime's own complaint is about the command. It comes as text with no code, so the text decides.
	if _, why, fromRuntime := strings.Cut(err.Error(), "unable to start container process: "); fromRuntime {
		return 0, "", errors.New(why)
	}
	if ctx.Err() != nil || strings.Contains(err.Error(), "error executing command in container") {
		return 0, "", err
	}
	return 0, "", fmt.Errorf("%w: %w", prober.ErrUnusable, err)
}

// executor tries WebSocket and then SPDY, as kubectl does.
func (c *Client) executor(address *url.URL) (remotecommand.Executor, error) {
	overWebSocket, err := remotecommand.NewWebSocketExecutor(c.Config, http.MethodGet, address.String())
	if err != nil {
		return nil, err
	}
	overSPDY, err := remotecommand.NewSPDYExecutor(c.Config, http.MethodPost, address)
	if err != nil {
		return nil, err
	}
	return remotecommand.NewFallbackExecutor(overWebSocket, overSPDY, needsSPDY)
}
