package lint

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/syntax/shell"
	"github.com/probesmith/probesmith/probe/engine"
)

type protocol uint8

const (
	// overItsOwn is a client's own protocol, such as that of a database.
	overItsOwn protocol = iota
	overTCP
	overHTTP
	overGRPC
)

// request is a connection that a probe makes, by its handler or by a program that it runs.
type request struct {
	// call is nil if the kubelet makes it.
	call     *call
	protocol protocol
	// host is empty for the pod itself. It and path may hold [shell.Unknown].
	host, path string
	// port is 0 if it is not known, and isDefaultPort says that a client has chosen it.
	port          int32
	isDefaultPort bool
	// isTLS means nothing unless knowsTLS is set.
	isTLS, knowsTLS bool
}

// eachRequest runs a rule on the connections of each handler whose outcome counts.
func eachRequest(rule func(*check, *request)) func(*check) {
	return func(c *check) {
		if c.handler.Type != engine.HandlerExec {
			r := c.handlersRequest()
			rule(c, &r)
			return
		}
		calls := c.script().calls
		for i := range calls {
			if r, connects := c.requestOf(&calls[i]); connects && calls[i].Use != shell.Ignored {
				rule(c, &r)
			}
		}
	}
}

func (c *check) handlersRequest() request {
	r := request{protocol: overTCP, host: ptr.Deref(c.handler.Host, "")}
	r.port, _ = c.port(c.handler)
	if c.probe.Written.Unknown(engine.FieldHost) {
		r.host = shell.Unknown
	}
	switch c.handler.Type {
	case engine.HandlerHTTPGet:
		r.protocol = overHTTP
		r.path = "/" + strings.TrimPrefix(ptr.Deref(c.handler.Path, ""), "/")
		if c.probe.Unknown(engine.FieldPath) {
			r.path = shell.Unknown
		}
		r.isTLS = strings.EqualFold(ptr.Deref(c.handler.Scheme, ""), "HTTPS")
		r.knowsTLS = !c.probe.Unknown(engine.FieldScheme)
	case engine.HandlerGRPC:
		r.protocol = overGRPC
		r.isTLS = ptr.Deref(c.handler.Mode, "") == "TLS"
		r.knowsTLS = !c.probe.Unknown(engine.FieldMode)
	}
	return r
}

// requestOf is false for a call that is not known to connect, or whose target cannot be told.
func (c *check) requestOf(started *call) (request, bool) {
	known := started.client
	if known == nil || started.has(known.detourFlags) {
		return request{}, false
	}
	r := request{call: started, protocol: known.protocol}
	host, _ := started.flag(known.hostFlags)
	port, _ := started.flag(known.portFlags)
	target, _ := started.flag(known.addressFlags)
	switch {
	case known.operands == address && target == "":
		target = addressAmong(started.operands, known.protocol)
	case known.operands == hostThenPort && len(started.operands) == 2 && !started.hasUnknownWord:
		host, port = started.operands[0], started.operands[1]
	}
	if target != "" {
		parts := splitAddress(target)
		host, port = parts.host, cmp.Or(parts.port, port)
		r.path = parts.path
		r.isTLS = parts.scheme == "https"
		r.knowsTLS = shell.IsKnown(parts.scheme) && (parts.scheme != "" || shell.IsKnown(host))
	}
	if value, hasFlag := started.flag(known.tlsFlags); known.protocol == overGRPC {
		r.isTLS = hasFlag && value != "false"
		r.knowsTLS = !started.hasUnknownWord
	}
	r.host = host
	r.port = portNumber(port)
	if known.prefersSocket && (host == "" || host == "localhost") {
		r.port = 0
	} else if port == "" && shell.IsKnown(host) && !c.mayBeToldElsewhere(started) {
		r.port = defaultPort(known, &r)
		r.isDefaultPort = true
	}
	return r, known.protocol == overItsOwn || target != "" || host != ""
}

func defaultPort(known *client, r *request) int32 {
	switch {
	case known.protocol != overHTTP:
		return known.defaultPort
	case r.isTLS:
		return 443
	}
	return 80
}

// mayBeToldElsewhere reports whether a variable or a connection string may say where a call connects.
func (c *check) mayBeToldElsewhere(started *call) bool {
	if started.hasUnknownWord || slices.ContainsFunc(started.Args, func(w shell.Word) bool { return namesPort(w.Text) }) {
		return true
	}
	for name := range strings.FieldsSeq(started.client.variables) {
		variables := c.server().variables
		if _, isSet := variables.Find(name); isSet || started.Sets(name) || slices.Contains(variables, model.Unseen) {
			return true
		}
	}
	return false
}

func namesPort(argument string) bool {
	return strings.Contains(argument, "port=") || strings.HasPrefix(argument, "postgres") && strings.Contains(argument, "://")
}

// addressAmong returns the operand that is a URL, or "". Only an HTTP client takes one without its scheme.
func addressAmong(operands []string, p protocol) string {
	if i := slices.IndexFunc(operands, func(operand string) bool { return strings.Contains(operand, "://") }); i >= 0 {
		return operands[i]
	}
	if len(operands) == 1 && (p == overHTTP || strings.Contains(operands[0], ":")) {
		return operands[0]
	}
	return ""
}

type addressParts struct{ scheme, host, port, path string }

// splitAddress takes a URL, a host with a port, or a host. It leaves out any user and password.
func splitAddress(text string) (parts addressParts) {
	if scheme, rest, hasScheme := strings.Cut(text, "://"); hasScheme {
		parts.scheme, text = strings.ToLower(scheme), rest
	}
	login := text[:strings.LastIndexByte(text, '@')+1]
	if parts.scheme == "unix" || strings.ContainsAny(login, "/?") { // it is then not plain where the host starts
		return addressParts{host: shell.Unknown, path: shell.Unknown}
	}
	text = text[len(login):]
	authority, path, _ := strings.Cut(text, "/")
	parts.path = "/" + path
	parts.host = authority
	if colon := strings.LastIndexByte(authority, ':'); colon > strings.LastIndexByte(authority, ']') {
		parts.host, parts.port = authority[:colon], authority[colon+1:]
	}
	return parts
}

// portNumber returns 0 for anything but a port's number.
func portNumber(text string) int32 {
	if text == "" || text[0] < '0' || text[0] > '9' {
		return 0
	}
	number, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return int32(number)
}

func isLoopback(host string) bool {
	return host == "localhost" || host == "[::1]" || host == "::1" || strings.HasPrefix(host, "127.")
}

// isLocal reports whether a host is sure to be the pod's own.
func isLocal(host string) bool {
	if host == "" || isLoopback(host) || strings.HasPrefix(host, "localhost.") || host == "0" {
		return true
	}
	ip, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil && ip.IsUnspecified()
}

// isRemote reports whether a host is sure to be a name or an address, and not a local one.
func isRemote(host string) bool {
	isOdd := func(r rune) bool {
		isAlphanumeric := (r >= 'a' && r <= 'z') || (r >= 'A' && r <= 'Z') || (r >= '0' && r <= '9')
		return !isAlphanumeric && r != '.' && r != '-'
	}
	return !isLocal(host) && !strings.ContainsFunc(host, isOdd)
}

// reportRequest adds a finding at a field of the handler, or at the command that makes the request.
func (c *check) reportRequest(r *request, f engine.Field, format string, args ...any) *draft {
	if r.call == nil {
		return c.report(c.at(f), format, args...)
	}
	return c.reportCommand(format, args...)
}

// shownPath returns the path as a message may show it. One that comes from a variable or a file may hold any secret,
// so only its last segment is shown.
func (c *check) shownPath(r *request) string {
	path, query, hasQuery := strings.Cut(r.path, "?")
	isWritten := func(argument string) bool { return strings.Contains(argument, path) }
	if r.call != nil && !slices.ContainsFunc(c.handler.Command, isWritten) {
		path = "…/" + strings.ReplaceAll(lastSegment(path), shell.Unknown, "…")
	}
	switch {
	case !hasQuery:
		return secret.InText(path)
	case asksForAll(query):
		return secret.InText(path) + "?" + query
	}
	return secret.InText(path) + "?…"
}

func lastSegment(path string) string {
	path = strings.TrimRight(path, "/")
	return path[strings.LastIndexByte(path, '/')+1:]
}

// subject names what makes the request.
func (r *request) subject() string {
	if r.call == nil {
		return "the probe"
	}
	return r.call.Program + r.call.where()
}
