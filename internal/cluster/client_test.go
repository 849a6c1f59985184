package cluster_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/testkit"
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
	var connection cluster.Flags
	flags := pflag.NewFlagSet("", pflag.PanicOnError)
	connection.Register(flags)
	_ = flags.Parse(append(args, "--server", server.URL, "--kubeconfig", testkit.Write(t, t.TempDir()+"/config", "")))
	client, err := connection.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return client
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
	var asked []time.Time
	client := connect(t, func(w http.ResponseWriter, _ *http.Request) {
		asked = append(asked, time.Now())
		if len(asked) == 1 {
			w.Header().Set("Retry-After", "2")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		fmt.Fprint(w, `{"items": ["a"]}`)
	}, "--request-timeout=1500ms")
	testkit.Equal(t, "things", "a", list(t, client))
	testkit.Equal(t, "it waited", true, asked[1].Sub(asked[0]) >= 2*time.Second)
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

func TestTheTimeIsTheClusters(t *testing.T) {
	client := connect(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Date", "Tue, 01 Jan 2030 12:00:00 GMT")
		fmt.Fprint(w, "{}")
	})
	list(t, client)
	testkit.Equal(t, "the day", "2030-01-01", client.Now().UTC().Format(time.DateOnly))
}
