package cluster_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/apiserver"
)

// connect returns a client of a server that has no types, and otherwise answers with a handler.
func connect(t *testing.T, handler http.HandlerFunc, args ...string) *cluster.Client {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/things" {
			handler(w, r)
		} else {
			fmt.Fprint(w, `{"kind": "APIGroupDiscoveryList"}`)
		}
	}))
	t.Cleanup(server.Close)
	client, err := dial(t, append(args, "--server", server.URL, "--kubeconfig", emptyKubeconfig(t))...)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func emptyKubeconfig(t *testing.T) string { return testkit.Write(t, t.TempDir()+"/config", "") }

func TestWhatIsNoClusterIsSaidSo(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"it is not a Kubernetes API server": func(w http.ResponseWriter, _ *http.Request) { apiserver.Answer(w, struct{}{}) },
		"the server could not find":         http.NotFound,
	} {
		server := httptest.NewServer(handler)
		_, err := dial(t, "--server", server.URL, "--kubeconfig", emptyKubeconfig(t))
		testkit.Contains(t, fmt.Sprint(err), "cannot reach the cluster at "+server.URL+": "+want)
		server.Close()
	}
}

func list(t *testing.T, client *cluster.Client) string {
	t.Helper()
	things, err := cluster.List[string](t.Context(), client, cluster.Listing{Path: "/things"})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(things, " ")
}

func TestA429IsRetriedAsToldEvenPastTheTimeout(t *testing.T) {
	var requests atomic.Int32
	client := connect(t, func(w http.ResponseWriter, _ *http.Request) {
		isFirst := requests.Add(1) == 1
		if isFirst {
			w.Header().Set("Retry-After", "2")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		fmt.Fprint(w, `{"items": ["a"]}`)
	}, "--request-timeout=1500ms")
	testkit.Equal(t, "things", "a", list(t, client))
	testkit.Equal(t, "requests", 2, requests.Load())
}

func TestAnExpiredTokenLosesNothingAndRepeatsNothing(t *testing.T) {
	client := connect(t, func(w http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case query.Has("continue"):
			w.WriteHeader(http.StatusGone)
			fmt.Fprint(w, `{"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": "Expired", "code": 410}`)
		case query.Has("limit"):
			fmt.Fprint(w, `{"items": ["a"], "metadata": {"continue": "more"}}`)
		default:
			fmt.Fprint(w, `{"items": ["a", "b"]}`)
		}
	})
	testkit.Equal(t, "things", "a b", list(t, client))
}

func TestAServerThatNeverAnswersIsGivenUp(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer server.Close()
	_, err := dial(t, "--server", server.URL, "--kubeconfig", emptyKubeconfig(t), "--request-timeout=50ms")
	testkit.Contains(t, fmt.Sprint(err), "no answer in 50ms")
}

func TestTheTimeIsTheClusters(t *testing.T) {
	client := connect(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Date", "Tue, 01 Jan 2030 12:00:00 GMT")
		fmt.Fprint(w, "{}")
	})
	list(t, client)
	testkit.Equal(t, "the day", "2030-01-01", client.Now().UTC().Format(time.DateOnly))
}
