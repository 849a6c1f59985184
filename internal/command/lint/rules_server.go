package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/shell"
	"github.com/probesmith/probesmith/probe/engine"
)

// serverRules are about probes that the program's own settings contradict.
var serverRules = []*Rule{
	{
		Rule: model.Rule{
			Name:     "loopback-bind",
			Severity: engine.SeverityWarning,
			Summary:  "The probed port seems to listen on loopback only",
			Reason: "The kubelet connects to the pod's address, so the connection is refused, although a port-forward or a curl " +
				"inside the container works. The rule reads only flags and variables, not configuration files. " +
				"A client's address, such as REDIS_ADDR, is not reported.",
			Hint: "listen on all addresses, or use an exec probe",
		},
		Bad: `args: [--listen-address=127.0.0.1:8080]
readinessProbe:
  tcpSocket: {port: 8080}`,
		Good: `args: [--listen-address=:8080, --debug-address=127.0.0.1:6060]
readinessProbe:
  tcpSocket: {port: 8080}`,
		spansProbes: true,
		eachHandler: eachRequest(loopbackBind),
	},
	{
		Rule: model.Rule{
			Name:     "port-mismatch",
			Severity: engine.SeverityWarning,
			Summary:  "A probe uses a different port from the one that the server is configured with",
			Reason: "A flag or a variable changes the server's port, but the probe, or a client such as redis-cli, still uses the " +
				"old port. A port that some other setting names, or that another container declares, is not reported.",
			Hint: "probe the port that the server listens on",
		},
		Bad: `args: [--health-probe-bind-address=:9440]
readinessProbe:
  httpGet: {path: /readyz, port: 8081}`,
		Good: `args: [--health-probe-bind-address=:9440]
readinessProbe:
  httpGet: {path: /readyz, port: 9440}`,
		spansProbes: true,
		covers:      []string{"port-number-undeclared"},
		eachHandler: eachRequest(portMismatch),
	},
	{
		Rule: model.Rule{
			Name:     "scheme-mismatch",
			Severity: engine.SeverityWarning,
			Summary:  "A probe and its server disagree about TLS",
			Reason: "The scheme is HTTP unless it is given, whatever the port. " +
				"The rule reads the flags and variables that switch the server's TLS on or off. " +
				"If there are none, it expects TLS on ports 443 and 8443, and on a port named https.",
			Hint: "set scheme: HTTPS; the kubelet does not verify the certificate",
		},
		Bad: `readinessProbe:
  httpGet: {port: 8443}`,
		Good: `readinessProbe:
  httpGet: {port: 8443, scheme: HTTPS}`,
		spansProbes: true,
		eachHandler: eachRequest(schemeMismatch),
	},
	{
		Rule: model.Rule{
			Name:     "path-mismatch",
			Severity: engine.SeverityWarning,
			Summary:  "A probe's path lacks the prefix that the server is configured with",
			Reason: "A context path, a route prefix or Spring's management base path moves the health endpoint too, " +
				"so the probe gets 404. A server with a management port of its own is not reported.",
			Hint: "put the prefix before the path",
		},
		Bad: `env: [{name: SERVER_SERVLET_CONTEXT_PATH, value: /shop}]
readinessProbe:
  httpGet: {path: /actuator/health, port: 8080}`,
		Good: `env: [{name: SERVER_SERVLET_CONTEXT_PATH, value: /shop}]
readinessProbe:
  httpGet: {path: /shop/actuator/health, port: 8080}`,
		spansProbes: true,
		covers:      []string{"liveness-deep-path", "liveness-equals-readiness"},
		eachHandler: eachRequest(pathMismatch),
	},
}

// reachesOwnServer reports whether a request is sure to be made, and to go to a known port that no other container declares.
func (c *check) reachesOwnServer(r *request) bool {
	if r.port == 0 || !isLocal(r.host) || c.container.Part != nil || (r.call != nil && r.call.IsConditional) {
		return false
	}
	return len(c.pod.Containers) == 1 || c.declares(r.port) || c.declaring(intstr.FromInt32(r.port)) == nil
}

func (c *check) declares(port int32) bool {
	return slices.ContainsFunc(c.container.Ports, func(p corev1.ContainerPort) bool { return p.ContainerPort == port })
}

// The keys of the settings that give a server its port.
const (
	managementPortKeys = "managementserverport managementport quarkusmanagementport"
	// solePortKeys are those of programs that answer a probe on no other port.
	solePortKeys = "healthprobebindaddress healthprobeaddr healthaddr healthport healthzport healthcheckport " +
		"weblistenaddress aspnetcoreurls aspnetcorehttpports gfserverhttpport"
	usualPortKeys = "port httpport serverport listenport listenaddr listenaddress listen httpaddr httplistenport quarkushttpport"
)

func portMismatch(c *check, r *request) {
	if !c.reachesOwnServer(r) {
		return
	}
	given := c.portSetting(r)
	if given == nil || given.port() == 0 || given.port() == r.port || c.server().mentions(r.port) {
		return
	}
	port := given.port()
	uses := "uses port"
	if r.isDefaultPort {
		uses = "uses its default port"
	}
	f := c.reportRequest(r, engine.FieldPort, "%s %s %d, but %s sets the server's port to %d", r.subject(), uses, r.port, given.name, port)
	switch {
	case r.call == nil:
		f.offerField(c.at(engine.FieldPort), port)
	case r.isDefaultPort && r.call.client.portOption != "":
		after := r.call.Name
		if r.call.client.takesOptionLast {
			after = r.call.lastWord()
		}
		f.offerCommand(after.InsertAfter(c.handler.Command, strings.Fields(fmt.Sprintf(r.call.client.portOption, port))...))
	}
}

// portSetting returns the setting that decides on which port a request is answered, or nil.
func (c *check) portSetting(r *request) *setting {
	s := c.server()
	switch {
	case len(s.settings) == 0:
		return nil
	case r.protocol == overItsOwn:
		return s.find(r.call.client.serverPorts)
	case strings.Contains(r.path, "/actuator/"):
		return cmp.Or(s.find(managementPortKeys), s.find("serverport"))
	}
	if sole := s.find(solePortKeys); sole != nil && r.protocol == overHTTP && (!c.declares(r.port) || len(c.container.Ports) == 1) {
		return sole
	}
	if secure := s.find("secureport"); secure != nil && r.isTLS && !c.declares(r.port) {
		return secure
	}
	// A program may have a second port by default, or take these as the address of something else.
	// So they count only where the probe's port is the one port that is declared.
	usual := s.find(usualPortKeys)
	if host := s.find("host"); usual == nil || (host != nil && !isLocal(host.value)) {
		return nil
	}
	if len(c.container.Ports) == 1 && c.declares(r.port) {
		return usual
	}
	return nil
}

func schemeMismatch(c *check, r *request) {
	if !r.knowsTLS || (r.protocol != overHTTP && r.protocol != overGRPC) {
		return
	}
	var by *setting
	var servesTLS bool
	if c.reachesOwnServer(r) {
		by, servesTLS = c.server().tlsOn(r)
	}
	field := engine.FieldPort
	if c.handler.Scheme != nil {
		field = engine.FieldScheme
	}
	var f *draft
	switch {
	case by != nil && servesTLS && !r.isTLS:
		f = c.reportRequest(r, field, "%s speaks plain text to port %d, where %s has switched TLS on", r.subject(), r.port, by.name)
	case by != nil && !servesTLS && r.isTLS:
		f = c.reportRequest(r, field, "%s speaks TLS to port %d, where %s has switched TLS off", r.subject(), r.port, by.name)
	case by == nil && r.call == nil && r.protocol == overHTTP && !r.isTLS && looksLikeHTTPS(c.port(c.handler)):
		f = c.report(c.at(field), "the probe sends plain HTTP to port %s, which looks like HTTPS", c.handler.Port)
	default:
		return
	}
	c.offerOtherScheme(f, r)
}

func (c *check) offerOtherScheme(f *draft, r *request) {
	switch {
	case r.isTLS:
		f.Hint = "probe without TLS"
		if c.handler.Type == engine.HandlerHTTPGet {
			f.offerField("httpGet.scheme", "HTTP")
		}
	case c.handler.Type == engine.HandlerHTTPGet:
		f.offerField("httpGet.scheme", "HTTPS")
	case c.handler.Type == engine.HandlerGRPC:
		f.Hint = "a grpc probe speaks TLS only with the alpha field mode; run grpc_health_probe -tls, or use a TCP probe"
		c.offerTCP(f, r.port)
	case r.protocol == overGRPC:
		f.Hint = "add -tls, and -tls-no-verify unless the certificate names this address"
		f.offerCommand(r.call.Name.InsertAfter(c.handler.Command, "-tls", "-tls-no-verify"))
	default:
		f.Hint = "use an https:// URL"
	}
}

func looksLikeHTTPS(number int32, name string) bool {
	if name == "https" || strings.HasPrefix(name, "https-") || strings.HasSuffix(name, "-https") {
		return true
	}
	return (number == 443 || number == 8443) && name != "http"
}

// tlsOn returns the setting that decides whether the port of a request serves TLS, or nil.
func (s *server) tlsOn(r *request) (by *setting, isOn bool) {
	for i := range s.settings {
		candidate := &s.settings[i]
		if candidate.isInScript {
			continue
		}
		if on, decides := candidate.tlsOfPort(r.port); decides {
			return candidate, on
		}
		on, decides := s.tlsSwitch(candidate, r)
		// A switch counts for more than a certificate that is merely there.
		if isSwitch := !strings.Contains(candidate.value, "."); decides && (by == nil || isSwitch) {
			by, isOn = candidate, on
		}
	}
	return by, isOn
}

// tlsOfPort reads a setting that names the port, such as --secure-port=8080 or --listen-urls=https://0.0.0.0:8080.
func (s *setting) tlsOfPort(port int32) (isOn, decides bool) {
	if s.key == "secureport" || s.key == "httpsport" || s.key == "tlsport" {
		return true, s.port() == port
	}
	if !strings.Contains(s.value, "://") || !s.binds() {
		return false, false
	}
	for _, listener := range s.addresses() {
		if portNumber(listener.port) == port && (listener.scheme == "http" || listener.scheme == "https") {
			return listener.scheme == "https", true
		}
	}
	return false, false
}

// protocolKeys are those of settings whose value names the protocol that a server speaks.
const protocolKeys = "gfserverprotocol mmservicesettingsconnectionsecurity"

const tlsWords = "tls ssl https enable enabled use cert certificate file path key store server serving web"

// tlsSwitch reads a setting such as SERVER_SSL_ENABLED or --tls-cert-file. A name with any other word in it, as
// REDIS_TLS has, is taken to be for a connection that the program makes.
func (s *server) tlsSwitch(candidate *setting, r *request) (isOn, decides bool) {
	has := func(word string) bool { return strings.Contains(candidate.key, word) }
	if listHas(protocolKeys, candidate.key) {
		return listHas("https h2 tls", strings.ToLower(candidate.value)), candidate.isKnown && s.isMainPort(r.port)
	}
	if !has("tls") && !has("ssl") && !has("https") {
		return false, false
	}
	ownProtocol := "http"
	if r.protocol == overGRPC {
		ownProtocol = "grpc"
	}
	if !candidate.isKnown || !candidate.hasOnly(tlsWords+" "+ownProtocol, s.ownWord()) {
		return false, false
	}
	isServers := has("serv") || has("web") || !isExporter(s.container)
	isForThisPort := has("grpc") || !s.hasOtherPort(r.port)
	switch value := strings.ToLower(candidate.value); {
	case !isServers || !isForThisPort:
		return false, false
	case has("cert") || has("keystore"):
		return true, strings.Contains(value, ".")
	default:
		return listHas("true 1 yes on", value), listHas("true 1 yes on false 0 no off", value)
	}
}

const (
	contextPathKeys = "serverservletcontextpath servercontextpath contextpath springwebfluxbasepath micronautservercontextpath " +
		"quarkushttprootpath"
	// A server with one of these leads "/" to its prefix.
	routePrefixKeys = "webrouteprefix routeprefix serverpathprefix"
	actuatorKey     = "managementendpointswebbasepath"
)

func pathMismatch(c *check, r *request) {
	if r.protocol != overHTTP || !shell.IsKnown(r.path) || strings.Contains(r.path, "$") || !c.reachesOwnServer(r) {
		return
	}
	by, wanted := c.server().pathFor(r)
	if by == nil || wanted == r.path {
		return
	}
	f := c.reportRequest(r, engine.FieldPath, "%s requests %s, but %s has moved that endpoint", r.subject(), c.shownPath(r), by.name)
	if r.call == nil {
		f.Message += " to " + c.shownPath(&request{path: wanted})
		f.offerPath(wanted)
	}
}

// pathFor returns where the settings put what a request asks for, and the setting that moves it. That is nil if none does.
func (s *server) pathFor(r *request) (by *setting, wanted string) {
	wanted = r.path
	if base := s.find(actuatorKey); base != nil && base.isKnown && strings.HasPrefix(base.value, "/") && !isUnder(wanted, base.value) {
		if rest, isActuator := strings.CutPrefix(wanted, "/actuator/"); isActuator {
			by, wanted = base, strings.TrimRight(base.value, "/")+"/"+rest
		}
	}
	if s.find(managementPortKeys) != nil || !s.isMainPort(r.port) {
		return by, wanted
	}
	moved, prefix := s.prefix(r.path)
	if moved == nil || !strings.HasPrefix(prefix, "/") || isUnder(wanted, prefix) {
		return by, wanted
	}
	if moved.key == "quarkushttprootpath" && strings.HasPrefix(wanted, "/q/") && s.hasVariable(isQuarkusOwnRoot) {
		return by, wanted
	}
	return moved, strings.TrimRight(prefix, "/") + wanted
}

func isQuarkusOwnRoot(name string) bool { return name == "QUARKUS_HTTP_NON_APPLICATION_ROOT_PATH" }

// isMainPort goes by the order of the declared ports, since a later one is often for management.
func (s *server) isMainPort(port int32) bool {
	return len(s.container.Ports) == 0 || s.container.Ports[0].ContainerPort == port
}

// prefix returns the setting that puts the whole server under a path, or nil. That path is empty if it is not known.
func (s *server) prefix(asked string) (*setting, string) {
	moved := s.find(contextPathKeys)
	if moved == nil && asked != "/" {
		moved = cmp.Or(s.find(routePrefixKeys), s.find("webexternalurl"))
	}
	switch {
	case moved == nil || !moved.isKnown:
		return moved, ""
	case moved.key == "webexternalurl": // Prometheus and its kin take their route prefix from it
		return moved, splitAddress(moved.value).path
	}
	return moved, moved.value
}

func isUnder(path, prefix string) bool {
	path, _, _ = strings.Cut(path, "?")
	return strings.HasPrefix(path+"/", strings.TrimRight(prefix, "/")+"/")
}
