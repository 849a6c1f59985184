package prober

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/probesmith/probesmith/internal/support/lazy"
)

const (
	longestBody   = 10 << 10
	mostRedirects = 10
)

var (
	errRedirects = errors.New("stopped after 10 redirects")
	loginPage    = lazy.Regexp(`(?i)log_?[io]n|sign_?-?in|auth|sso`)
)

func (a *attempt) request(ctx context.Context) (*http.Request, error) {
	target, err := url.Parse(*a.Action.Path)
	if err != nil {
		target = &url.URL{Path: *a.Action.Path}
	}
	target.Scheme = strings.ToLower(*a.Action.Scheme)
	target.Host = a.address()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	for _, header := range a.Action.Headers {
		request.Header.Add(header.Name, header.Value)
	}
	for name, value := range map[string]string{"User-Agent": userAgent, "Accept": "*/*"} {
		if request.Header[name] == nil {
			request.Header.Set(name, value)
		}
	}
	if request.Header.Get("Accept") == "" {
		request.Header.Del("Accept")
	}
	request.Host = request.Header.Get("Host")
	return request, nil
}

func (a *attempt) http(ctx context.Context) Result {
	request, err := a.request(ctx)
	if err != nil {
		return Result{Outcome: Errored, Message: a.quoted(err.Error())}
	}
	transport := a.transport()
	defer transport.CloseIdleConnections()
	client := http.Client{Transport: transport, CheckRedirect: followOnSameHost}
	response, err := client.Do(request)
	if err != nil {
		return a.httpError(ctx, errors.Unwrap(err))
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, longestBody))
	if err != nil && len(body) < longestBody {
		return Result{
			Outcome: Errored,
			Message: a.withOutput(fmt.Sprintf("status %d came, but its body broke off", response.StatusCode), err.Error()),
			Hint:    "make the endpoint send a short answer at once",
		}
	}
	return a.judge(response, string(body))
}

// transport is set up as the kubelet's is, but connects only through the target.
func (a *attempt) transport() *http.Transport {
	transport := &http.Transport{
		DialContext:        func(ctx context.Context, _, address string) (net.Conn, error) { return a.dialPort(ctx, address) },
		TLSClientConfig:    &tls.Config{InsecureSkipVerify: true}, //nolint:gosec // the kubelet checks no certificate
		DisableKeepAlives:  true,
		DisableCompression: true,
		ForceAttemptHTTP2:  true,
	}
	if a.Action.Protocol != nil && *a.Action.Protocol == "HTTP2" {
		transport.Protocols = new(http.Protocols)
		transport.Protocols.SetUnencryptedHTTP2(true)
	}
	return transport
}

// followOnSameHost is the kubelet's rule for redirects.
func followOnSameHost(next *http.Request, earlier []*http.Request) error {
	if next.URL.Hostname() != earlier[0].URL.Hostname() {
		return http.ErrUseLastResponse
	}
	if len(earlier) >= mostRedirects {
		return errRedirects
	}
	return nil
}

// httpError explains a request that got no response. net/http and crypto/tls export
// no value for several of these errors, so their words are the only signal.
func (a *attempt) httpError(ctx context.Context, err error) Result {
	result := a.unanswered(ctx, err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	text := err.Error()
	switch {
	case notTLS || errors.Is(err, http.ErrSchemeMismatch):
		result.Message = "the probe speaks TLS, and the port does not"
		result.Hint = "set scheme: HTTP"
	case errors.Is(err, errRedirects):
		result.Hint = "the redirects go round in a loop; probe the path that they should end at"
	case strings.Contains(text, "invalid header field value"):
		result.Hint = "a header's value has a line break or a control character; remove it"
	case strings.Contains(text, "certificate required") || strings.Contains(text, "bad certificate"):
		result.Hint = "the server wants a client certificate, and the kubelet has none; use tcpSocket, or a port without one"
	case strings.Contains(text, "malformed HTTP") || errors.Is(err, io.EOF) || strings.Contains(text, "connection reset"):
		result.Hint = "the port does not answer plain HTTP; if it speaks TLS set scheme: HTTPS, and if gRPC use a grpc probe"
	}
	return result
}

// judge passes a status from 200 to 399, as the kubelet does.
func (a *attempt) judge(response *http.Response, body string) Result {
	status := response.StatusCode
	redirected := response.Request.Response != nil
	result := Result{Message: fmt.Sprintf("status %d", status)}
	if redirected {
		result.Message += ", after a redirect to " + a.quoted(response.Request.URL.EscapedPath())
	}
	switch {
	case status >= 200 && status < 300:
		result.Outcome = Success
		if redirected && loginPage().MatchString(response.Request.URL.Path) {
			result.Hint = "that looks like a login page, which passes whether or not the program is healthy; " +
				"probe a path that needs no login"
		}
	case status >= 300 && status < 400:
		result.Outcome = Warning
		result.Hint = "the probe passes wherever the redirect leads, which is often a login page; probe a path that answers 200 itself"
		if location, err := response.Location(); err == nil {
			result.Message += ", a redirect to " + a.quoted(location.Host+location.EscapedPath()) + ", which is not followed"
		}
	default:
		result.Outcome = Failure
		result.Message = a.withOutput(result.Message, body)
		result.Hint = hintForStatus(status, body)
	}
	return result
}

// hintForStatus returns the likely cause of a status that fails the probe, or "".
func hintForStatus(status int, body string) string {
	switch {
	case status == http.StatusBadRequest && strings.Contains(body, "HTTPS"): // the answer of Go's server, and of nginx
		return "the port speaks TLS; set scheme: HTTPS"
	case status == http.StatusBadRequest || status == http.StatusMisdirectedRequest:
		return "the server may check the Host header, which is the pod's address; set Host in httpHeaders"
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return "the kubelet has no credentials; serve that path without a login"
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return "the server has no GET at that path, or serves it only for another Host; check path and port"
	case status >= http.StatusInternalServerError:
		return "the program says that it is unhealthy; see its logs"
	}
	return ""
}
