package engine

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Faults returns, as errors, whatever the platform would refuse in the probe,
// and whatever means that it can never work.
func (r *Resolved) Faults() []Diagnostic {
	if r == nil {
		return nil
	}
	c := checker{Resolved: *r}
	c.platform, c.container = r.table(), cmp.Or(r.container, noContainer)
	for _, g := range r.Gaps {
		if g.Code != "" {
			c.reject(g.Code, g.Field, g.Path, g.Message, g.Hint)
		}
	}
	switch c.container.Role {
	case RoleInit:
		c.reject(CodeNotAllowed, "", "", "an init container may not have probes unless it is a sidecar",
			"remove the probe, or give the container restartPolicy: Always")
	case RoleEphemeral:
		c.reject(CodeNotAllowed, "", "", "an ephemeral container may not have probes", "remove the probe")
	}
	if len(r.Actions) == 0 && !r.Unknown(FieldHandler) && !c.container.PortOptional {
		c.reject(CodeNoHandler, FieldHandler, "", "the probe has no handler", "give one of exec, httpGet, tcpSocket and grpc")
	}
	c.checkHandlers()
	for i := range r.Actions {
		c.checkNeeds(&r.Actions[i])
	}
	for _, f := range NumberFields() {
		if value, set := r.explicit(f); set {
			c.checkNumber(f, string(f), value)
		}
	}
	return c.faults
}

// checker collects faults, of a probe or of the values in a rule.
type checker struct {
	Resolved
	faults []Diagnostic
}

// fail notes a fault that the platform lets through.
func (c *checker) fail(code Code, f Field, path, message, hint string) {
	c.faults = append(c.faults, c.diagnostic(code, f, path, message, hint))
}

func (c *checker) reject(code Code, f Field, path, message, hint string) {
	c.fail(code, f, path, message, hint)
	c.faults[len(c.faults)-1].Rejected = true
}

func (c *checker) checkNumber(f Field, path string, value int64) {
	setting, own := c.platform.Defaults.setting(c.Kind, f), c.container.Defaults.setting(c.Kind, f)
	floor, ceiling := max(setting.Min, own.Min), min(setting.ceiling(f), own.ceiling(f))
	code := CodeInvalidValue
	if f == FieldGracePeriod {
		code = CodeGraceInvalid
	}
	switch {
	case setting.Unsupported && c.platform.Name != kubernetes.Name:
		c.reject(code, f, path, fmt.Sprintf("%s takes no %s on a %s probe", c.platform.Name, f, c.Kind), "remove it")
	case setting.Unsupported || own.Unsupported:
		c.reject(code, f, path, fmt.Sprintf("%s may not be set on a %s probe", f, c.Kind), "remove it")
	case f == FieldSuccessThreshold && ceiling == 1 && value > 1:
		c.reject(CodeSuccessThreshold, f, path, fmt.Sprintf("%s is %d, and must be 1 on a %s probe", f, value, c.Kind), "set it to 1, or leave it out")
	case value < floor:
		c.reject(code, f, path, fmt.Sprintf("%s is %d, and must be at least %d", f, value, floor), "raise it, or leave it out")
	case value > ceiling:
		hint := "lower it"
		if f == FieldInitialDelay && c.Kind != Readiness {
			hint += "; a startup probe with budgetSeconds gives more time to start"
		}
		c.reject(code, f, path, fmt.Sprintf("%s is %d, and must be at most %d", f, value, ceiling), hint)
	}
}

// checkHandlers checks the values that are given, whatever the container.
func (c *checker) checkHandlers() {
	for i := range c.Actions {
		a := &c.Actions[i]
		if i > 0 {
			c.reject(CodeMultipleHandlers, FieldHandler, string(a.Type),
				fmt.Sprintf("the probe has both %s and %s, and may have only one handler", c.Actions[0].Type, a.Type),
				"keep one; an override with that handler evicts the others")
		}
		if !slices.Contains(c.platform.Handlers, a.Type) {
			c.reject(CodeInvalidValue, FieldHandler, string(a.Type),
				fmt.Sprintf("%s cannot run %s probes", c.platform.Name, a.Type), "use another handler")
		}
		c.checkLacks(a)
		c.checkPort(a)
		c.checkChoice(a, FieldScheme, CodeInvalidValue, string(corev1.URISchemeHTTP), string(corev1.URISchemeHTTPS))
		c.checkChoice(a, FieldProtocol, CodeGatedField, string(corev1.HTTPProtocolHTTP1), string(corev1.HTTPProtocolHTTP2))
		c.checkChoice(a, FieldMode, CodeGatedField, string(corev1.GRPCProbeModePlaintext), string(corev1.GRPCProbeModeTLS))
		c.checkHTTP(a)
		c.checkCommand(a)
	}
}

func (c *checker) checkLacks(a *Action) {
	if c.platform.Lacks == nil {
		return
	}
	for _, f := range a.Type.Fields() {
		if sentence, lacks := c.platform.Lacks[f]; lacks && a.Has(f) {
			c.reject(CodeUnknownField, f, handlerPath(a.Type, f), sentence, "leave it out")
		}
	}
}

func (c *checker) checkPort(a *Action) {
	if a.Port == nil {
		return
	}
	reject := func(message, hint string) {
		c.reject(CodeInvalidValue, FieldPort, handlerPath(a.Type, FieldPort), message, hint)
	}
	if a.Port.Type == intstr.Int {
		if len(validation.IsValidPortNum(int(a.Port.IntVal))) > 0 {
			reject(fmt.Sprintf("port is %d, and must be between 1 and 65535", a.Port.IntVal), "give the port that the container listens on")
		}
		return
	}
	name := a.Port.StrVal
	if name != "" && len(name) <= 15 && !strings.ContainsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return // most names are spared apimachinery's regular expressions
	}
	if _, err := strconv.ParseUint(name, 10, 16); err == nil {
		reject(fmt.Sprintf("port %q is a string, so it is taken as a name, and a name needs a letter", name), "remove the quotes")
	} else if problems := validation.IsValidPortName(name); len(problems) > 0 {
		reject(fmt.Sprintf("port name %q %s", name, problems[0]), "give a number, or the name of one of the container's ports")
	}
}

// checkChoice checks a field that takes one of two words. Only the scheme is
// sure to be rejected: with their feature gates off, the others are dropped.
func (c *checker) checkChoice(a *Action, f Field, code Code, one, other string) {
	value := deref(*a.Text(f))
	if value == "" || value == one || value == other {
		return
	}
	c.fail(code, f, handlerPath(a.Type, f), fmt.Sprintf("%s is %q, and must be %s or %s", f, value, one, other), "the value is case-sensitive")
	c.faults[len(c.faults)-1].Rejected = f == FieldScheme
}

func (c *checker) checkHTTP(a *Action) {
	for i, header := range a.Headers {
		if len(validation.IsHTTPHeaderName(header.Name)) > 0 {
			// What follows a colon is most likely the value, which may be a secret.
			name, _, cut := strings.Cut(header.Name, ":")
			if cut {
				name += ":…"
			}
			c.reject(CodeInvalidValue, FieldHeaders, fmt.Sprintf("httpGet.httpHeaders[%d].name", i),
				fmt.Sprintf("header name %q may hold only letters, digits and hyphens", name), "give the name alone, without a colon")
		}
		if strings.ContainsFunc(header.Value, func(r rune) bool { return (r < ' ' && r != '\t') || r == 0x7f }) {
			c.fail(CodeInvalidValue, FieldHeaders, fmt.Sprintf("httpGet.httpHeaders[%d].value", i),
				fmt.Sprintf("the value of header %d has a line break or a control character, so every attempt fails", i+1),
				"remove it; a YAML block scalar ends in a line break unless it starts with |-")
		}
	}
	if deref(a.Protocol) == string(corev1.HTTPProtocolHTTP2) && (deref(a.Scheme) == string(corev1.URISchemeHTTPS) || deref(a.Host) != "") {
		c.fail(CodeGatedField, FieldProtocol, "httpGet.protocol", "protocol HTTP2 needs scheme HTTP and no host", "remove the protocol; HTTPS negotiates HTTP/2 by itself")
	}
}

// pathWithSpaces matches "C:\Program Files\check" and "/opt/my app/check", and not "/bin/cat /tmp/ok".
var pathWithSpaces = regexp.MustCompile(`^[A-Za-z]:\\|(?i:\.exe)$|^(/[\w.-]+( \w[\w.-]*)*)+/[\w.-]+$`)

func (c *checker) checkCommand(a *Action) {
	if len(a.Command) == 0 {
		return
	}
	program := a.Command[0]
	spaced := strings.ContainsAny(program, " \t\n")
	switch {
	case program == "":
		c.fail(CodeInvalidValue, FieldCommand, "exec.command[0]", "the command's program is empty, so it never runs", "name a program")
	case spaced && !pathWithSpaces.MatchString(program) && (len(a.Command) == 1 || strings.ContainsAny(program, "|&;<>")):
		c.fail(CodeExecOneString, FieldCommand, "exec.command[0]",
			"the command is one string, which is taken as the name of a program, so it never runs",
			`split it into a list, or run it with [sh, -c, "…"]`)
	}
}

// checkNeeds checks what a finished handler needs: its required fields, and
// what it refers to in the container.
func (c *checker) checkNeeds(a *Action) {
	hidden := func(f Field) bool {
		return c.IsPart() || slices.ContainsFunc(c.Gaps, func(g Gap) bool { return g.Handler == a.Type && (g.Field == f || g.Field == FieldHandler) })
	}
	if a.Type == HandlerExec {
		if len(a.Command) == 0 && !hidden(FieldCommand) {
			c.reject(CodeInvalidValue, FieldCommand, "exec.command", "exec has no command", "give the program and its arguments as a list")
		}
		c.checkVariables(a.Command)
		return
	}
	if a.Port == nil && !hidden(FieldPort) && !c.container.PortOptional {
		c.reject(CodeInvalidValue, FieldPort, handlerPath(a.Type, FieldPort), string(a.Type)+" has no port", "give the port that the container listens on")
	}
	if a.Port != nil && a.Port.Type == intstr.String {
		c.checkPortName(a)
	}
	leavesThePod := c.platform.ProbesFromNode && !c.container.HostNetwork && !c.IsPart()
	if host := deref(a.Host); host != "" && leavesThePod && isLocalAddress(host) {
		c.fail(CodeHostIsNode, FieldHost, handlerPath(a.Type, FieldHost),
			fmt.Sprintf("host %q is the node, not the pod, because the kubelet connects from there", host),
			"remove host, so that the pod's address is used")
	}
}

func (c *checker) checkPortName(a *Action) {
	name := a.Port.StrVal
	number, declared := c.container.PortNumber(name)
	if (declared || c.container.portsUnknown || c.IsPart()) && c.platform.takesPortName(a.Type) {
		return
	}
	path := handlerPath(a.Type, FieldPort)
	if slices.ContainsFunc(c.faults, func(d Diagnostic) bool { return d.Path == path }) {
		return // it is no name at all
	}
	switch {
	case c.platform.takesPortName(a.Type):
		c.fail(CodePortNameUnresolved, FieldPort, path,
			fmt.Sprintf("the container has no port named %q, so every attempt errors and is discarded", name), c.portsHint())
	case declared:
		c.reject(CodeInvalidValue, FieldPort, path, fmt.Sprintf("%s needs a port number, not the name %q", a.Type, name), fmt.Sprintf("write %d", number))
	default:
		c.reject(CodeInvalidValue, FieldPort, path,
			fmt.Sprintf("%s needs a port number, and the container has no port named %q", a.Type, name), c.portsHint())
	}
}

func (c *checker) portsHint() string {
	var names []string
	for _, p := range c.container.Ports {
		if p.Name != "" {
			names = append(names, p.Name)
		}
	}
	if len(names) == 0 {
		return "give a number; the container names no ports"
	}
	return "give a number, or one of: " + strings.Join(names, ", ")
}

// checkVariables finds $(NAME) for a variable that is set by valueFrom. The
// kubelet expands only literal values in a probe, and empties the others.
func (c *checker) checkVariables(command []string) {
	for i, argument := range command {
		if c.container.Env == nil || !strings.Contains(argument, "$(") {
			continue
		}
		unescaped := strings.ReplaceAll(argument, "$$", "")
		for _, variable := range c.container.Env() {
			if variable.ValueFrom != nil && strings.Contains(unescaped, "$("+variable.Name+")") {
				c.fail(CodeExecVarEmpty, FieldCommand, fmt.Sprintf("exec.command[%d]", i),
					fmt.Sprintf("$(%s) becomes empty, because the variable is set by valueFrom", variable.Name),
					fmt.Sprintf(`let a shell read it: [sh, -c, "… $%s"]`, variable.Name))
			}
		}
	}
}

func isLocalAddress(host string) bool {
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return strings.EqualFold(host, "localhost") || (err == nil && (address.IsLoopback() || address.IsUnspecified()))
}
