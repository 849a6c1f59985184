package engine

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
)

// checkHandlers checks the values that the handlers give. It does not look at the container.
func (c *checker) checkHandlers() {
	for i := range c.Actions {
		a := &c.Actions[i]
		if i > 0 {
			c.rejectSecondHandler(c.Actions[0].Type, a.Type)
		}
		c.checkSupport(a)
		c.checkPort(a)
		c.checkChoice(a, FieldScheme, string(corev1.URISchemeHTTP), string(corev1.URISchemeHTTPS))
		c.checkChoice(a, FieldProtocol, protocolHTTP1, protocolHTTP2)
		c.checkChoice(a, FieldMode, modePlaintext, modeTLS)
		for index, header := range a.Headers {
			c.checkHeader(index, header)
		}
		c.checkProtocol(a)
		c.checkProgram(a.Command)
	}
}

func (c *checker) rejectSecondHandler(first, second HandlerType) {
	c.reject(fault{
		check:   checkSecondHandler,
		code:    CodeMultipleHandlers,
		field:   FieldHandler,
		handler: second,
		subject: string(first),
		path:    string(second),
		message: fmt.Sprintf("the probe has both %s and %s, and may have only one handler", first, second),
		hint:    "keep only one handler; setting a handler with probesmith patch removes the others",
	})
}

// checkSupport checks that the platform has the handler's type, and each field that it gives.
func (c *checker) checkSupport(a *Action) {
	if !slices.Contains(c.platform.Handlers, a.Type) {
		c.reject(fault{
			check:   checkHandlerUnsupported,
			code:    CodeInvalidValue,
			field:   FieldHandler,
			handler: a.Type,
			path:    string(a.Type),
			message: fmt.Sprintf("%s cannot run %s probes", c.platform.Name, a.Type),
			hint:    "use another handler",
		})
	}
	if c.platform.Lacks == nil {
		return
	}
	for _, f := range a.Type.Fields() {
		sentence, lacked := c.platform.Lacks[f]
		if lacked && a.Has(f) {
			c.reject(fault{
				check:   checkFieldUnsupported,
				code:    CodeUnknownField,
				field:   f,
				path:    a.Type.PathTo(f),
				message: sentence,
				hint:    "leave it out",
			})
		}
	}
}

func (c *checker) checkPort(a *Action) {
	switch {
	case a.Port == nil:
	case *a.Port == intstr.FromInt32(0) && c.platformReplacesPort(): // a 0 stands for none there
	case a.Port.Type == intstr.Int:
		c.checkPortRange(a.Type, int(a.Port.IntVal))
	default:
		c.checkPortNameSyntax(a.Type, a.Port.StrVal)
	}
}

func (c *checker) checkPortRange(handler HandlerType, port int) {
	if len(validation.IsValidPortNum(port)) == 0 {
		return
	}
	c.reject(fault{
		check:   checkPortRange,
		code:    CodeInvalidValue,
		field:   FieldPort,
		subject: strconv.Itoa(port),
		path:    handler.PathTo(FieldPort),
		message: fmt.Sprintf("port is %d, and must be between 1 and 65535", port),
		hint:    "give the port that the container listens on",
	})
}

func (c *checker) checkPortNameSyntax(handler HandlerType, name string) {
	if isShortLowerCaseWord(name) {
		return // most names are spared apimachinery's regular expressions
	}
	problems := validation.IsValidPortName(name)
	if len(problems) == 0 {
		return
	}
	found := fault{
		check:   checkPortNameSyntax,
		code:    CodeInvalidValue,
		field:   FieldPort,
		subject: name,
		path:    handler.PathTo(FieldPort),
		message: fmt.Sprintf("port name %q %s", name, problems[0]),
		hint:    "give a number, or the name of one of the container's ports",
	}
	_, err := strconv.ParseUint(name, 10, 16)
	if err == nil {
		found.message = fmt.Sprintf("port %q is a string, so it is taken as a name, and a name needs a letter", name)
		found.hint = "remove the quotes"
	}
	c.reject(found)
}

func isShortLowerCaseWord(name string) bool {
	isOther := func(r rune) bool { return r < 'a' || r > 'z' }
	return name != "" && len(name) <= LongestPortName && !strings.ContainsFunc(name, isOther)
}

// checkChoice checks a field that takes one of two words.
func (c *checker) checkChoice(a *Action, f Field, one, other string) {
	value := deref(*a.Text(f))
	if value == "" || value == one || value == other {
		return
	}
	found := fault{
		check:   checkChoice,
		code:    CodeGatedField,
		field:   f,
		subject: value,
		path:    a.Type.PathTo(f),
		message: fmt.Sprintf("%s is %q, and must be %s or %s", f, value, one, other),
		hint:    "the value is case-sensitive",
	}
	// Only the scheme is sure to be rejected. With their feature gates off, the API server drops the others.
	if f == FieldScheme {
		found.code = CodeInvalidValue
		found.rejected = true
	}
	c.add(found)
}

func (c *checker) checkHeader(index int, header corev1.HTTPHeader) {
	if len(validation.IsHTTPHeaderName(header.Name)) > 0 {
		// What follows a colon is most likely the value, which may be a secret.
		name, _, hasColon := strings.Cut(header.Name, ":")
		if hasColon {
			name += ":…"
		}
		c.reject(fault{
			check:   checkHeaderName,
			code:    CodeInvalidValue,
			field:   FieldHeaders,
			subject: name,
			path:    fmt.Sprintf("httpGet.httpHeaders[%d].name", index),
			message: fmt.Sprintf("header name %q may hold only letters, digits and hyphens", name),
			hint:    "give the name alone, without a colon",
		})
	}
	if strings.ContainsFunc(header.Value, isForbiddenInHeader) {
		c.add(fault{
			check:   checkHeaderValue,
			code:    CodeInvalidValue,
			field:   FieldHeaders,
			subject: strconv.Itoa(index),
			path:    fmt.Sprintf("httpGet.httpHeaders[%d].value", index),
			message: fmt.Sprintf("the value of header %d has a line break or a control character, so every attempt fails", index+1),
			hint:    "remove that character; a YAML block scalar ends in a line break unless it starts with |-",
		})
	}
}

// isForbiddenInHeader is true of every ASCII control character but the tab.
func isForbiddenInHeader(r rune) bool {
	const asciiDelete = 0x7f
	return (r < ' ' && r != '\t') || r == asciiDelete
}

func (c *checker) checkProtocol(a *Action) {
	if deref(a.Protocol) != protocolHTTP2 {
		return
	}
	if deref(a.Scheme) == string(corev1.URISchemeHTTPS) || deref(a.Host) != "" {
		c.add(fault{
			check:   checkProtocolConflict,
			code:    CodeGatedField,
			field:   FieldProtocol,
			path:    "httpGet.protocol",
			message: "protocol HTTP2 needs scheme HTTP and no host",
			hint:    "remove the protocol; HTTPS negotiates HTTP/2 by itself",
		})
	}
}

func (c *checker) checkProgram(command []string) {
	switch {
	case len(command) == 0:
	case command[0] == "":
		c.add(fault{
			check:   checkProgram,
			code:    CodeInvalidValue,
			field:   FieldCommand,
			path:    "exec.command[0]",
			message: "the command's program is empty, so it never runs",
			hint:    "name a program",
		})
	case startsWithShellLine(command):
		c.add(fault{
			check:   checkProgram,
			code:    CodeExecOneString,
			field:   FieldCommand,
			path:    "exec.command[0]",
			message: "the command is one string, which is taken as the name of a program, so it never runs",
			hint:    `split the command into a list, or run it with [sh, -c, "…"]`,
		})
	}
}

// pathWithSpaces matches "C:\Program Files\check" and "/opt/my app/check", and not "/bin/cat /tmp/ok".
var pathWithSpaces = regexp.MustCompile(`^[A-Za-z]:\\|(?i:\.exe)$|^(/[\w.-]+( \w[\w.-]*)*)+/[\w.-]+$`)

// startsWithShellLine reports whether a command has a whole line, such as "cat /tmp/ok", where the program belongs.
func startsWithShellLine(command []string) bool {
	program := command[0]
	if !strings.ContainsAny(program, " \t\n") || pathWithSpaces.MatchString(program) {
		return false
	}
	return len(command) == 1 || strings.ContainsAny(program, "|&;<>")
}
