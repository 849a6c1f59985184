package fetch

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
)

// repository is an HTTP chart repository whose index has been downloaded.
type repository struct {
	// address ends in a slash, and has no user.
	address     *url.URL
	account     account
	own, others *http.Transport
	index       *index
}

func (f *fetcher) fromRepository(ctx context.Context, chart location, folder folder) (download, error) {
	repo, err := f.repositories.get(ctx, chart.repository.String(), func() (*repository, error) {
		return f.openRepository(ctx, chart.repository)
	})
	if err != nil {
		return download{}, err
	}
	chosen, err := repo.index.find(chart.name, chart.version)
	if err != nil {
		return download{}, err
	}
	address, err := repo.addressOf(chosen)
	if err != nil {
		return download{}, err
	}
	pins := []pin{versionPin(chosen.Version)}
	if address.Scheme == ociScheme {
		got, err := f.fromRegistry(ctx, registryLocation(address, chosen.Version), folder)
		return download{path: got.path, pins: pins}, err
	}

	path, err := f.archives.get(ctx, archiveKey{folder: folder, source: address.String()}, func() (string, error) {
		if path, found := folder.find(chosen.digest()); found {
			return path, nil
		}
		archive, err := repo.get(ctx, resource{what: "the archive", address: address, limit: f.limits.archiveBytes, isArchive: true})
		if err != nil {
			return "", err
		}
		return folder.store(archive, chosen.digest())
	})
	return download{path: path, pins: pins}, err
}

func (f *fetcher) openRepository(ctx context.Context, address *url.URL) (*repository, error) {
	account, err := accountFor(address)
	if err != nil {
		return nil, err
	}
	repo := &repository{address: address.JoinPath("/"), account: account}
	repo.address.User = nil
	repo.own, repo.others, err = account.transports(f.transport)
	if err != nil {
		return nil, err
	}
	indexAddress := repo.resolve(&url.URL{Path: "index.yaml"})
	text, err := repo.get(ctx, resource{what: "index.yaml", address: indexAddress, limit: f.limits.indexBytes})
	if err != nil {
		return nil, err
	}
	repo.index = newIndex(text)
	return repo, nil
}

func (r *repository) addressOf(chosen release) (*url.URL, error) {
	unusable := errors.New("index.yaml gives no usable address for the archive; tell the chart's publisher")
	if len(chosen.URLs) == 0 {
		return nil, unusable
	}
	link, err := url.Parse(strings.TrimSpace(chosen.URLs[0]))
	if err != nil {
		return nil, unusable
	}
	address := r.resolve(link)
	if !isHTTP(address) && address.Scheme != ociScheme {
		return nil, unusable
	}
	return address, nil
}

// resolve makes a link absolute. As in Helm, a relative one keeps the repository's query, which may be a token.
func (r *repository) resolve(link *url.URL) *url.URL {
	address := r.address.ResolveReference(link)
	if link.Host == "" && r.address.RawQuery != "" {
		address.RawQuery = r.address.RawQuery
	}
	return address
}

// resource is a file of a repository.
type resource struct {
	what      string
	address   *url.URL
	limit     int64
	isArchive bool
}

func (r *repository) get(ctx context.Context, file resource) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, file.address.String(), nil)
	if err != nil {
		return nil, errors.New("the address of " + file.what + " is not a URL; tell the chart's publisher")
	}
	request.Header.Set("User-Agent", userAgent())
	if file.isArchive {
		// Some servers call an archive's own compression an encoding, which net/http would then undo.
		request.Header.Set("Accept-Encoding", "identity")
	}
	client := &http.Client{Transport: r.transportFor(file.address), CheckRedirect: checkRedirect}
	response, err := client.Do(request)
	if failure, failed := errors.AsType[*url.Error](err); failed {
		return nil, connectionFailure(failure, `name the certificate authority with "helm repo add --ca-file"`)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, statusFailure(response.StatusCode, file.what, r.howToLogIn(file.address))
	}
	return readAtMost(response.Body, file.limit, file.what)
}

// isEntitled reports whether an address that the index gives may have the account's credentials.
func (r *repository) isEntitled(address *url.URL) bool {
	if originOf(address) == originOf(r.address) {
		return true
	}
	return r.account.PassCredentialsAll && !isDowngrade(r.address, address)
}

func (r *repository) howToLogIn(address *url.URL) string {
	switch {
	case r.account.Username == "":
		return `give Helm a user and a password with "helm repo add NAME ` + shown(r.address) + ` --username USER"`
	case !r.isEntitled(address):
		return "the archive is on " + address.Host + `, which gets the repository's password only after "helm repo add --pass-credentials"`
	}
	return `renew the user and the password with "helm repo add --force-update"`
}

// transportFor decides for each request, redirects too, whether it carries the account's password and certificate.
func (r *repository) transportFor(first *url.URL) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		target := originOf(request.URL)
		isForAccount := target == originOf(r.address) || (target == originOf(first) && r.isEntitled(first))
		if !isForAccount {
			return r.others.RoundTrip(request)
		}
		if r.account.Username != "" {
			request = request.Clone(request.Context())
			request.SetBasicAuth(r.account.Username, r.account.Password)
		}
		return r.own.RoundTrip(request)
	})
}
