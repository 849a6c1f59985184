package lint

import (
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/probe/engine"
)

func loopbackBind(c *check, r *request) {
	if r.call != nil || r.port == 0 || r.host != "" || c.probe.Unknown(engine.FieldHost) {
		return
	}
	settings := c.server().settings
	if address := c.container.ListensOn; address.Value != "" {
		settings = []setting{{name: address.Setting, key: "listen", value: address.Value}}
	}
	where := boundToLoopback(settings, r.port)
	if where == "" && r.protocol == overHTTP {
		where = c.server().loopbackHost(r.port)
	}
	if where != "" {
		c.report(c.at(engine.FieldPort), "%s, which the kubelet cannot reach", where)
	}
}

// binds reports whether a setting's name suggests an address to listen on, and not one to connect to or to advertise.
// An address that is named after a program, as REDIS_ADDR and VAULT_ADDR are, is for that program's clients.
func (s *setting) binds() bool {
	has := func(word string) bool { return strings.Contains(s.key, word) }
	if has("listen") || has("bind") {
		return !has("upstream") && !has("advertise") && !has("backend") && !has("target") && !has("remote")
	}
	return s.key == "aspnetcoreurls" || (has("addr") && s.hasOnly(listenerWords, ""))
}

// boundToLoopback says which setting binds a port to loopback.
// It returns "" if none does, or if any setting binds that port to another address.
func boundToLoopback(settings []setting, port int32) (where string) {
	for i := range settings {
		s := &settings[i]
		if !strings.Contains(s.value, ":") || !s.binds() {
			continue
		}
		for _, listener := range s.addresses() {
			if portNumber(listener.port) != port {
				continue
			}
			if !isLoopback(listener.host) {
				return ""
			}
			where = s.name + " has " + listener.host + ":" + strconv.Itoa(int(port))
		}
	}
	return where
}

// addresses reads a value that may list several.
func (s *setting) addresses() (all []addressParts) {
	for text := range strings.FieldsFuncSeq(s.value, func(r rune) bool { return r == ',' || r == ';' }) {
		all = append(all, splitAddress(strings.Trim(text, `"'`)))
	}
	return all
}

// loopbackHost is [boundToLoopback] for a program that takes its host and its port apart.
func (s *server) loopbackHost(port int32) string {
	host := s.find("host bind bindaddr bindaddress listenhost serveraddress")
	if host == nil || !isLoopback(host.value) || strings.Contains(host.value, ":") {
		return ""
	}
	if own := s.find("port secureport serverport listenport"); own == nil || own.port() != port {
		return ""
	}
	return host.name + " is " + host.value
}
