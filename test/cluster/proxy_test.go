//go:build e2e

package cluster

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/probesmith/probesmith/internal/testkit"
)

// behindProxy returns the flags that reach the cluster through a proxy. intercept reports whether it has answered itself.
func behindProxy(t *testing.T, intercept func(http.ResponseWriter, *http.Request) bool) []string {
	plain := rest.CopyConfig(config)
	plain.NextProtos = []string{"http/1.1"} // HTTP/2 has no upgrades
	transport, err := rest.TransportFor(plain)
	if err != nil {
		t.Fatal(err)
	}
	address, _ := url.Parse(config.Host)
	proxy := httputil.NewSingleHostReverseProxy(address)
	proxy.Transport = transport
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !intercept(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return []string{"--server=" + server.URL, "--kubeconfig=" + testkit.Write(t, t.TempDir()+"/config", "")}
}

func TestAProxyThatAnswers429(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(workload("StatefulSet", "db", "", "replicas: 2", quickProbe))
	ready := s.awaitReady("db", 2)
	s.apply(policy("p", "readinessProbe: {timeoutSeconds: 5}"))
	var seen sync.Map
	flags := behindProxy(t, func(w http.ResponseWriter, r *http.Request) bool {
		if _, again := seen.LoadOrStore(r.Method+r.URL.Path, true); again {
			return false
		}
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	})
	testkit.Contains(t, s.rollout(0, append(flags, "--all", "--soak=0")...), "Replaced 2 pods")
	testkit.Equal(t, "ready pods", [2]int{1, 2}, ready.limits())
}

func TestAProxyThatTakesOnlyOneKindOfUpgrade(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	// The timeouts leave room for the way through the proxy on a busy machine.
	s.apply(workload("Deployment", "web", "", "", `
		readinessProbe: {httpGet: {port: http}, periodSeconds: 1, timeoutSeconds: 20},
		livenessProbe: {exec: {command: [/server, exit, '0']}, timeoutSeconds: 20}`))
	s.awaitReady("web", 1)
	for refused, want := range map[string]string{"spdy": "websocket websocket", "websocket": "websocket spdy/3.1 websocket spdy/3.1"} {
		upgrades := make(chan string, 100)
		flags := behindProxy(t, func(w http.ResponseWriter, r *http.Request) bool {
			upgrade := strings.ToLower(r.Header.Get("Upgrade"))
			if upgrade != "" {
				upgrades <- upgrade
			}
			if strings.HasPrefix(upgrade, refused) {
				w.WriteHeader(http.StatusBadRequest)
			}
			return strings.HasPrefix(upgrade, refused)
		})
		for _, kind := range []string{"readiness", "liveness"} {
			out := s.probesmith("try", append(flags, "--live", "deploy/web", "--exec", "--probe", kind, "-o", "json")...)
			testkit.Contains(t, out, `"success"`)
		}
		var tried []string
		for len(upgrades) > 0 {
			tried = append(tried, <-upgrades)
		}
		testkit.Equal(t, "without "+refused, want, strings.Join(tried, " "))
	}
}
