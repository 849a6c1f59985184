package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/probesmith/probesmith/internal/support/version"
)

func newTransport() *http.Transport {
	dialer := &net.Dialer{Timeout: 15 * time.Second}
	return &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           dialer.DialContext,
		ForceAttemptHTTP2:     true,
		TLSHandshakeTimeout:   15 * time.Second,
		ResponseHeaderTimeout: time.Minute,
		IdleConnTimeout:       30 * time.Second,
	}
}

func userAgent() string { return "probesmith/" + version.String() }

// origin is the scheme, host and port of an address. A credential belongs to one origin.
type origin struct{ scheme, host, port string }

func originOf(address *url.URL) origin {
	usualPort := "443"
	if address.Scheme == "http" {
		usualPort = "80"
	}
	return origin{
		scheme: address.Scheme,
		host:   strings.ToLower(address.Hostname()),
		port:   cmp.Or(address.Port(), usualPort),
	}
}

func isDowngrade(from, to *url.URL) bool { return from.Scheme == "https" && to.Scheme != "https" }

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// checkRedirect is stricter than net/http, which passes credentials on to a subdomain, to another port and to plain HTTP.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	const maxRedirects = 10
	if len(earlier) >= maxRedirects {
		return errors.New("the server redirects without end")
	}
	if isDowngrade(earlier[len(earlier)-1].URL, next.URL) {
		return errors.New("the server redirects from HTTPS to plain HTTP")
	}
	// The Referer would repeat a token in the query.
	next.Header.Del("Referer")
	if originOf(next.URL) == originOf(earlier[0].URL) {
		return nil
	}
	// Only a login has a body.
	if next.Method == http.MethodPost {
		return errors.New("the server redirects a login to another host")
	}
	next.Header.Del("Authorization")
	return nil
}

// readAtMost reads a body to its end. what names the body in an error.
func readAtMost(body io.Reader, limit int64, what string) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(body, limit+1))
	if err != nil {
		return nil, fmt.Errorf("the download of %s broke off: %w; try again", what, err)
	}
	if int64(len(content)) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB; give the chart with --chart NAME=PATH", what, limit>>20)
	}
	return content, nil
}

// roundTripper makes a transport of a function.
type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
