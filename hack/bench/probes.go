//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"time"
)

const exampleApp = "examples/try-and-tune/deployment.yaml"

// probesSuite times try and tune against the example's server, and try against one that never answers.
func probesSuite(in inputs) {
	header("try and tune", "What", "Wall time")
	slow := in.made + "/slow"
	runOnce([]string{"go", "build", "-o", slow, "./examples/try-and-tune"})
	output := func(pattern string, words ...string) string {
		text, _ := exec.CommandContext(context.Background(), "probesmith", words...).Output()
		match := regexp.MustCompile(pattern).FindSubmatch(text)
		if match == nil {
			log.Fatalf("%v printed: %s", words, text)
		}
		return string(match[1])
	}
	measured := output(`starts took ([\d.]+ s)`, "tune", exampleApp, "--port=8080=18080", "--", slow)
	row("What `tune` reports for a program that sleeps for 2.5 s", measured)

	serving, stop := context.WithCancel(context.Background())
	defer stop()
	check(exec.CommandContext(serving, slow).Start())
	try := []string{"probesmith", "try", exampleApp, "--at=127.0.0.1", "--port=8080=18080"}
	time.Sleep(3 * time.Second)
	costs := measure(201, try, []string{"probesmith", "explain", exampleApp})
	row("`try`, one HTTP probe", costs[0].wallTime())
	row("Its request alone", output(`success in ([\d.]+ ms)`, try[1:]...))
	row("`explain`, the same file", costs[1].wallTime())

	pod := write(in.made+"/hanging.json", fmt.Sprintf(podJSON, 0, numbered(containerJSON, 200, ",")))
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer silent.Close()
	port := silent.Listener.Addr().(*net.TCPAddr).Port
	many := []string{"probesmith", "try", pod, "--at=127.0.0.1", "--probe=liveness", fmt.Sprint("--port=8080=", port)}
	row("`try`, 200 hanging probes with a timeout of 1 s", measure(3, many)[0].wallTime())
}
