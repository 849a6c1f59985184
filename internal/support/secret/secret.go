// Package secret keeps what may be a credential out of reports. It goes by what
// a value is for, and not by how the value looks. Where in doubt, it masks.
package secret

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/support/lazy"
)

// Mask stands in for a secret.
const Mask = "***"

// IsHarmless reports whether a header's value may be shown. Any header can hold
// a secret, so only the few that are known not to are.
func IsHarmless(header string) bool {
	switch strings.ToLower(header) {
	case "host", "accept", "accept-encoding", "accept-language", "user-agent", "content-type", "connection",
		"cache-control", "x-forwarded-proto", "x-forwarded-host", "x-forwarded-for":
		return true
	}
	return false
}

// IsCredential reports whether a header is meant to hold a credential.
func IsCredential(header string) bool {
	name := strings.ToLower(strings.ReplaceAll(header, "-", ""))
	for _, word := range []string{"authorization", "cookie", "apikey", "token", "secret", "password"} {
		if strings.Contains(name, word) {
			return true
		}
	}
	return false
}

// HeaderValue returns a value as a report may show it.
func HeaderValue(header, value string) string {
	if value == "" || IsHarmless(header) {
		return value
	}
	return Mask
}

// secretName matches the end of a name whose value is meant to be secret, such as a variable's, a flag's or a key's.
const secretName = `(?:(?:password|passwd|secret|token|credential|cookie|apikey|authorization)[\w.-]*` +
	`|pass|passphrase|pwd?|key|auth|sig|signature|bearer|jwt)`

var endsInSecretName = lazy.Regexp(`(?i)` + secretName + `$`)

// isSecretName reports whether a variable or a flag is meant to hold a secret.
func isSecretName(name string) bool {
	return hasSecretWord(name) && endsInSecretName().MatchString(name)
}

// isHarmlessName reports whether a variable, or a key of a connection string, is known to hold no secret.
func isHarmlessName(name string) bool {
	name = strings.ToLower(name)
	if isSecretName(name) {
		return false
	}
	for _, ending := range [...]string{
		"host", "hostname", "port", "dbname", "database", "timeout", "sslmode", "path", "home", "lang", "lc_all", "dir", "file",
		"script_name", "script_filename", "request_method",
	} {
		if strings.HasSuffix(name, ending) {
			return true
		}
	}
	return false
}

// span is the bytes of a text from start up to end.
type span struct{ start, end int }

// masked returns a part of a text with a Mask in the place of each run of secrets. secrets are sorted.
func masked(text string, part span, secrets []span) string {
	var out strings.Builder
	at := part.start
	masking := false
	for _, s := range secrets {
		if s.start >= part.end {
			break
		}
		if s.end <= at {
			continue
		}
		if s.start > at || !masking {
			out.WriteString(text[at:max(s.start, at)])
			out.WriteString(Mask)
		}
		at = min(s.end, part.end)
		masking = true
	}
	if !masking {
		return text[part.start:part.end]
	}
	out.WriteString(text[at:part.end])
	return out.String()
}

func sorted(secrets []span) []span {
	secrets = slices.DeleteFunc(secrets, func(s span) bool { return s.start >= s.end })
	slices.SortFunc(secrets, func(a, b span) int { return a.start - b.start })
	return secrets
}
