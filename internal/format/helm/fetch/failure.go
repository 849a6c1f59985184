package fetch

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
)

// connectionFailure explains a request that got no answer. It drops the URL, whose query may hold a token.
// howToTrust is the next step for a certificate that is not trusted.
func connectionFailure(failure *url.Error, howToTrust string) error {
	if _, isUntrusted := errors.AsType[*tls.CertificateVerificationError](failure); isUntrusted {
		return fmt.Errorf("%w; %s", failure.Err, howToTrust)
	}
	return fmt.Errorf("%w; check the address and the network, or give the chart with --chart NAME=PATH", failure.Err)
}

// statusFailure explains an answer other than 200. It quotes none of the server's own words, which may repeat a credential.
func statusFailure(status int, what, howToLogIn string) error {
	nextStep := "try again later"
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		nextStep = howToLogIn
	case http.StatusNotFound:
		nextStep = "check the repository's address, and the chart's name and version"
	}
	return fmt.Errorf("the server answers %d %s for %s; %s", status, http.StatusText(status), what, nextStep)
}
