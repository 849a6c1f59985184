package lint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/probe/engine"
)

// networkRules are about where a probe connects, and what it sends.
var networkRules = []*Rule{
	{
		Rule: model.Rule{
			Name:     string(engine.CodePortNameUnresolved),
			Severity: engine.SeverityError,
			Summary:  "A probe names a port that its container does not have",
			Reason: "The API server accepts the probe, and every attempt then ends in an error. " +
				"The kubelet discards such attempts, so liveness never kills, readiness never passes, and startup does neither.",
			Hint: "give a number, or the name of one of the container's ports",
		},
		Bad: `ports: [{name: web, containerPort: 8080}]
readinessProbe:
  httpGet: {port: http}`,
		Good: `ports: [{name: web, containerPort: 8080}]
readinessProbe:
  httpGet: {port: web}`,
	},
	{
		Rule: model.Rule{
			Name:     "port-number-undeclared",
			Severity: engine.SeverityInfo,
			Summary:  "A probe's port is not among those that the pod declares",
			Reason:   "The number may be a typing error. Declaring a port is optional, so this rule is off by default.",
			Hint:     "check the number, and declare the port",
		},
		OptIn: true,
		Bad: `ports: [{containerPort: 8080}]
readinessProbe:
  httpGet: {port: 8008}`,
		Good: `ports: [{containerPort: 8080}]
readinessProbe:
  httpGet: {port: 8080}`,
		spansProbes: true,
		eachHandler: portNumberUndeclared,
	},
	{
		Rule: model.Rule{
			Name:     string(engine.CodeHostIsNode),
			Severity: engine.SeverityError,
			Summary:  "A probe's host is a loopback or wildcard address",
			Reason:   "The kubelet connects from the node, so that address is the node's, unless the pod has hostNetwork.",
			Hint:     "remove host, so that the pod's address is used",
		},
		Bad: `readinessProbe:
  httpGet: {host: localhost, port: 8080}`,
		Good: `readinessProbe:
  httpGet:
    port: 8080
    httpHeaders: [{name: Host, value: localhost}]`,
	},
	{
		Rule: model.Rule{
			Name:     "host-forbidden",
			Severity: engine.SeverityWarning,
			Summary:  "A probe sets host",
			Reason: "From Kubernetes 1.34, the baseline and restricted Pod Security levels refuse such a pod. " +
				"It is an error if a Namespace in the input enforces one of these levels, and only info with hostNetwork.",
			Hint: "remove host; to choose a virtual host, send a Host header",
		},
		Bad: `readinessProbe:
  httpGet: {host: shop.example.com, port: 8080}`,
		Good: `readinessProbe:
  httpGet:
    port: 8080
    httpHeaders: [{name: Host, value: shop.example.com}]`,
		spansProbes: true,
		eachHandler: hostForbidden,
	},
	{
		Rule: model.Rule{
			Name:     "http-variable",
			Severity: engine.SeverityWarning,
			Summary:  "A path, a host or a header refers to a variable",
			Reason:   "The kubelet does not expand variables in these fields, and sends the text as written.",
			Hint:     "write the value itself, or use an exec probe with a shell",
		},
		Bad: `env: [{name: BASE_PATH, value: /shop}]
readinessProbe:
  httpGet: {path: $(BASE_PATH)/healthz, port: 8080}`,
		Good: `readinessProbe:
  httpGet: {path: /shop/healthz, port: 8080}`,
		spansProbes: true,
		eachHandler: httpVariable,
	},
	{
		Rule: model.Rule{
			Name:     "literal-credential",
			Severity: engine.SeverityWarning,
			Summary:  "A header holds a credential",
			Reason:   "Anyone who can read the pod or the repository can read the credential. A probe cannot take a header from a Secret.",
			Hint:     "serve the health endpoint without authentication, or use an exec probe that reads the Secret",
		},
		Bad: `readinessProbe:
  httpGet:
    port: 8080
    httpHeaders: [{name: Authorization, value: Bearer abc}]`,
		Good: `readinessProbe:
  httpGet:
    port: 8080
    httpHeaders: [{name: Accept, value: application/json}]`,
		spansProbes: true,
		eachHandler: literalCredential,
	},
}

// port returns the number and the name of a handler's port, as far as they are known.
func (c *check) port(a *engine.Action) (number int32, name string) {
	if a.Port == nil {
		return 0, ""
	}
	for _, p := range c.container.Ports {
		hasName := a.Port.StrVal != "" && p.Name == a.Port.StrVal
		hasNumber := a.Port.IntVal != 0 && p.ContainerPort == a.Port.IntVal
		if hasName || hasNumber {
			return p.ContainerPort, p.Name
		}
	}
	return a.Port.IntVal, a.Port.StrVal
}

func portNumberUndeclared(c *check) {
	if c.handler.Port == nil || c.handler.Port.IntVal == 0 || len(c.container.Ports) == 0 || c.container.Part != nil {
		return
	}
	number := c.handler.Port.IntVal
	isOwn := slices.ContainsFunc(c.container.Ports, func(p corev1.ContainerPort) bool { return p.ContainerPort == number })
	if !isOwn && c.declaring(*c.handler.Port) == nil {
		c.report(c.at(engine.FieldPort), "no container in the pod declares port %d", number)
	}
}

func hostForbidden(c *check) {
	if ptr.Deref(c.handler.Host, "") == "" {
		return
	}
	path := c.at(engine.FieldHost)
	if level := enforcedLevel(c.pod.NamespaceLabels); level != "" {
		f := c.report(path, "namespace %s enforces the %s Pod Security level, which refuses a pod whose probe sets host",
			c.pod.Namespace, level)
		// A template is accepted, and then its pods are not.
		f.Severity = engine.SeverityError
		f.Rejected = c.pod.IsPod()
		f.offerNoHost()
		return
	}
	if slices.ContainsFunc(c.probe.Faults(), func(d engine.Diagnostic) bool { return d.Code == engine.CodeHostIsNode }) {
		return
	}
	f := c.report(path, "the baseline and restricted Pod Security levels refuse a pod whose probe sets host")
	if c.container.HostNetwork {
		f.Severity = engine.SeverityInfo
		f.Hint = "those levels refuse hostNetwork too, so this pod already needs a privileged namespace"
		return
	}
	f.offerNoHost()
}

// offerNoHost has the probe connect to the pod's address. The finding is at the host.
func (d *draft) offerNoHost() { d.offerField(d.Field, `""`) }

// enforcedLevel returns the namespace's Pod Security level, if that forbids a probe's host.
func enforcedLevel(labels map[string]string) string {
	level := labels["pod-security.kubernetes.io/enforce"]
	minor, err := strconv.Atoi(strings.TrimPrefix(labels["pod-security.kubernetes.io/enforce-version"], "v1."))
	predatesTheRule := err == nil && minor < 34
	if predatesTheRule || (level != "baseline" && level != "restricted") {
		return ""
	}
	return level
}

var reference = lazy.Regexp(`\$(\([\w.-]+\)|\{\w+\})`)

func httpVariable(c *check) {
	for _, f := range [...]engine.Field{engine.FieldPath, engine.FieldHost} {
		if value := ptr.Deref(*c.handler.Text(f), ""); strings.Contains(value, "$") && reference().MatchString(value) {
			found := c.report(c.at(f), "%s is not expanded in %s", reference().FindString(value), f)
			if path, isKnown := c.expandedPath(value); isKnown && f == engine.FieldPath {
				found.offerPath(path)
			}
		}
	}
	for i, header := range c.handler.Headers {
		if reference().MatchString(header.Value) {
			c.report(headerValuePath(i), "the variable in header %d is not expanded", i+1)
		}
	}
}

// expandedPath puts the value of each variable in a path. It is false unless all are known, and are named as paths, which are no secret.
func (c *check) expandedPath(path string) (expanded string, isKnown bool) {
	isKnown = true
	expanded = reference().ReplaceAllStringFunc(path, func(text string) string {
		variable, _ := c.server().variables.Find(text[len("$(") : len(text)-len(")")])
		words := wordsIn(variable.Name)
		isKnown = isKnown && variable.IsKnown && len(words) > 0 && listHas("path prefix root", words[len(words)-1])
		return variable.Value
	})
	return expanded, isKnown
}

func headerValuePath(i int) string { return fmt.Sprintf("httpGet.httpHeaders[%d].value", i) }

func literalCredential(c *check) {
	for i, header := range c.handler.Headers {
		// Some servers want any session, and get one that is named after the probe.
		placeholder := strings.EqualFold(header.Name, "Cookie") && strings.HasSuffix(header.Value, "probe")
		if secret.IsCredential(header.Name) && header.Value != "" && !placeholder && !reference().MatchString(header.Value) {
			c.report(headerValuePath(i), "header %s holds a credential in plain text", secret.InText(header.Name))
		}
	}
}
