package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"helm.sh/helm/v4/pkg/helmpath"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/probesmith/probesmith/internal/support/lazy"
)

var (
	errPlainHTTP = errors.New("the registry uses plain HTTP, which is allowed only on loopback")
	// errLogins stands for the errors of the credential stores, which can quote a password.
	errLogins = errors.New("the saved logins cannot be read")
)

// openRegistry makes a client, and opens no connection.
func (f *fetcher) openRegistry(chart location) (*remote.Repository, error) {
	reference := registry.Reference{
		Registry:   chart.repository.Host,
		Repository: strings.TrimPrefix(chart.repository.Path+"/"+chart.name, "/"),
	}
	if reference.Validate() != nil {
		return nil, fmt.Errorf("%q is not a path in a registry; write it in lower case, with no tag or digest", reference.Repository)
	}
	client := &auth.Client{
		Client:     &http.Client{Transport: encryptedOrLoopback(f.transport), CheckRedirect: checkRedirect},
		Cache:      f.tokens,
		Credential: savedLogin,
	}
	client.SetUserAgent(userAgent())
	return &remote.Repository{Reference: reference, Client: client}, nil
}

// encryptedOrLoopback also holds for where a registry sends its client: a token service, a redirect or the next page of tags.
func encryptedOrLoopback(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		if request.URL.Scheme != "https" && !isLoopback(request.URL.Hostname()) {
			return nil, errPlainHTTP
		}
		return next.RoundTrip(request)
	})
}

func isPlainHTTP(err error) bool { return errors.Is(err, errPlainHTTP) }

func registryConfigPath() string {
	return cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json"))
}

// savedLogin looks where Helm does: in its own registry config and then in Docker's, and in the credential helpers that they name.
func savedLogin(ctx context.Context, host string) (auth.Credential, error) {
	helm, err := credentials.NewStore(registryConfigPath(), credentials.StoreOptions{})
	if err != nil {
		return auth.EmptyCredential, errLogins
	}
	var store credentials.Store = helm
	if docker, err := credentials.NewStoreFromDocker(credentials.StoreOptions{}); err == nil {
		store = credentials.NewStoreWithFallbacks(helm, docker)
	}
	login, err := credentials.Credential(store)(ctx, host)
	if err != nil {
		return auth.EmptyCredential, errLogins
	}
	return login, nil
}

// queryOfURL matches the query in a quoted URL. That of a redirect to storage holds a signature.
var queryOfURL = lazy.Regexp(`\?[^"\s]*`)

// registryFailure explains an error of the registry's client. what names the thing that was asked for.
func registryFailure(err error, repo *remote.Repository, what string) error {
	howToLogIn := fmt.Sprintf(`check the chart's address, and log in with "helm registry login %s"`, repo.Reference.Registry)
	switch {
	case errors.Is(err, http.ErrSchemeMismatch), isPlainHTTP(err):
		return fmt.Errorf("%w; pull the chart with Helm, and give it with --chart NAME=PATH", errPlainHTTP)
	case errors.Is(err, errLogins):
		return fmt.Errorf("%w; check %s, Docker's config.json and the credential helpers that they name", errLogins, registryConfigPath())
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return statusFailure(http.StatusUnauthorized, what, howToLogIn)
	case errors.Is(err, errdef.ErrNotFound):
		return statusFailure(http.StatusNotFound, what, howToLogIn)
	}
	if answer, isAnswer := errors.AsType[*errcode.ErrorResponse](err); isAnswer {
		return statusFailure(answer.StatusCode, what, howToLogIn)
	}
	if failure, failed := errors.AsType[*url.Error](err); failed {
		return connectionFailure(failure, "add the registry's certificate authority to those that the system trusts")
	}
	cause := queryOfURL().ReplaceAllString(err.Error(), "")
	return fmt.Errorf("the answer for %s cannot be used: %s; check that the address is that of an OCI registry", what, cause)
}
