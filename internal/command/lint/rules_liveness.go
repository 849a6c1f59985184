package lint

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/probesmith/probesmith/internal/cluster/mesh"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// livenessRules are about liveness probes that kill a container for something which a restart does not mend.
var livenessRules = []*Rule{
	{
		Rule: model.Rule{
			Name:     "liveness-dependency",
			Severity: engine.SeverityWarning,
			Summary:  "Liveness depends on another host, or on a quorum",
			Reason: "When that host or quorum is down, every replica is restarted at once. " +
				"The restarts may keep a quorum from forming again. lint also reads scripts that are mounted from a ConfigMap.",
			Hint: "let liveness check only this container, and leave the rest to readiness",
		},
		Bad: `ports: [{containerPort: 6379}]
livenessProbe:
  exec: {command: [redis-cli, -h, redis-master, ping]}
  timeoutSeconds: 5`,
		Good: `ports: [{containerPort: 6379}]
livenessProbe:
  exec: {command: [redis-cli, -h, localhost, ping]}
  timeoutSeconds: 5`,
		spansProbes: true,
		covers:      []string{"liveness-equals-readiness", "liveness-deep-path", "host-forbidden", "exec-weak-check"},
		eachHandler: onLiveness(eachRequest(livenessDependency)),
	},
	{
		Rule: model.Rule{
			Name:     "liveness-deep-path",
			Severity: engine.SeverityWarning,
			Summary:  "Liveness uses a readiness endpoint, or an endpoint that combines all health checks",
			Reason: "Such an endpoint usually checks dependencies, so when the database is down, every replica is restarted. " +
				"The rule knows paths that end in ready, full or deep, a query such as full=true, the aggregates of Spring and Quarkus " +
				"under any base path, and the cluster checks of etcd, Elasticsearch, MinIO, RabbitMQ and Vault.",
			Hint: "use the liveness endpoint, such as /livez or /actuator/health/liveness",
		},
		Bad: `livenessProbe:
  httpGet: {path: /readyz, port: 8080}
  timeoutSeconds: 5`,
		Good: `livenessProbe:
  httpGet: {path: /livez, port: 8080}
  timeoutSeconds: 5`,
		spansProbes: true,
		covers:      []string{"liveness-equals-readiness"},
		eachHandler: onLiveness(eachRequest(livenessDeepPath)),
	},
	{
		Rule: model.Rule{
			Name:     "liveness-equals-readiness",
			Severity: engine.SeverityInfo,
			Summary:  "Liveness makes the same check as readiness, and gives up no later",
			Reason: "A container that is overloaded, or waits for a dependency, is then killed as soon as it is taken out of service. " +
				"It is a warning if both probes use a general health endpoint, and the container's variables name a database. " +
				"Checks that are plainly shallow, such as TCP, /, /ping, /livez and pgrep, are not reported.",
			Hint: "give liveness a shallower check, or a higher failureThreshold",
		},
		Bad: `livenessProbe:
  httpGet: {path: /health, port: 8080}
  timeoutSeconds: 5
readinessProbe:
  httpGet: {path: /health, port: 8080}`,
		Good: `livenessProbe:
  httpGet: {path: /health, port: 8080}
  timeoutSeconds: 5
  failureThreshold: 9
readinessProbe:
  httpGet: {path: /health, port: 8080}`,
		eachProbe: scheduled(engine.Liveness, livenessEqualsReadiness),
	},
}

func onLiveness(rule func(*check)) func(*check) {
	return func(c *check) {
		if c.probe.Kind == engine.Liveness {
			rule(c)
		}
	}
}

func livenessDependency(c *check, r *request) {
	// With hostNetwork, an address may well be the node's own.
	mayBeItself := (c.pod.IsPod() && r.host == c.pod.Name) || (c.container.HostNetwork && !strings.ContainsFunc(r.host, unicode.IsLetter))
	var f *draft
	switch outward := r.outwardCheck(); {
	case isRemote(r.host) && !mayBeItself:
		f = c.reportRequest(r, engine.FieldHost, "liveness fails when %s is down, because %s connects to that host", r.host, r.subject())
	case outward != nil:
		f = c.reportCommand("liveness runs %s %s%s, which fails without %s", r.call.Program, outward.words, r.call.where(), outward.needs)
	default:
		return
	}
	if r.call == nil && c.declares(r.port) {
		f.offerNoHost()
	} else if r.call != nil {
		c.offerTCP(f, c.ownPort(r.call))
	}
}

func (r *request) outwardCheck() *outwardCheck {
	if r.call == nil {
		return nil
	}
	for i, outward := range r.call.client.outward {
		if r.call.startsWith(outward.words) && !r.call.has(outward.unless) {
			return &r.call.client.outward[i]
		}
	}
	return nil
}

// ownPort returns the port on which the container serves a client, or 0 if that is not known.
func (c *check) ownPort(started *call) int32 {
	if given := c.server().find(started.client.serverPorts); given != nil {
		return given.port()
	}
	switch usual := started.client.defaultPort; {
	case usual != 0 && c.declares(usual):
		return usual
	case len(c.container.Ports) == 1:
		return c.container.Ports[0].ContainerPort
	}
	return 0
}

// takesTCP reports whether a TCP probe of a port would tell anything.
func (c *check) takesTCP(port int32) bool {
	return port != 0 && mesh.Intercepts(c.pod, c.container, port) == nil
}

// deepEndpoint is a well-known endpoint that checks more than its own process.
type deepEndpoint struct {
	// ending is how its path ends, and appliesTo, if set, tells the program that is meant.
	ending    string
	appliesTo func(*server) bool
	// checks says what the endpoint does. It follows "which" in the message.
	checks string
	// shallow replaces ending to give the program's liveness endpoint. A query that contains localWhen also makes the check local.
	shallow, localWhen string
}

const sumsUp = "combines all health checks, including those of dependencies"

var deepEndpoints = []deepEndpoint{
	{ending: "/actuator/health", checks: sumsUp, shallow: "/actuator/health/liveness"},
	{ending: "/management/health", checks: sumsUp, shallow: "/management/health/liveness"},
	{ending: "/health", appliesTo: (*server).isSpring, checks: sumsUp, shallow: "/health/liveness"},
	{ending: "/health/readiness", checks: "is meant for readiness", shallow: "/health/liveness"},
	{ending: "/q/health", checks: sumsUp, shallow: "/q/health/live"},
	{ending: "/q/health/ready", checks: "is meant for readiness", shallow: "/q/health/live"},
	{ending: "/-/ready", checks: "is meant for readiness", shallow: "/-/healthy"},
	{
		ending:    "/health",
		appliesTo: (*server).isEtcd,
		checks:    needsQuorum,
		shallow:   "/health?serializable=true",
		localWhen: "serializable=true",
	},
	{ending: "/_cluster/health", checks: "fails without a master", shallow: "/_cluster/health?local=true", localWhen: "local=true"},
	{ending: "/minio/health/cluster", checks: needsQuorum, shallow: "/minio/health/live"},
	{ending: "/api/health/checks/alarms", checks: "fails on an alarm anywhere in the cluster"},
	{
		ending:    "/v1/sys/health",
		checks:    "fails on a standby and while Vault is sealed",
		shallow:   "/v1/sys/health?standbyok=true&sealedcode=204&uninitcode=204",
		localWhen: "standby",
	},
}

const needsQuorum = "fails without " + aQuorum

// isSpring reports whether the settings show Spring Boot with its health endpoint under a base path of its own.
func (s *server) isSpring() bool { return s.find(actuatorKey) != nil }

func (s *server) isEtcd() bool { return s.ownWord() == "etcd" }

func livenessDeepPath(c *check, r *request) {
	if r.protocol != overHTTP {
		return
	}
	checks, shallow := c.depthOf(r.path)
	if checks == "" {
		return
	}
	f := c.reportRequest(r, engine.FieldPath, "liveness requests %s, which %s", c.shownPath(r), checks)
	if r.call != nil {
		return
	}
	if shallow != "" {
		f.offerPath(shallow)
	}
	if c.takesTCP(r.port) {
		f.offerField("tcpSocket", "{}")
	}
}

// depthOf says what more than the process a path checks, or returns "". shallow is the path to ask in its place, if that is known.
func (c *check) depthOf(target string) (checks, shallow string) {
	written, query, _ := strings.Cut(target, "?")
	written = strings.TrimRight(written, "/")
	path := strings.ToLower(written)
	for _, endpoint := range deepEndpoints {
		if !strings.HasSuffix(path, endpoint.ending) || (endpoint.appliesTo != nil && !endpoint.appliesTo(c.server())) {
			continue
		}
		if endpoint.localWhen != "" && strings.Contains(query, endpoint.localWhen) {
			return "", ""
		}
		if endpoint.shallow != "" && len(path) == len(written) {
			shallow = written[:len(written)-len(endpoint.ending)] + endpoint.shallow
		}
		return endpoint.checks, shallow
	}
	last := path[strings.LastIndexAny(path, "/-_.")+1:]
	switch {
	case listHas("ready readyz readiness", last):
		return "most likely checks dependencies too", ""
	case listHas("full deep all db database dependencies", last) && strings.Contains(path, "health"):
		return "is a full check", ""
	case query != "" && slices.ContainsFunc(strings.Split(strings.ToLower(query), "&"), asksForAll):
		return "is a full check", cmp.Or(written, "/")
	}
	return "", ""
}

func asksForAll(parameter string) bool {
	name, value, _ := strings.Cut(parameter, "=")
	return listHas("full deep all ready readiness", name) && (value == "" || value == "true" || value == "1")
}

func livenessEqualsReadiness(c *check, s engine.Schedule) {
	readiness := c.probes[engine.Readiness]
	if readiness == nil || readiness.IsPart() || !hasOneKnownHandler(readiness) || !hasOneKnownHandler(c.probe) {
		return
	}
	other, known := readiness.Schedule()
	c.handler = &c.probe.Actions[0]
	if !known || s.Tolerance() > other.Tolerance() || c.handler.Type != readiness.Actions[0].Type || c.isShallow() {
		return
	}
	if !c.sameFields(&c.probe.EffectiveActions()[0], &readiness.EffectiveActions()[0]) {
		return
	}
	f := c.report("", "liveness makes the same check as readiness, and kills after %d s of failure; readiness allows %d s",
		s.Tolerance(), other.Tolerance())
	if listHas("health healthcheck health-check health_check", c.lastOfPath()) && c.server().hasVariable(namesDatabase) {
		f.Severity = engine.SeverityWarning
		f.Message += "; if that checks the database, an outage there restarts every replica"
	}
	const timesAsLong = 3
	f.offerField("failureThreshold", engine.FailuresToSpan(timesAsLong*max(other.Tolerance(), s.Period), s.Period))
}

// lastOfPath returns the last segment of the current handler's path, or "".
func (c *check) lastOfPath() string {
	path, _, _ := strings.Cut(c.handlersRequest().path, "?")
	return strings.ToLower(lastSegment(path))
}

// isShallow reports whether the current handler plainly checks nothing but the process.
func (c *check) isShallow() bool {
	switch c.handler.Type {
	case engine.HandlerTCPSocket:
		return true
	case engine.HandlerExec:
		return c.script().isTrivial()
	case engine.HandlerHTTPGet:
		last := c.lastOfPath()
		return last == "" || listHas("live livez liveness alive healthy ping metrics version", last)
	}
	return false
}

func namesDatabase(variable string) bool {
	words := wordsIn(variable)
	isDatabase := func(word string) bool {
		return listHas("db database datasource postgres postgresql mysql mongo mongodb", word)
	}
	return len(words) > 1 && listHas("url uri host dsn", words[len(words)-1]) && slices.ContainsFunc(words, isDatabase)
}

func hasOneKnownHandler(p *engine.Resolved) bool {
	return len(p.Actions) == 1 && !p.Unknown(engine.FieldHandler)
}

// sameFields compares two handlers of one type. A port's name and its number count as the same.
func (c *check) sameFields(a, b *engine.Action) bool {
	for _, f := range a.Type.Fields() {
		if a.Same(b, f) {
			continue
		}
		if f != engine.FieldPort {
			return false
		}
		portOfA, _ := c.port(a)
		portOfB, _ := c.port(b)
		if portOfA == 0 || portOfA != portOfB {
			return false
		}
	}
	return true
}
