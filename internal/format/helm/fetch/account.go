package fetch

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"helm.sh/helm/v4/pkg/helmpath"
)

// account is an entry of Helm's repositories.yaml, as "helm repo add" writes it.
type account struct {
	Name                  string `yaml:"name"`
	URL                   string `yaml:"url"`
	Username              string `yaml:"username"`
	Password              string `yaml:"password"`
	CertFile              string `yaml:"certFile"`
	KeyFile               string `yaml:"keyFile"`
	CAFile                string `yaml:"caFile"`
	InsecureSkipTLSVerify bool   `yaml:"insecure_skip_tls_verify"`
	PassCredentialsAll    bool   `yaml:"pass_credentials_all"`
}

// accountFor returns the first entry for a repository, or an empty one. A user in the address stands in where the entry has none.
func accountFor(repository *url.URL) (account, error) {
	accounts, err := readAccounts()
	if err != nil {
		return account{}, err
	}
	for _, entry := range accounts {
		address, err := parseRepository(entry.URL)
		if err == nil && originOf(address) == originOf(repository) && address.Path == repository.Path {
			return entry.orUser(cmp.Or(address.User, repository.User)), nil
		}
	}
	return account{}.orUser(repository.User), nil
}

// addressOf returns the URL of a repository that a Chart.yaml names as "@name" or "alias:name". It returns any other text as it is.
func addressOf(repository string) (string, error) {
	name, isAlias := strings.CutPrefix(repository, "@")
	if !isAlias {
		name, isAlias = strings.CutPrefix(repository, "alias:")
	}
	if !isAlias {
		return repository, nil
	}
	accounts, err := readAccounts()
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(accounts, func(entry account) bool { return entry.Name == name }); i >= 0 {
		return accounts[i].URL, nil
	}
	return "", fmt.Errorf("there is no repository named %q; add it with \"helm repo add\"", name)
}

func (a account) orUser(user *url.Userinfo) account {
	if a.Username == "" && user != nil {
		a.Username = user.Username()
		a.Password, _ = user.Password()
	}
	return a
}

func readAccounts() ([]account, error) {
	path := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("the list of Helm's repositories cannot be read: %w; check it with \"helm repo list\"", err)
	}
	var file struct {
		Repositories []account `yaml:"repositories"`
	}
	// The parser's message may quote a password.
	if yaml.Unmarshal(text, &file) != nil {
		return nil, fmt.Errorf("%s is not a list of Helm repositories; check it with \"helm repo list\"", path)
	}
	return file.Repositories, nil
}

// transports returns a transport for the repository itself, and one for other hosts. Those may have a certificate from the
// account's authority, but are always verified, and are shown no client certificate.
func (a account) transports(base *http.Transport) (own, others *http.Transport, err error) {
	const nextStep = `correct the repository's entry with "helm repo add --force-update"`
	authorities, err := a.authorities()
	if err != nil {
		return nil, nil, fmt.Errorf("the repository's CA file cannot be used: %w; %s", err, nextStep)
	}
	others = base.Clone()
	others.TLSClientConfig = &tls.Config{RootCAs: authorities}
	own = others.Clone()
	own.TLSClientConfig.InsecureSkipVerify = a.InsecureSkipTLSVerify
	if a.CertFile == "" || a.KeyFile == "" {
		return own, others, nil
	}
	certificate, err := tls.LoadX509KeyPair(a.CertFile, a.KeyFile)
	if err != nil {
		return nil, nil, fmt.Errorf("the repository's client certificate cannot be used: %w; %s", err, nextStep)
	}
	own.TLSClientConfig.Certificates = []tls.Certificate{certificate}
	return own, others, nil
}

// authorities returns nil for those of the system. As in Helm, a CA file takes their place.
func (a account) authorities() (*x509.CertPool, error) {
	if a.CAFile == "" {
		return nil, nil
	}
	text, err := os.ReadFile(a.CAFile)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s holds no certificate", a.CAFile)
	}
	return pool, nil
}
