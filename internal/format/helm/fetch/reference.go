package fetch

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/opencontainers/go-digest"
)

// Reference names a chart. Repository is an http(s):// chart repository or an oci:// path (the chart is then Repository/Name).
// Version is exact, a semver range as Helm and Flux take it, an OCI tag, or empty for the newest. Digest, for OCI, wins over it.
type Reference struct{ Repository, Name, Version, Digest string }

// location is a Reference that has been checked.
type location struct {
	repository *url.URL
	name       string
	version    string
	digest     digest.Digest
}

func locate(ref Reference) (location, error) {
	address, err := addressOf(ref.Repository)
	if err != nil {
		return location{}, err
	}
	repository, err := parseRepository(address)
	if err != nil {
		return location{}, err
	}
	chart := location{
		repository: repository,
		name:       ref.Name,
		version:    strings.TrimSpace(ref.Version),
		digest:     digest.Digest(ref.Digest),
	}
	switch {
	case chart.name == "":
		return location{}, errors.New("the chart's name is empty; give the name of a chart in the repository")
	case chart.digest == "":
		return chart, nil
	case !chart.isOCI():
		return location{}, errors.New("only a chart in an OCI registry has a digest; give a version")
	case chart.digest.Validate() != nil:
		return location{}, fmt.Errorf("%q is not a digest; write sha256: and 64 hexadecimal digits", ref.Digest)
	}
	return chart, nil
}

// parseRepository gives the usual spellings of one address the same form. Its errors do not quote the address, which may hold a password.
func parseRepository(address string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || (!isHTTP(parsed) && parsed.Scheme != ociScheme) {
		return nil, errors.New("the repository is not a URL that starts with https://, http:// or oci://; " +
			"correct the URL, or give the chart with --chart NAME=PATH")
	}
	parsed.Host = strings.ToLower(parsed.Host)
	parsed.Path = strings.TrimRight(parsed.Path, "/")
	parsed.RawPath = strings.TrimRight(parsed.RawPath, "/")
	return parsed, nil
}

const ociScheme = "oci"

func (l location) isOCI() bool { return l.repository.Scheme == ociScheme }

func isHTTP(address *url.URL) bool { return address.Scheme == "https" || address.Scheme == "http" }

// pin is an exact version or a digest, which means the same archive in every run. It is empty for a range or a tag.
type pin string

func (l location) pin() pin {
	if l.digest != "" {
		return pin(l.digest)
	}
	return versionPin(l.version)
}

func versionPin(version string) pin {
	if !isExact(version) {
		return ""
	}
	return pin(version)
}

// shown leaves out the parts of an address that can hold a credential: the user and the query.
func shown(address *url.URL) string {
	return address.Scheme + "://" + address.Host + address.EscapedPath()
}
