// Package apiserver is a stand-in for a Kubernetes API server, on loopback, for the tests that need only Go.
//
// It stores objects, and serves discovery, lists, watches, writes and evictions. It does not validate, fill in defaults, call webhooks,
// keep disruption budgets or run controllers: a test plays those parts, with [Server.Handle] and [Server.AfterWrite].
// What a real API server does is for the tests under test/ to judge.
package apiserver

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/internal/testkit"
)

// Namespace is that of the kubeconfig's context, and of each added object that names none.
const Namespace = "shop"

const kubeconfig = `
apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, namespace: %s}}]
clusters: [{name: test, cluster: {server: %q}}]
`

// Server serves until its test ends. Its methods name a resource as kubectl does, such as "pods" or "deployments.apps".
type Server struct {
	// Kubeconfig is the path of a file that leads to this server alone.
	Kubeconfig string

	t   testing.TB
	mux *http.ServeMux

	mutex      sync.Mutex
	store      store
	forbidden  map[right]bool
	writes     []string
	afterWrite func()
}

type right struct{ verb, resource string }

// New starts a server with the objects in some YAML texts. It has the usual types, and those of the CRDs among the objects.
func New(t testing.TB, objects ...string) *Server {
	t.Helper()
	s := &Server{
		t:          t,
		mux:        http.NewServeMux(),
		store:      newStore(),
		forbidden:  map[right]bool{},
		afterWrite: func() {},
	}
	s.mux.HandleFunc("GET /api", s.serveDiscovery)
	s.mux.HandleFunc("GET /apis", s.serveDiscovery)
	s.mux.HandleFunc("POST /apis/authorization.k8s.io/v1/selfsubjectaccessreviews", s.serveAccessReview)
	s.mux.HandleFunc("/", s.serveObjects)
	server := httptest.NewServer(s.mux)
	t.Cleanup(server.Close)
	s.Kubeconfig = testkit.Write(t, filepath.Join(t.TempDir(), "kubeconfig"), fmt.Sprintf(kubeconfig, Namespace, server.URL))
	s.Apply(objects...)
	return s
}

// Handle answers the requests that match a pattern of [http.ServeMux], in the server's place.
func (s *Server) Handle(pattern string, handler http.HandlerFunc) { s.mux.Handle(pattern, handler) }

// AfterWrite sets a function that runs after each write by a client, before the client gets its answer.
func (s *Server) AfterWrite(react func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.afterWrite = react
}

// Forbid takes away a right. The resource may have a subresource, as in "pods/eviction".
func (s *Server) Forbid(verb, resource string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.forbidden[right{verb, resource}] = true
}

func (s *Server) isForbidden(verb, resource string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.forbidden[right{verb, resource}]
}

// Writes returns what clients have changed, in order, such as "create pods/eviction web-0".
func (s *Server) Writes() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.writes)
}

// Warn adds a warning to an answer, as the API server does for a webhook.
func Warn(w http.ResponseWriter, text string) {
	w.Header().Add("Warning", fmt.Sprintf("299 - %q", text))
}

// Answer writes a value as JSON.
func Answer(w http.ResponseWriter, value any) { answerWith(w, http.StatusOK, value) }

// Refuse writes an error as a Status.
func Refuse(w http.ResponseWriter, err error) {
	known, isKnown := errors.AsType[*apierrors.StatusError](err)
	if !isKnown {
		known = apierrors.NewBadRequest(err.Error())
	}
	status := known.Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	answerWith(w, int(status.Code), &status)
}

func answerWith(w http.ResponseWriter, code int, value any) {
	if w.Header().Get("Content-Type") == "" {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(value) // it fails only if the client has gone
}
