//go:build e2e

package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

func TestTryAgreesWithTheKubelet(t *testing.T) {
	s := newSpace(t)
	get := func(path string, more ...string) string {
		return fmt.Sprintf("httpGet: {port: http, path: %q, %s}", path, strings.Join(more, ", "))
	}
	behaviours := []string{
		get("/"), get("/status/204"), get("/status/304"), get("/status/399"), get("/status/400"), get("/status/500"), get("/nowhere"),
		get("healthz?a=b#c"), get("/$(A)"), get("/hops/9"), get("/hops/10"), get("/to?/status/503"), get("/to?http://HOST:8081/"), get("/to?https://HOST:8443/"),
		get("/to?http://elsewhere.invalid/login"), get("/stall"), get("/stall/100"), get("/stall/10240"), get("/drop"),
		get("/host/shop"), get("/host/shop", "httpHeaders: [{name: host, value: shop}]"),
		get("/", "httpHeaders: [{name: accept, value: ''}, {name: user-agent, value: me}, {name: X-A, value: one}, {name: x-a, value: two}]"),
		get("/", `httpHeaders: [{name: X-A, value: "a\nb"}]`), get("/", "scheme: HTTPS"),
		"httpGet: {port: 8443, scheme: HTTPS}", "httpGet: {port: 8443}", "httpGet: {port: 7233}", "httpGet: {port: 9}", "httpGet: {port: nope}",
		"tcpSocket: {port: http}", "tcpSocket: {port: 9}",
		"grpc: {port: 7233}", "grpc: {port: 7233, service: down}", "grpc: {port: 7233, service: unknown}", "grpc: {port: 7233, service: nope}",
		"grpc: {port: 7233, service: slow}", "grpc: {port: 8080}", "grpc: {port: 9}",
		"exec: {command: [/server, exit, '0']}", "exec: {command: [/server, exit, '3']}", "exec: {command: [/server, sleep]}", "exec: {command: [/nope]}",
		"exec: {command: [/server, same, '$(A)$(B)$(C)$$(A)', 'a$$(C)$$(A)']}",
	}
	var pods []string
	for i, handler := range behaviours {
		// The startup probe keeps the first attempts, before the server listens, out of the events.
		pods = append(pods, pod(fmt.Sprint("name: p", i), "env: [{name: A, value: a}, {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}], "+
			"startupProbe: {tcpSocket: {port: 7233}, periodSeconds: 2, failureThreshold: 99}, readinessProbe: {periodSeconds: 5, timeoutSeconds: 3, "+handler+"}"))
	}
	s.apply(pods...)

	kubelet := map[string]string{}
	testkit.Eventually(t, "the kubelet's verdicts", func() (string, bool) {
		verdicts := s.get("pods", `{range .items[*]}{.metadata.name} Readiness probe {..ready}{"\n"}{end}`) + s.get("events", `{range .items[*]}{.involvedObject.name} {.message}{"\n"}{end}`)
		for _, step := range [][2]string{{"failed", "failure"}, {"errored", "error"}, {"true", "success"}, {"warning", "warning"}} {
			for line := range strings.Lines(verdicts) {
				if name, _, found := strings.Cut(line, " Readiness probe "+step[0]); found {
					kubelet[name] = step[1]
				}
			}
		}
		return fmt.Sprint(kubelet), len(kubelet) == len(behaviours)
	})

	for i, handler := range behaviours {
		name := fmt.Sprint("p", i)
		try := func(stdin string, args ...string) string {
			out := testkit.Try(t, stdin, "probesmith", append([]string{"try", "-n", s.name, "--probe=readiness", "-o", "json"}, args...)...)
			return testkit.Decode[testkit.Trials](t, out.Stdout).Results[0].Outcome
		}
		testkit.Equal(t, "--live, "+handler, kubelet[name], try("", "--live", "--exec", "pod/"+name))
		seen := map[string]map[string]bool{"kubelet": {}, "forwarded": {}}
		for line := range strings.Lines(s.kubectl("logs", name)) {
			if who, request, _ := strings.Cut(line, " "); seen[who] != nil {
				seen[who][request] = true
			}
		}
		testkit.Equal(t, "the requests of "+handler, slices.Sorted(maps.Keys(seen["kubelet"])), slices.Sorted(maps.Keys(seen["forwarded"])))
		if !strings.HasPrefix(handler, "exec") {
			testkit.Equal(t, "--at, "+handler, kubelet[name], try("---\n"+pods[i], "--at", s.get("pod/"+name, "{.status.podIP}")))
		}
	}

	s.kubectl("create", "rolebinding", "view", "--clusterrole=view", "--user=viewer")
	out := testkit.Try(t, "", "probesmith", "try", "-n", s.name, "--live", "pod/p0", "--as=viewer")
	testkit.Equal(t, "exit code without the right", 2, out.Code)
	testkit.Contains(t, out.Stderr, "pods/portforward", "bound to loopback")
}

func TestTuneEndsARestartLoop(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	manifest := testkit.Write(t, t.TempDir()+"/slow.yaml",
		"---\n"+workload("Deployment", "slow", "", "strategy: {type: Recreate}", "args: [/server, -delay=5s], livenessProbe: {httpGet: {port: http}, periodSeconds: 1, failureThreshold: 2}, readinessProbe: {tcpSocket: {port: http}, periodSeconds: 1}"))
	s.kubectl("apply", "-f", manifest)
	s.await("pods", "{..restartCount} {..ready}", "^[2-9] false$")

	server := t.TempDir() + "/server"
	testkit.Run(t, "", "go", "build", "-o", server, "./server")
	policy := s.probesmith("tune", manifest, "--runs=2", "--", server, "-delay=5s")
	testkit.Contains(t, policy, "the slowest of 2 starts took 5.")
	s.apply(testkit.Run(t, policy, "probesmith", "patch", "-p", "-", manifest)[len("---\n"):])
	s.await("pods", "{..restartCount} {..ready}", "^0 true$")
}
