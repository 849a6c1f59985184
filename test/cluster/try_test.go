//go:build e2e

package cluster

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

func httpGet(path string, more ...string) string {
	return fmt.Sprintf("httpGet: {port: http, path: %q, %s}", path, strings.Join(more, ", "))
}

// handlers make the test's server behave in each way that a probe can meet.
var handlers = []string{
	httpGet("/"),
	httpGet("/status/204"),
	httpGet("/status/304"),
	httpGet("/status/399"),
	httpGet("/status/400"),
	httpGet("/status/500"),
	httpGet("/nowhere"),
	httpGet("healthz?a=b#c"),
	httpGet("/$(A)"),
	httpGet("/hops/9"),
	httpGet("/hops/10"),
	httpGet("/to?/status/503"),
	httpGet("/to?http://HOST:8081/"),
	httpGet("/to?https://HOST:8443/"),
	httpGet("/to?http://elsewhere.invalid/login"),
	httpGet("/stall"),
	httpGet("/stall/100"),
	httpGet("/stall/10240"),
	httpGet("/drop"),
	httpGet("/host/shop"),
	httpGet("/host/shop", "httpHeaders: [{name: host, value: shop}]"),
	httpGet("/", `httpHeaders: [
		{name: accept, value: ''}, {name: user-agent, value: me}, {name: X-A, value: one}, {name: x-a, value: two}]`),
	httpGet("/", `httpHeaders: [{name: X-A, value: "a\nb"}]`),
	httpGet("/", "scheme: HTTPS"),
	"httpGet: {port: 8443, scheme: HTTPS}",
	"httpGet: {port: 8443}",
	"httpGet: {port: 7233}",
	"httpGet: {port: 9}",
	"httpGet: {port: nope}",
	"tcpSocket: {port: http}",
	"tcpSocket: {port: 9}",
	"grpc: {port: 7233}",
	"grpc: {port: 7233, service: down}",
	"grpc: {port: 7233, service: unknown}",
	"grpc: {port: 7233, service: nope}",
	"grpc: {port: 7233, service: slow}",
	"grpc: {port: 8080}",
	"grpc: {port: 9}",
	"exec: {command: [/server, exit, '0']}",
	"exec: {command: [/server, exit, '3']}",
	"exec: {command: [/server, sleep]}",
	"exec: {command: [/nope]}",
	"exec: {command: [/server, same, '$(A)$(B)$(C)$$(A)', 'a$$(C)$$(A)']}",
}

// triedPod returns a pod whose readiness probe has a handler.
// Its startup probe keeps the first attempts, before the server listens, out of the events.
func triedPod(name, handler string) string {
	return pod("name: "+name, `
		env: [{name: A, value: a}, {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}],
		startupProbe: {tcpSocket: {port: 7233}, periodSeconds: 2, failureThreshold: 99},
		readinessProbe: {periodSeconds: 5, timeoutSeconds: 3, `+handler+"}")
}

// kubeletOutcomes waits until the kubelet has judged the readiness of so many pods, and returns each pod's outcome as try words it.
func (s space) kubeletOutcomes(pods int) map[string]string {
	outcomes := map[string]string{}
	testkit.Eventually(s, "the kubelet's verdicts", func() (string, bool) {
		states := s.get("pods", `{range .items[*]}{.metadata.name} Readiness probe {..ready}{"\n"}{end}`)
		events := s.get("events", `{range .items[*]}{.involvedObject.name} {.message}{"\n"}{end}`)
		// A later word wins over an earlier one.
		for _, word := range []struct{ kubelet, try string }{
			{"failed", "failure"}, {"errored", "error"}, {"true", "success"}, {"warning", "warning"},
		} {
			for line := range strings.Lines(states + events) {
				if name, _, found := strings.Cut(line, " Readiness probe "+word.kubelet); found {
					outcomes[name] = word.try
				}
			}
		}
		return fmt.Sprint(outcomes), len(outcomes) == pods
	})
	return outcomes
}

// kubeletVersion is the part of a request that varies with the cluster. try always names the version that it follows.
var kubeletVersion = regexp.MustCompile(`kube-probe/[\d.]+`)

// requestsFrom returns the distinct requests that a server's log has from "kubelet" or from "forwarded".
func requestsFrom(sender, log string) []string {
	if os.Getenv(labVariable) == "" {
		log = kubeletVersion.ReplaceAllString(log, "kube-probe")
	}
	var requests []string
	for line := range strings.Lines(log) {
		if request, isFromSender := strings.CutPrefix(line, sender+" "); isFromSender {
			requests = append(requests, request)
		}
	}
	slices.Sort(requests)
	return slices.Compact(requests)
}

func TestTryAgreesWithTheKubelet(t *testing.T) {
	s := newSpace(t)
	var pods []string
	for i, handler := range handlers {
		pods = append(pods, triedPod(fmt.Sprint("p", i), handler))
	}
	s.apply(pods...)
	kubelet := s.kubeletOutcomes(len(pods))
	try := func(t *testing.T, stdin string, args ...string) string {
		out := testkit.Try(t, stdin, "probesmith", append([]string{"try", "-n", s.name, "--probe=readiness", "-o", "json"}, args...)...)
		return testkit.Decode[testkit.Trials](t, out.Stdout).Results[0].Outcome
	}

	for i, handler := range handlers {
		name := fmt.Sprint("p", i)
		testkit.Equal(t, "--live, "+handler, kubelet[name], try(t, "", "--live", "--exec", "pod/"+name))
		log := s.kubectl("logs", name)
		testkit.Equal(t, "the requests of "+handler, requestsFrom("kubelet", log), requestsFrom("forwarded", log))
	}
	t.Run("at the pod's address", func(t *testing.T) {
		needsLab(t, "the test must be on the pods' network")
		for i, handler := range handlers {
			if strings.HasPrefix(handler, "exec") {
				continue
			}
			name := fmt.Sprint("p", i)
			address := space{t, s.name}.get("pod/"+name, "{.status.podIP}")
			testkit.Equal(t, handler, kubelet[name], try(t, "---\n"+pods[i], "--at", address))
		}
	})

	s.kubectl("create", "rolebinding", "view", "--clusterrole=view", "--user=viewer")
	out := testkit.Try(t, "", "probesmith", "try", "-n", s.name, "--live", "pod/p0", "--as=viewer")
	testkit.Equal(t, "exit code without the right", 2, out.Code)
	testkit.Contains(t, out.Stderr, "pods/portforward", "bound to loopback")
}

func TestTuneEndsARestartLoop(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	deployment := workload("Deployment", "slow", "", "strategy: {type: Recreate}", `
		args: [/server, -delay=5s],
		livenessProbe: {httpGet: {port: http}, periodSeconds: 1, failureThreshold: 2},
		readinessProbe: {tcpSocket: {port: http}, periodSeconds: 1}`)
	manifest := testkit.Write(t, t.TempDir()+"/slow.yaml", "---\n"+deployment)
	s.kubectl("apply", "-f", manifest)
	s.await("pods", "{..restartCount} {..ready}", "^[2-9] false$")

	server := t.TempDir() + "/server"
	testkit.Run(t, "", "go", "build", "-o", server, "./server")
	policy := s.probesmith("tune", manifest, "--runs=2", "--", server, "-delay=5s")
	testkit.Contains(t, policy, "the slowest of 2 starts took 5.")
	s.apply(testkit.Run(t, policy, "probesmith", "patch", "-p", "-", manifest)[len("---\n"):])
	s.await("pods", "{..restartCount} {..ready}", "^0 true$")
}
