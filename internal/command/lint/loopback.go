package lint

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// setting is a flag or a variable whose value may be an address with a port.
type setting struct{ name, value string }

func addressSettings(c *model.Container) (settings []setting) {
	if c.Arguments == nil || c.Env == nil {
		return nil
	}
	consider := func(name, value string) {
		if strings.Contains(value, ":") {
			settings = append(settings, setting{name, value})
		}
	}
	previous := ""
	for _, argument := range c.Arguments() {
		if !strings.Contains(argument, ":") {
			previous = argument
			continue
		}
		for word := range strings.FieldsSeq(argument) {
			if name, value, joined := strings.Cut(word, "="); joined {
				consider(name, value)
			} else if strings.HasPrefix(previous, "-") && !strings.Contains(previous, "=") {
				consider(previous, word)
			}
			previous = word
		}
	}
	for _, variable := range c.Env() {
		consider(variable.Name, variable.Value)
	}
	return settings
}

func loopbackBind(c *check) {
	if c.probes == [3]*engine.Resolved{} {
		return
	}
	settings := slices.DeleteFunc(addressSettings(c.container), func(s setting) bool { return !mayBind(s.name) })
	if address := c.container.ListensOn; address.Value != "" {
		settings = append(settings, setting{address.Setting, address.Value})
	}
	if len(settings) == 0 {
		return
	}
	c.eachHandler(func(c *check) {
		number, _ := c.port(c.handler)
		if number == 0 || c.probe.Unknown(engine.FieldHost) || ptr.Deref(c.handler.Host, "") != "" {
			return
		}
		if where := boundToLoopback(settings, ":"+strconv.Itoa(int(number))); where != "" {
			c.report(c.at(engine.FieldPort), "%s, which the kubelet cannot reach", where)
		}
	})
}

// mayBind reports whether a setting's name suggests an address to listen on, and not one to connect to or to advertise.
func mayBind(name string) bool {
	name = strings.ToLower(name)
	has := func(word string) bool { return strings.Contains(name, word) }
	return slices.ContainsFunc([]string{"listen", "bind", "addr"}, has) &&
		!slices.ContainsFunc([]string{"upstream", "advertise", "backend", "target", "remote"}, has)
}

// boundToLoopback says which setting binds a port, such as ":80", to loopback.
// It returns "" if none does, or if any setting binds that port to another address.
func boundToLoopback(settings []setting, port string) (where string) {
	for _, s := range settings {
		for address := range strings.SplitSeq(s.value, ",") {
			address = strings.TrimRight(strings.Trim(address, `"'`), "/")
			host, onPort := strings.CutSuffix(address, port)
			if !onPort {
				continue
			}
			host = host[strings.LastIndexByte(host, '/')+1:] // without a scheme
			if !isLoopback(host) {
				return ""
			}
			where = s.name + " has " + host + port
		}
	}
	return where
}

func isLoopback(host string) bool {
	return host == "localhost" || host == "[::1]" || strings.HasPrefix(host, "127.")
}
