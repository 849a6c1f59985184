package fetch

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

const (
	user     = "ada"
	password = "s3cr3t-word"
)

// isolate points every cache and config at a new folder, which it returns.
func isolate(t *testing.T) string {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "LocalAppData", "APPDATA", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "DOCKER_CONFIG"} {
		t.Setenv(name, filepath.Join(home, name))
	}
	for _, name := range []string{"HELM_CONFIG_HOME", "HELM_REPOSITORY_CONFIG", "HELM_REGISTRY_CONFIG"} {
		t.Setenv(name, "")
	}
	return home
}

func writeHelmConfig(t *testing.T, name, text string) {
	testkit.Write(t, filepath.Join(os.Getenv("XDG_CONFIG_HOME"), "helm", name), text)
}

// archiveOf packs a version of the chart "web".
func archiveOf(version string) []byte {
	text := fmt.Sprintf("apiVersion: v2\nname: web\nversion: %s\n", version)
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	files := tar.NewWriter(zipper)
	_ = files.WriteHeader(&tar.Header{Name: "web/Chart.yaml", Mode: 0o644, Size: int64(len(text))})
	_, _ = io.WriteString(files, text)
	_ = files.Close()
	_ = zipper.Close()
	return packed.Bytes()
}

// server answers by path, and keeps the requests.
type server struct {
	*httptest.Server
	mutex    sync.Mutex
	routes   map[string]http.HandlerFunc
	requests []*http.Request
	// admit may answer a request itself, and then returns false.
	admit func(http.ResponseWriter, *http.Request) bool
}

// newServer returns a server that has yet to be started.
func newServer(t *testing.T) *server {
	s := &server{routes: map[string]http.HandlerFunc{}}
	s.Server = httptest.NewUnstartedServer(s)
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(s.Close)
	return s
}

func startServer(t *testing.T) *server {
	s := newServer(t)
	s.Start()
	return s
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	s.requests = append(s.requests, r)
	handler, found := s.routes[r.URL.Path]
	s.mutex.Unlock()
	if s.admit != nil && !s.admit(w, r) {
		return
	}
	if !found {
		handler = http.NotFound
	}
	handler(w, r)
}

func (s *server) handle(path string, handler http.HandlerFunc) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.routes[path] = handler
}

func (s *server) serve(path string, content []byte) {
	s.handle(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) })
}

func (s *server) redirect(path, target string) {
	s.handle(path, http.RedirectHandler(target, http.StatusTemporaryRedirect).ServeHTTP)
}

// seen returns the requests whose path holds a text.
func (s *server) seen(text string) []*http.Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var matches []*http.Request
	for _, request := range s.requests {
		if strings.Contains(request.URL.Path, text) {
			matches = append(matches, request)
		}
	}
	return matches
}

// askForPassword repeats a wrong password in its answer, as a careless server might.
func askForPassword(w http.ResponseWriter, r *http.Request) bool {
	name, word, _ := r.BasicAuth()
	if name == user && word == password {
		return true
	}
	w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
	w.WriteHeader(http.StatusUnauthorized)
	fmt.Fprintf(w, `{"errors": [{"code": "UNAUTHORIZED", "message": %q}]}`, word)
	return false
}

func wantNoCredentials(t *testing.T, s *server) {
	t.Helper()
	requests := s.seen("")
	if len(requests) == 0 {
		t.Error("the other host was not asked")
	}
	for _, request := range requests {
		if seen := request.Header.Get("Authorization") + request.Referer(); seen != "" {
			t.Errorf("%s was sent %q", request.URL, seen)
		}
	}
}

func wantVersion(t *testing.T, f *fetcher, ref Reference, version string) string {
	t.Helper()
	path, err := f.chart(t.Context(), ref)
	if err != nil {
		t.Fatal(err)
	}
	if testkit.Read(t, path) != string(archiveOf(version)) {
		t.Errorf("%+v did not give version %s", ref, version)
	}
	return path
}

func wantError(t *testing.T, f *fetcher, ref Reference, parts ...string) {
	t.Helper()
	_, err := f.chart(t.Context(), ref)
	if err == nil {
		t.Fatalf("%+v was fetched", ref)
	}
	testkit.Contains(t, err.Error(), parts...)
	if strings.Contains(err.Error(), password) {
		t.Errorf("the error shows the password: %v", err)
	}
}

func wantCached(t *testing.T, ref Reference, want bool) {
	t.Helper()
	if _, found := cachedPath(ref); found != want {
		t.Errorf("the cache has %+v: %v", ref, found)
	}
}

// cachedPath returns the archive that the cache has for an exact version or a digest.
func cachedPath(ref Reference) (path string, found bool) {
	chart, err := locate(ref)
	if err != nil {
		return "", false
	}
	folder, err := folderOf(chart)
	if err != nil {
		return "", false
	}
	return folder.lookUp(chart.pin())
}
