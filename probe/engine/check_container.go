package engine

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
)

// checkNeeds checks what a finished handler needs: its required fields, and
// what it refers to in the container.
func (c *checker) checkNeeds(a *Action) {
	if a.Type == HandlerExec {
		c.checkHasCommand(a)
		c.checkVariables(a.Command)
		return
	}
	c.checkHasPort(a)
	if a.Port != nil && a.Port.Type == intstr.String {
		c.checkPortIsDeclared(a.Type, a.Port.StrVal)
	}
	c.checkHost(a)
}

// mayBeHidden reports whether a field that the handler seems to lack could be in a gap, or in the rest of a [Part].
func (c *checker) mayBeHidden(handler HandlerType, f Field) bool {
	hidesIt := func(g Gap) bool {
		return g.Handler == handler && (g.Field == f || g.Field == FieldHandler)
	}
	return c.IsPart() || slices.ContainsFunc(c.Gaps, hidesIt)
}

func (c *checker) checkHasCommand(a *Action) {
	if len(a.Command) > 0 || c.mayBeHidden(a.Type, FieldCommand) {
		return
	}
	c.reject(fault{
		check:   checkCommandMissing,
		code:    CodeInvalidValue,
		field:   FieldCommand,
		path:    "exec.command",
		message: "exec has no command",
		hint:    "give the program and its arguments as a list",
	})
}

func (c *checker) checkHasPort(a *Action) {
	isFilledInLater := c.platform.Complete != nil && c.container.PortsUnknown
	if a.Port != nil || isFilledInLater || c.mayBeHidden(a.Type, FieldPort) {
		return
	}
	c.reject(fault{
		check:   checkPortMissing,
		code:    CodeInvalidValue,
		field:   FieldPort,
		handler: a.Type,
		path:    a.Type.PathTo(FieldPort),
		message: string(a.Type) + " has no port",
		hint:    "give the port that the container listens on",
	})
}

func (c *checker) checkPortIsDeclared(handler HandlerType, name string) {
	number, declared := c.container.PortNumber(name)
	mayBeDeclared := declared || c.container.PortsUnknown || c.IsPart()
	takesName := c.platform.takesPortName(handler)
	if mayBeDeclared && takesName {
		return
	}
	path := handler.PathTo(FieldPort)
	if c.hasFaultAt(path) {
		return // it is no valid name at all
	}

	found := fault{
		check:   checkPortNameDeclared,
		field:   FieldPort,
		subject: name,
		path:    path,
		hint:    c.portsHint(),
	}
	if takesName {
		found.code = CodePortNameUnresolved
		found.message = fmt.Sprintf("the container has no port named %q, so every attempt ends in an error, which the kubelet ignores",
			name)
		c.add(found)
		return
	}
	found.code = CodeInvalidValue
	found.handler = handler
	if declared {
		found.message = fmt.Sprintf("%s needs a port number, not the name %q", handler, name)
		found.hint = fmt.Sprintf("write %d", number)
	} else {
		found.message = fmt.Sprintf("%s needs a port number, and the container has no port named %q", handler, name)
	}
	c.reject(found)
}

func (c *checker) portsHint() string {
	var names []string
	for _, port := range c.container.Ports {
		if port.Name != "" {
			names = append(names, port.Name)
		}
	}
	if len(names) == 0 {
		return "give a number; the container has no named ports"
	}
	return "give a number, or one of: " + strings.Join(names, ", ")
}

func (c *checker) checkHost(a *Action) {
	host := deref(a.Host)
	comesFromOutsideThePod := c.platform.ProbesFromNode && !c.container.HostNetwork && !c.IsPart()
	if host == "" || !comesFromOutsideThePod || !isLocalAddress(host) {
		return
	}
	c.add(fault{
		check:   checkHostIsNode,
		code:    CodeHostIsNode,
		field:   FieldHost,
		subject: host,
		path:    a.Type.PathTo(FieldHost),
		message: fmt.Sprintf("host %q is the node, not the pod, because the kubelet connects from there", host),
		hint:    "remove host, so that the pod's address is used",
	})
}

func isLocalAddress(host string) bool {
	if strings.EqualFold(host, "localhost") {
		return true
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil && (address.IsLoopback() || address.IsUnspecified())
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
			if variable.ValueFrom == nil || !strings.Contains(unescaped, "$("+variable.Name+")") {
				continue
			}
			c.add(fault{
				check:   checkVariable,
				code:    CodeExecVarEmpty,
				field:   FieldCommand,
				subject: variable.Name,
				path:    fmt.Sprintf("exec.command[%d]", i),
				message: fmt.Sprintf("$(%s) becomes empty, because the variable is set by valueFrom", variable.Name),
				hint:    fmt.Sprintf(`let a shell read the variable: [sh, -c, "… $%s"]`, variable.Name),
			})
		}
	}
}
