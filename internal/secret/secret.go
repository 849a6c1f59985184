// Package secret keeps what may be a credential out of reports.
package secret

import (
	"strings"

	"github.com/probesmith/probesmith/internal/lazy"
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

// IsCredential reports whether a header is meant to hold one.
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

var inText = lazy.Regexp(`(?i)((?:(?:-H|--header)[ =]*\\?["']?[\w-]+|authorization|cookie|[\w-]*(?:api-?key|token|secret|password)[\w-]*):\s*)[^"'\s][^"']*|(://[^/:@\s]+:)[^/@\s]+(@)`)

// InText masks the credentials in a command or a line: a header as curl takes it, and a URL's password.
func InText(text string) string {
	if !strings.Contains(text, ":") {
		return text
	}
	lower := strings.ToLower(text)
	if !IsCredential(lower) && !strings.Contains(text, "-H") && !strings.Contains(lower, "--header") && !strings.Contains(text, "@") {
		return text
	}
	return inText().ReplaceAllString(text, "${1}${2}"+Mask+"${3}")
}

// InCommand returns a command's arguments as a report may show them.
func InCommand(command []string) []string {
	masked := make([]string, len(command))
	for i, argument := range command {
		masked[i] = InText(argument)
		if name, value, ok := strings.Cut(argument, ":"); ok && i > 0 && IsHeaderFlag(command[i-1]) {
			masked[i] = name + ": " + HeaderValue(name, strings.TrimSpace(value))
		}
	}
	return masked
}

// IsHeaderFlag reports whether the argument after this one is a header, as for curl and wget.
func IsHeaderFlag(argument string) bool { return argument == "-H" || argument == "--header" }
