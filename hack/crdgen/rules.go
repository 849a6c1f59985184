package main

import (
	"fmt"
	"log"
	"maps"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/probesmith/probesmith/probe/engine"
)

type props = apiextensionsv1.JSONSchemaProps

// edit changes the schema at a path, where "[]" is a list's items.
func edit(s *props, path string, change func(*props)) {
	key, rest, _ := strings.Cut(path, ".")
	switch child, found := s.Properties[key]; {
	case path == "":
		change(s)
	case key == "[]":
		edit(s.Items.Schema, rest, change)
	case found:
		edit(&child, rest, change)
		s.Properties[key] = child
	default:
		log.Fatalf("the schema has no %s", key)
	}
}

func require(s *props, rule, message string) {
	s.XValidations = append(s.XValidations, apiextensionsv1.ValidationRule{Rule: rule, Message: message})
}

// forbid refuses an object that has all of some properties, each with one of its JSON values if any are given.
func forbid(s *props, properties ...property) {
	var shape props
	for _, p := range properties {
		shape.Required = append(shape.Required, p.name)
		if p.values == nil {
			continue
		}
		var allowed props
		for _, value := range p.values {
			allowed.Enum = append(allowed.Enum, apiextensionsv1.JSON{Raw: []byte(value)})
		}
		if shape.Properties == nil {
			shape.Properties = map[string]props{}
		}
		shape.Properties[p.name] = allowed
	}
	s.AllOf = append(s.AllOf, props{Not: &shape})
}

type property struct {
	name   string
	values []string
}

func has(name string, values ...string) property { return property{name, values} }

const (
	// namePattern is what path.Match takes.
	namePattern  = `^([^\\\[]|\\.|\[\^?(([^\\\]-]|\\.)(-([^\\\]-]|\\.))?)+\])+$`
	labelName    = `[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?`
	labelKey     = `^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?` + labelName + `$`
	labelValue   = `^(` + labelName + `)?$`
	longestValue = 16384
)

func tightenSpec(spec *props) {
	edit(spec, "target.names.[]", func(s *props) { s.Pattern = namePattern })
	edit(spec, "target.selector", tightenSelector)
	edit(spec, "target.namespaceSelector", tightenSelector)
	edit(spec, "containers.[]", func(entry *props) {
		edit(entry, "name", func(s *props) { s.Pattern = namePattern })
		require(entry, "has(self.livenessProbe) || has(self.readinessProbe) || has(self.startupProbe)", "the entry overrides no probe")
		for _, k := range engine.Kinds() {
			edit(entry, k.Key(), func(s *props) { tightenRule(s, k) })
			for _, from := range engine.Kinds() {
				require(entry, fmt.Sprintf("!has(self.%[1]s) || !has(self.%[1]s.from) || self.%[1]s.from != '%[2]s' || !has(self.%[2]s) || !has(self.%[2]s.from)", k.Key(), from.Key()),
					"from must name another probe, which does not use from itself")
			}
		}
		refuseNulls(entry)
	})
}

// refuseNulls works at every depth. The API server would drop a null in silence, and the user most likely meant to remove something.
func refuseNulls(s *props) {
	for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
		edit(s, key, func(child *props) {
			child.Nullable = true
			refuseNulls(child)
		})
		// No value gets past an empty "not", but the validator does not hold a null to it.
		s.AllOf = append(s.AllOf, props{Not: &props{Required: []string{key}, Properties: map[string]props{key: {Not: &props{}}}}})
	}
}

func tightenSelector(selector *props) {
	edit(selector, "matchLabels", func(s *props) {
		s.MaxProperties, s.AdditionalProperties.Schema.Pattern = new(int64(64)), labelValue
		require(s, "self.all(key, key.matches(r'"+labelKey+"'))", "a key is not a label's")
	})
	edit(selector, "matchExpressions", func(s *props) { s.MaxItems = new(int64(64)) })
	edit(selector, "matchExpressions.[]", func(s *props) {
		edit(s, "key", func(s *props) { s.Pattern = labelKey })
		edit(s, "values.[]", func(s *props) { s.Pattern = labelValue })
		edit(s, "operator", func(s *props) { s.Pattern, s.MaxLength = "^(In|NotIn|Exists|DoesNotExist)$", new(int64(12)) })
		require(s, "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)", "In and NotIn need values, and the other operators take none")
	})
}

func tightenRule(rule *props, k engine.Kind) {
	if k == engine.Readiness {
		require(rule, "!has(self.terminationGracePeriodSeconds)", "a readiness probe takes no terminationGracePeriodSeconds")
	} else {
		edit(rule, "successThreshold", func(s *props) { s.Maximum = new(1.0) })
		edit(rule, "atLeast.successThreshold", func(s *props) { s.Maximum = new(1.0) })
	}
	tightenHandlers(rule)

	var settings, present []string
	for _, t := range engine.HandlerTypes() {
		settings = append(settings, string(t))
		require(rule, fmt.Sprintf("!has(self.from) || !has(self.%s)", t), "from takes the place of a handler")
	}
	for _, f := range engine.NumberFields() {
		settings = append(settings, string(f))
	}
	// CEL cannot name "$patch", so what concerns it is in plain OpenAPI.
	for _, name := range append(settings, "from", "budgetSeconds", "atLeast", "atMost") {
		present = append(present, "has(self."+name+")")
		forbid(rule, has("$patch", `"delete"`), has(name))
	}
	for _, pair := range [][2]string{{"merge", "Merge"}, {"replace", "Replace"}, {"delete", "Remove"}} {
		var others []string
		for _, strategy := range []string{"Merge", "Replace", "AddIfMissing", "Remove"} {
			if strategy != pair[1] {
				others = append(others, strconv.Quote(strategy))
			}
		}
		forbid(rule, has("$patch", strconv.Quote(pair[0])), has("strategy", others...))
	}
	rule.AllOf = append(rule.AllOf, props{Not: &props{
		Required: []string{"$patch", "exec"},
		Properties: map[string]props{
			"$patch": {Enum: []apiextensionsv1.JSON{{Raw: []byte(`"replace"`)}}},
			"exec":   {MaxProperties: new(int64(0))},
		},
	}})

	unless := func(strategy string) string { return "!has(self.strategy) || self.strategy != '" + strategy + "' || " }
	require(rule, unless("Remove")+"!("+strings.Join(present, " || ")+")", "removing a probe takes no other field but ifHandler")
	require(rule, unless("Replace")+"!has(self.exec) || has(self.exec.command)", "exec needs a command")
	require(rule, unless("AddIfMissing")+"!has(self.ifHandler)", "AddIfMissing never applies with ifHandler")
	require(rule, unless("AddIfMissing")+"has(self.from) || (has(self.exec) && has(self.exec.command)) || (has(self.httpGet) && has(self.httpGet.port)) || "+
		"(has(self.tcpSocket) && has(self.tcpSocket.port)) || (has(self.grpc) && has(self.grpc.port))", "AddIfMissing needs from, or a handler with its port or command")
	require(rule, "!has(self.budgetSeconds) || !has(self.failureThreshold)", "budgetSeconds takes the place of failureThreshold")
	for _, f := range engine.TimingFields() {
		require(rule, strings.ReplaceAll("self.?atLeast.?F.orValue(0) <= self.?F.orValue(self.?atLeast.?F.orValue(0)) && "+
			"self.?F.orValue(self.?atLeast.?F.orValue(0)) <= self.?atMost.?F.orValue(2147483647)", "F", string(f)), string(f)+" and its bounds contradict one another")
	}
}

func tightenHandlers(rule *props) {
	for _, t := range []string{"httpGet", "tcpSocket", "grpc"} {
		edit(rule, t+".port", func(s *props) { s.Minimum, s.Maximum = new(1.0), new(65535.0) })
	}
	for _, t := range []string{"httpGet", "tcpSocket"} {
		edit(rule, t+".host", func(s *props) {
			s.Description = `In a cluster a policy may only clear this, with "": Pod Security would refuse the pod, and it aims the kubelet elsewhere.`
			require(s, "self == ''", "in a cluster a policy may clear host, but not set it")
		})
	}
	edit(rule, "httpGet", func(s *props) {
		require(s, "self.?protocol.orValue('') != 'HTTP2' || self.?scheme.orValue('') != 'HTTPS'", "protocol HTTP2 needs scheme HTTP")
		edit(s, "httpHeaders.[]", func(header *props) {
			header.Required = []string{"name"}
			edit(header, "name", func(s *props) { s.Pattern = `^[-A-Za-z0-9]+$` })
			edit(header, "value", func(s *props) { s.Pattern = `^[^\x00-\x08\x0a-\x1f\x7f]*$` })
		})
	})
	edit(rule, "exec.command", func(s *props) {
		s.Items.Schema.MaxLength = new(int64(longestValue))
		require(s, "self[0] != ''", "the command's program is empty")
		require(s, `!self[0].matches(r'[ \t\n]') || (size(self) > 1 && !self[0].matches('[|&;<>]')) || `+
			`self[0].matches(r'^[A-Za-z]:\\|(?i:\.exe)$|^(/[\w.-]+( \w[\w.-]*)*)+/[\w.-]+$')`, "the command is one string, so it never runs; split it into a list")
	})
}
