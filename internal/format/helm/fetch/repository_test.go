package fetch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/opencontainers/go-digest"

	"github.com/probesmith/probesmith/internal/testkit"
)

const indexHead = "apiVersion: v1\nentries:\n  web:\n"

func indexEntry(version, link string) string {
	hash := digest.FromBytes(archiveOf(version)).Encoded()
	return fmt.Sprintf("  - version: %s\n    digest: %s\n    urls:\n    - %s\n", version, hash, link)
}

// publish makes the server a repository at /charts, and returns a reference to the newest version.
func (s *server) publish(versions ...string) Reference {
	text := indexHead
	for _, version := range versions {
		text += indexEntry(version, "web-"+version+".tgz")
		s.serve("/charts/web-"+version+".tgz", archiveOf(version))
	}
	s.serve("/charts/index.yaml", []byte(text))
	return Reference{Repository: s.URL + "/charts", Name: "web"}
}

// publishLink lists version 1.0.0 at an address.
func (s *server) publishLink(link string) Reference {
	ref := s.publish()
	s.serve("/charts/index.yaml", []byte(indexHead+indexEntry("1.0.0", link)))
	return ref
}

func (r Reference) at(version string) Reference {
	r.Version = version
	return r
}

var (
	published = []string{"1.2.0", "1.10.0", "1.2.5", "2.0.0-rc.1", "v0.9.0", "0.5.0+build.7"}
	// choices maps what is asked for to the version that it means.
	choices = map[string]string{
		"":               "1.10.0",
		"*":              "1.10.0",
		"1.2.0":          "1.2.0",
		"1.2":            "1.2.5",
		"1.2.x":          "1.2.5",
		">=1.0.0 <1.3.0": "1.2.5",
		">=1.0.0-0":      "2.0.0-rc.1",
		"0.9.0":          "v0.9.0",
		"0.5.0+build.7":  "0.5.0+build.7",
		"~0.5":           "0.5.0+build.7",
	}
)

func TestARepositoryGivesTheVersionThatHelmWould(t *testing.T) {
	isolate(t)
	ref := startServer(t).publish(published...)
	for wanted, version := range choices {
		wantVersion(t, newFetcher(), ref.at(wanted), version)
	}
}

func TestAnIndexAndAnArchiveAreDownloadedOnce(t *testing.T) {
	isolate(t)
	s := startServer(t)
	ref := s.publish("1.0.0")
	f := newFetcher()
	var group sync.WaitGroup
	for _, version := range []string{"", "", "^1", "1.0.0", "1.0.0", "1.x"} {
		group.Go(func() { wantVersion(t, f, ref.at(version), "1.0.0") })
	}
	group.Wait()
	testkit.Equal(t, "requests", 2, len(s.seen("")))

	wantVersion(t, newFetcher(), ref.at("1.0.0"), "1.0.0")
	testkit.Equal(t, "requests after a later run for the version", 2, len(s.seen("")))
	wantVersion(t, newFetcher(), ref.at("^1"), "1.0.0")
	testkit.Equal(t, "requests after a later run for a range", 3, len(s.seen("")))
}

func TestOnlyAnExactVersionThatIsIntactIsCached(t *testing.T) {
	isolate(t)
	ref := startServer(t).publish("1.0.0").at("1.0.0")
	wantCached(t, ref, false)
	path, err := Chart(t.Context(), ref.at("^1"))
	if err != nil {
		t.Fatal(err)
	}
	cached, _ := cachedPath(ref)
	testkit.Equal(t, "path", path, cached)
	wantCached(t, Reference{Repository: ref.Repository + "/", Name: "web", Version: "1.0.0"}, true)
	wantCached(t, Reference{Repository: ref.Repository + "/other", Name: "web", Version: "1.0.0"}, false)
	wantCached(t, ref.at("^1"), false)
	wantCached(t, Reference{}, false)

	testkit.Write(t, path, "damaged")
	wantCached(t, ref, false)
	wantVersion(t, newFetcher(), ref, "1.0.0")
}

func TestTheCacheIsPrivateAndNoNameLeadsOutOfIt(t *testing.T) {
	home := isolate(t)
	s := startServer(t)
	s.serve("/index.yaml", []byte("entries:\n  ../../../web:\n  - version: ../../../up\n    urls: [../../a.tgz]\n"))
	s.serve("/a.tgz", archiveOf("1.0.0"))
	wantVersion(t, newFetcher(), Reference{Repository: s.URL, Name: "../../../web", Version: "../../../up"}, "1.0.0")

	cache, _ := os.UserCacheDir()
	err := filepath.Walk(home, func(path string, info fs.FileInfo, _ error) error {
		if !info.IsDir() && !strings.HasPrefix(path, filepath.Join(cache, "probesmith", "charts")) {
			t.Errorf("%s is outside the cache", path)
		}
		if path != home && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %s", path, info.Mode())
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestACacheThatCannotBeUsedIsExplained(t *testing.T) {
	isolate(t)
	ref := startServer(t).publish("1.0.0").at("1.0.0")
	cache, _ := os.UserCacheDir()
	testkit.Write(t, filepath.Join(cache, "probesmith"), "a file in the way")
	wantError(t, newFetcher(), ref, "the cache cannot be written")

	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, "")
	}
	wantError(t, newFetcher(), ref, "there is no cache")
	wantCached(t, ref, false)
}

func TestABadReferenceIsExplained(t *testing.T) {
	isolate(t)
	s := startServer(t)
	registry := "oci://" + s.Listener.Addr().String()
	for ref, message := range map[Reference]string{
		{Repository: "charts", Name: "web"}:                                "starts with https://",
		{Repository: "http://ada:" + password + "@[", Name: "web"}:         "starts with https://",
		{Repository: s.URL}:                                                "name is empty",
		{Repository: s.URL, Name: "web", Digest: "sha256:ab"}:              "give a version",
		{Repository: registry, Name: "web", Digest: "sha256:../../escape"}: "is not a digest",
		{Repository: registry, Name: "../Web"}:                             "is not a path in a registry",
	} {
		wantError(t, newFetcher(), ref, message)
	}
	testkit.Equal(t, "requests", 0, len(s.seen("")))
}

func TestAFaultOfARepositoryIsExplained(t *testing.T) {
	const index, archive = "/charts/index.yaml", "/charts/web-1.0.0.tgz"
	serving := func(path, text string) func(*server) {
		return func(s *server) { s.serve(path, []byte(text)) }
	}
	listing := func(fields string) func(*server) {
		return serving(index, indexHead+"  - {version: 1.0.0, "+fields+"}\n")
	}
	for message, spoil := range map[string]func(*server){
		"404 Not Found for index.yaml":    func(s *server) { s.handle(index, http.NotFound) },
		"404 Not Found for the archive":   func(s *server) { s.handle(archive, http.NotFound) },
		"redirects without end":           func(s *server) { s.redirect(index, index) },
		"check the address and the net":   func(s *server) { s.handle(index, hangUp) },
		"the download of the archive bro": func(s *server) { s.handle(archive, breakOff) },
		"not the index of a chart repo":   serving(index, "<html>"),
		"did you mean webs?":              serving(index, "entries: {webs: []}"),
		"does not list this chart":        serving(index, "entries: {}"),
		"has no version of this chart":    serving(index, "entries: {web: []}"),
		"such as 3.0.0":                   serving(index, "entries: {web: [{version: 3.0.0}]}"),
		"index.yaml is larger":            serving(index, strings.Repeat("#", 2000)),
		"the archive is larger":           serving(archive, strings.Repeat("#", 2000)),
		"not a chart's archive":           serving(archive, "<html>"),
		"and should have sha256:":         serving(archive, string(archiveOf("6.6.6"))),
		"is not a valid digest":           listing("urls: [web-1.0.0.tgz], digest: ../x"),
		"gives no usable address":         listing("urls: []"),
		"no usable address for":           listing("urls: ['file:///web.tgz']"),
		"usable address for the archive":  listing("urls: ['%']"),
	} {
		t.Run(message, func(t *testing.T) {
			isolate(t)
			s := startServer(t)
			ref := s.publish("1.0.0").at("1.0.0")
			ref.Repository += "?token=" + password
			spoil(s)
			f := newFetcher()
			f.limits.indexBytes = 1000
			f.limits.archiveBytes = 1000
			wantError(t, f, ref, `the chart "web" from `+s.URL+"/charts: ", message)
			wantCached(t, ref, false)
		})
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func breakOff(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "100") }

func stall(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func TestAnArchiveThatIsServedAsAnEncodingStaysPacked(t *testing.T) {
	isolate(t)
	s := startServer(t)
	ref := s.publish("1.0.0")
	s.handle("/charts/web-1.0.0.tgz", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(archiveOf("1.0.0"))
	})
	wantVersion(t, newFetcher(), ref, "1.0.0")
}

func TestASlowServerIsGivenUpOnce(t *testing.T) {
	isolate(t)
	s := startServer(t)
	ref := s.publish("1.0.0")
	s.handle("/charts/index.yaml", stall)
	f := newFetcher()
	f.limits.perChart = 50 * time.Millisecond
	wantError(t, f, ref, "took too long")

	s.publish("1.0.0")
	f.limits.perChart = time.Minute
	wantError(t, f, ref.at("1.0.0"), "took too long")
}

func TestACallerThatGivesUpDoesNotFailTheNext(t *testing.T) {
	isolate(t)
	s := startServer(t)
	ref := s.publish("1.0.0")
	ctx, cancel := context.WithCancel(t.Context())
	s.handle("/charts/index.yaml", func(w http.ResponseWriter, r *http.Request) {
		cancel()
		stall(w, r)
	})
	f := newFetcher()
	if _, err := f.chart(ctx, ref); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
	s.publish("1.0.0")
	wantVersion(t, f, ref, "1.0.0")
}
