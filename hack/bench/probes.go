//go:build linux

package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
)

const exampleApp = "examples/try-and-tune/deployment.yaml"

// probesSuite times try against servers of its own, and tune against the example's.
func probesSuite(in inputs) {
	try := func(path string, handler http.HandlerFunc) (words []string, stop func()) {
		server := httptest.NewServer(handler)
		return []string{"probesmith", "try", path, "--at=127.0.0.1", fmt.Sprint("--port=8080=", server.Listener.Addr().(*net.TCPAddr).Port)}, server.Close
	}
	header("try and tune", "What", "Wall time")

	one, stop := try(exampleApp, func(http.ResponseWriter, *http.Request) {})
	costs := measure(101, one, []string{"probesmith", "explain", exampleApp})
	stop()
	row("`try`, one HTTP probe", costs[0].wallTime())
	row("`explain`, the same file", costs[1].wallTime())

	pod := write(in.made+"/hanging.json", fmt.Sprintf(podJSON, 0, numbered(container, 200, ",")))
	many, stop := try(pod, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	row("`try`, 200 hanging probes with a timeout of 1 s", measure(3, append(many, "--probe=liveness"))[0].wallTime())
	stop()

	runOnce([]string{"go", "build", "-o", in.made + "/slow", "./examples/try-and-tune"})
	policy, err := exec.CommandContext(context.Background(), "probesmith", "tune", exampleApp, "--port=8080=18080", "--", in.made+"/slow").Output()
	check(err)
	row("What `tune` reports for a program that sleeps for 2.5 s", strings.TrimPrefix(regexp.MustCompile(`starts took [\d.]+ s`).FindString(string(policy)), "starts took "))
}
