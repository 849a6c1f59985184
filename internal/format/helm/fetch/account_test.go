package fetch

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

const login = "username: " + user + ", password: " + password

func accountsText(address, fields string) string {
	return fmt.Sprintf("repositories:\n- {name: charts, url: %q, %s}\n", address, fields)
}

func addRepository(t *testing.T, address, fields string) {
	writeHelmConfig(t, "repositories.yaml", accountsText(address, fields))
}

// certificateFiles writes the server's certificate, which is its own authority, and the key.
func certificateFiles(t *testing.T, s *server) (certificate, key string) {
	keyBytes, err := x509.MarshalPKCS8PrivateKey(s.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	write := func(kind string, content []byte) string {
		return testkit.Write(t, filepath.Join(t.TempDir(), "file.pem"), string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content})))
	}
	return write("CERTIFICATE", s.Certificate().Raw), write("PRIVATE KEY", keyBytes)
}

func TestAPasswordIsFoundWhereHelmKeepsIt(t *testing.T) {
	for variable, file := range map[string]string{
		"XDG_CONFIG_HOME":        "helm/repositories.yaml",
		"HELM_CONFIG_HOME":       "repositories.yaml",
		"HELM_REPOSITORY_CONFIG": "",
	} {
		t.Run(variable, func(t *testing.T) {
			place := filepath.Join(isolate(t), "elsewhere")
			s := startServer(t)
			s.admit = askForPassword
			ref := s.publish("1.0.0")
			wantError(t, newFetcher(), ref, "401 Unauthorized", "helm repo add NAME "+ref.Repository)

			t.Setenv(variable, place)
			testkit.Write(t, filepath.Join(place, file), accountsText(ref.Repository+"/", login))
			wantVersion(t, newFetcher(), ref, "1.0.0")
		})
	}
}

func TestAPasswordIsForOneRepository(t *testing.T) {
	isolate(t)
	s := startServer(t)
	s.admit = askForPassword
	ref := s.publish("1.0.0")
	addRepository(t, s.URL+"/other", login)
	wantError(t, newFetcher(), ref, "401 Unauthorized")
	wantNoCredentials(t, s)

	addRepository(t, ref.Repository, login+"-old")
	wantError(t, newFetcher(), ref, "renew the user and the password")
}

func TestAnAddressMayHoldAPasswordOrAToken(t *testing.T) {
	isolate(t)
	s := startServer(t)
	s.admit = askForPassword
	ref := s.publish("1.0.0")
	ref.Repository = strings.Replace(ref.Repository, "//", "//"+user+":"+password+"@", 1) + "?token=abc"
	wantVersion(t, newFetcher(), ref, "1.0.0")
	testkit.Equal(t, "query", "token=abc", s.seen(".tgz")[0].URL.RawQuery)
	wantError(t, newFetcher(), ref.at("one"), "neither a version nor a range")
}

func TestAnotherHostGetsThePasswordOnlyIfTheUserSaidSo(t *testing.T) {
	isolate(t)
	storage := startServer(t)
	storage.admit = askForPassword
	storage.serve("/web.tgz", archiveOf("1.0.0"))
	ref := startServer(t).publishLink(storage.URL + "/web.tgz")

	addRepository(t, ref.Repository, login)
	wantError(t, newFetcher(), ref, "--pass-credentials")
	wantNoCredentials(t, storage)

	addRepository(t, ref.Repository, login+", pass_credentials_all: true")
	wantVersion(t, newFetcher(), ref, "1.0.0")
}

func TestARedirectTakesNoCredentialAlong(t *testing.T) {
	isolate(t)
	storage := startServer(t)
	storage.serve("/web.tgz", archiveOf("1.0.0"))
	s := startServer(t)
	s.admit = askForPassword
	ref := s.publish("1.0.0")
	s.redirect("/charts/web-1.0.0.tgz", storage.URL+"/web.tgz")
	addRepository(t, ref.Repository, login+", pass_credentials_all: true")
	wantVersion(t, newFetcher(), ref, "1.0.0")
	wantNoCredentials(t, storage)
}

func TestAPasswordForHTTPSNeverTravelsInTheClear(t *testing.T) {
	isolate(t)
	storage := startServer(t)
	storage.serve("/web.tgz", archiveOf("1.0.0"))
	s := newServer(t)
	s.StartTLS()
	ref := s.publish("1.0.0")
	addRepository(t, ref.Repository, login+", pass_credentials_all: true, insecure_skip_tls_verify: true")

	s.redirect("/charts/web-1.0.0.tgz", storage.URL+"/web.tgz")
	wantError(t, newFetcher(), ref, "from HTTPS to plain HTTP")
	s.publishLink(storage.URL + "/web.tgz")
	wantVersion(t, newFetcher(), ref, "1.0.0")
	wantNoCredentials(t, storage)
}

func TestCertificatesAreUsedForTheirRepository(t *testing.T) {
	isolate(t)
	storage := newServer(t)
	storage.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
	storage.StartTLS()
	storage.serve("/web.tgz", archiveOf("1.0.0"))
	s := newServer(t)
	s.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	s.StartTLS()
	ref := s.publishLink(storage.URL + "/web.tgz")
	certificate, key := certificateFiles(t, s)
	client := fmt.Sprintf("certFile: %q, keyFile: %q", certificate, key)

	wantError(t, newFetcher(), ref, "--ca-file")
	for fields, message := range map[string]string{
		fmt.Sprintf("caFile: %q", certificate):             "check the address",
		fmt.Sprintf("caFile: %q", key):                     "holds no certificate",
		"caFile: absent.pem":                               "repository's CA file cannot be used",
		fmt.Sprintf("certFile: %q, keyFile: %q", key, key): "repository's client certificate cannot be used",
		client + ", insecure_skip_tls_verify: true":        "failed to verify certificate",
	} {
		addRepository(t, ref.Repository, fields)
		wantError(t, newFetcher(), ref, message)
	}

	addRepository(t, ref.Repository, fmt.Sprintf("%s, caFile: %q", client, certificate))
	wantVersion(t, newFetcher(), ref, "1.0.0")
	testkit.Equal(t, "certificates that the other host saw", 0, len(storage.seen("")[0].TLS.PeerCertificates))
}

func TestABrokenListOfRepositoriesIsNotQuoted(t *testing.T) {
	home := isolate(t)
	ref := startServer(t).publish("1.0.0")
	writeHelmConfig(t, "repositories.yaml", "repositories: *"+password)
	wantError(t, newFetcher(), ref, os.Getenv("XDG_CONFIG_HOME"), "helm repo list")
	t.Setenv("HELM_REPOSITORY_CONFIG", home)
	wantError(t, newFetcher(), ref, "cannot be read")

	t.Setenv("HELM_REPOSITORY_CONFIG", testkit.Write(t, filepath.Join(home, "empty.yaml"), ""))
	wantVersion(t, newFetcher(), ref, "1.0.0")
}

func TestARepositoryMayBeNamedByItsAlias(t *testing.T) {
	isolate(t)
	ref := startServer(t).publish("1.0.0")
	writeHelmConfig(t, "repositories.yaml", "repositories: [{name: mine, url: '"+ref.Repository+"'}]")
	for _, alias := range []string{"@mine", "alias:mine"} {
		ref.Repository = alias
		wantVersion(t, newFetcher(), ref, "1.0.0")
	}
	ref.Repository = "@other"
	wantError(t, newFetcher(), ref, `no repository named "other"`, "helm repo add")
}
