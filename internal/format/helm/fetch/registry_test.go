package fetch

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/probesmith/probesmith/internal/testkit"
)

const (
	manifests = "/v2/charts/web/manifests/"
	blobs     = "/v2/charts/web/blobs/"
	tagList   = "/v2/charts/web/tags/list"
)

func (s *server) host() string { return s.Listener.Addr().String() }

func blobPath(version string) string { return blobs + digest.FromBytes(archiveOf(version)).String() }

// manifestOf puts a provenance file before the archive.
func manifestOf(version string) string {
	archive := archiveOf(version)
	return fmt.Sprintf(`{"layers": [{"mediaType": "application/vnd.cncf.helm.chart.provenance.v1.prov"},
		{"mediaType": %q, "digest": %q, "size": %d}]}`, chartLayerTypes[0], digest.FromBytes(archive), len(archive))
}

func (s *server) serveManifest(reference, text string, claimed digest.Digest) {
	s.handle(manifests+reference, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", ocispec.MediaTypeImageManifest)
		w.Header().Set("Docker-Content-Digest", claimed.String())
		fmt.Fprint(w, text)
	})
}

func (s *server) tag(reference, manifest string) {
	s.serveManifest(reference, manifest, digest.FromString(manifest))
}

// push makes the server a registry, whose list of tags has two pages. It returns a reference to the newest version.
func (s *server) push(versions ...string) Reference {
	var tags []string
	for _, version := range versions {
		manifest := manifestOf(version)
		s.tag(tagOf(version), manifest)
		s.tag(digest.FromString(manifest).String(), manifest)
		s.serve(blobPath(version), archiveOf(version))
		tags = append(tags, tagOf(version))
	}
	s.handle(tagList, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("last") {
			fmt.Fprintf(w, `{"tags": ["%s"]}`, strings.Join(tags, `", "`))
			return
		}
		w.Header().Set("Link", "<"+tagList+`?last=latest>; rel="next"`)
		fmt.Fprint(w, `{"tags": ["20260101", "latest"]}`)
	})
	return Reference{Repository: "oci://" + s.host() + "/charts", Name: "web"}
}

func loginsText(host, login string) string {
	return fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte(login)))
}

// askForToken sends a client to a token service.
func askForToken(realm string) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Authorization") == "Bearer granted" {
			return true
		}
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm=%q,service="registry"`, realm))
		w.WriteHeader(http.StatusUnauthorized)
		return false
	}
}

func TestARegistryGivesTheVersionThatHelmWould(t *testing.T) {
	isolate(t)
	ref := startServer(t).push(published...)
	for wanted, version := range choices {
		wantVersion(t, newFetcher(), ref.at(wanted), version)
	}
}

func TestATagIsLookedUpInEachRunAndADigestIsNot(t *testing.T) {
	isolate(t)
	s := startServer(t)
	ref := s.push("1.0.0", "2.0.0").at("latest")
	wantError(t, newFetcher(), ref, `does not have the chart as "latest"`)
	for _, version := range []string{"1.0.0", "2.0.0", "1.0.0"} {
		s.tag("latest", manifestOf(version))
		wantVersion(t, newFetcher(), ref, version)
	}
	testkit.Equal(t, "downloads", 2, len(s.seen(blobs)))
	wantCached(t, ref, false)

	ref.Digest = digest.FromString(manifestOf("2.0.0")).String()
	wantCached(t, ref, true)
	isolate(t)
	wantVersion(t, newFetcher(), ref.at("1.0.0"), "2.0.0")
	wantCached(t, ref, true)
	ref.Digest = ""
	wantCached(t, ref.at("1.0.0"), false)
}

func TestAnIndexMayPointToARegistry(t *testing.T) {
	registry := startServer(t).push("1.0.0", "2.0.0")
	for _, end := range []string{"", ":1.0.0", "@" + digest.FromString(manifestOf("1.0.0")).String()} {
		isolate(t)
		ref := startServer(t).publishLink(registry.Repository + "/web" + end)
		wantVersion(t, newFetcher(), ref, "1.0.0")
		wantCached(t, ref.at("1.0.0"), true)
	}
}

func TestAManifestMustHaveTheDigestThatWasAskedFor(t *testing.T) {
	isolate(t)
	s := startServer(t)
	ref := s.push("1.0.0", "2.0.0")
	asked := digest.FromString(manifestOf("1.0.0"))
	ref.Digest = asked.String()
	s.tag(ref.Digest, manifestOf("2.0.0"))
	wantError(t, newFetcher(), ref, "digest mismatch")
	s.serveManifest(ref.Digest, manifestOf("2.0.0"), asked)
	wantError(t, newFetcher(), ref, "should have "+ref.Digest)
}

func TestAFaultOfARegistryIsExplained(t *testing.T) {
	tagging := func(manifest string) func(*server) {
		return func(s *server) { s.tag("1.0.0", manifest) }
	}
	busy := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) }
	forged := archiveOf("1.0.0")
	forged[len(forged)-1]++
	for message, spoil := range map[string]func(*server){
		"is not a Helm chart":           tagging(`{"layers": [{"mediaType": "application/vnd.oci.image.layer.v1.tar"}]}`),
		"is not a manifest":             tagging("<html>"),
		"gives no digest":               tagging(`{"layers": [{"mediaType": "application/tar+gzip", "digest": "../x"}]}`),
		"and should have sha256:":       func(s *server) { s.serve(blobPath("1.0.0"), forged) },
		"404 Not Found for the archive": func(s *server) { s.handle(blobPath("1.0.0"), http.NotFound) },
		"the list of tags; try again":   func(s *server) { s.handle(tagList, busy) },
		"no version matches":            func(s *server) { s.push("2.0.0") },
		"more than 3 tags":              func(s *server) { s.push("1.0.0", "1.0.1") },
		"the archive cannot be used": func(s *server) {
			s.redirect(blobPath("1.0.0"), "/storage?signature="+password)
			s.serve("/storage", []byte("short"))
		},
	} {
		t.Run(message, func(t *testing.T) {
			isolate(t)
			s := startServer(t)
			ref := s.push("1.0.0")
			spoil(s)
			f := newFetcher()
			f.limits.tags = 3
			wantError(t, f, ref.at("^1"), message)
			wantCached(t, ref.at("1.0.0"), false)
		})
	}
}

func TestALoginIsFoundWhereHelmLooks(t *testing.T) {
	for variable, file := range map[string]string{
		"XDG_CONFIG_HOME":      "helm/registry/config.json",
		"HELM_CONFIG_HOME":     "registry/config.json",
		"HELM_REGISTRY_CONFIG": "",
		"DOCKER_CONFIG":        "config.json",
	} {
		t.Run(variable, func(t *testing.T) {
			place := filepath.Join(isolate(t), "elsewhere")
			s := startServer(t)
			s.admit = askForPassword
			ref := s.push("1.0.0")
			wantError(t, newFetcher(), ref, "401 Unauthorized", "helm registry login "+s.host())

			t.Setenv(variable, place)
			for text, message := range map[string]string{
				loginsText("another.invalid", user+":"+password): "401 Unauthorized",
				loginsText(s.host(), user+":"+password+"-old"):   "401 Unauthorized",
				loginsText(s.host(), password):                   "the saved logins cannot be read",
				password:                                         "log",
			} {
				testkit.Write(t, filepath.Join(place, file), text)
				wantError(t, newFetcher(), ref, message)
			}
			testkit.Write(t, filepath.Join(place, file), loginsText(s.host(), user+":"+password))
			wantVersion(t, newFetcher(), ref, "1.0.0")
		})
	}
}

func TestACredentialHelperIsAsked(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the credential helper is a shell script")
	}
	home := isolate(t)
	script := fmt.Sprintf("#!/bin/sh\necho '{\"Username\": %q, \"Secret\": %q}'\n", user, password)
	if err := os.WriteFile(filepath.Join(home, "docker-credential-test"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", home)
	writeHelmConfig(t, "registry/config.json", `{"credsStore": "test"}`)
	s := startServer(t)
	s.admit = askForPassword
	wantVersion(t, newFetcher(), s.push("1.0.0"), "1.0.0")
}

func TestATokenStaysWithItsRegistry(t *testing.T) {
	isolate(t)
	tokens := startServer(t)
	tokens.admit = askForPassword
	tokens.serve("/token", []byte(`{"token": "granted"}`))
	storage := startServer(t)
	storage.redirect("/first", "/second")
	storage.serve("/second", archiveOf("1.0.0"))
	s := startServer(t)
	s.admit = askForToken(tokens.URL + "/token")
	ref := s.push("1.0.0")
	s.redirect(blobPath("1.0.0"), storage.URL+"/first")

	writeHelmConfig(t, "registry/config.json", loginsText(s.host(), user+":"+password))
	wantVersion(t, newFetcher(), ref, "1.0.0")
	wantNoCredentials(t, storage)
}

func TestALoginIsNotRedirectedToAnotherHost(t *testing.T) {
	isolate(t)
	other := startServer(t)
	tokens := startServer(t)
	tokens.redirect("/token", other.URL)
	s := startServer(t)
	s.admit = askForToken(tokens.URL + "/token")
	writeHelmConfig(t, "registry/config.json", fmt.Sprintf(`{"auths": {%q: {"identitytoken": %q}}}`, s.host(), password))
	wantError(t, newFetcher(), s.push("1.0.0"), "redirects a login to another host")
	testkit.Equal(t, "requests to the other host", 0, len(other.seen("")))
}

func TestARegistryWithTLSMustBeTrusted(t *testing.T) {
	isolate(t)
	s := newServer(t)
	s.StartTLS()
	ref := s.push("1.0.0")
	wantError(t, newFetcher(), ref, "add the registry's certificate authority")

	f := newFetcher()
	f.transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
	f.transport.TLSClientConfig.RootCAs.AddCert(s.Certificate())
	wantVersion(t, f, ref, "1.0.0")
}

func TestPlainHTTPIsForLoopbackOnly(t *testing.T) {
	errPassed := errors.New("passed on")
	guard := encryptedOrLoopback(roundTripper(func(*http.Request) (*http.Response, error) { return nil, errPassed }))
	for address, want := range map[string]error{
		"https://registry.invalid":      errPassed,
		"http://localhost:5000":         errPassed,
		"http://[::1]:5000":             errPassed,
		"http://registry.invalid":       errPlainHTTP,
		"http://localhost.test.invalid": errPlainHTTP,
	} {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
		if _, err := guard.RoundTrip(request); !errors.Is(err, want) { //nolint:bodyclose // No request is sent.
			t.Errorf("%s: %v", address, err)
		}
	}
}
