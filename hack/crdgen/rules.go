package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/probesmith/probesmith/probe/engine"
)

const (
	// namePattern is what path.Match takes.
	namePattern = `^([^\\\[]|\\.|\[\^?(([^\\\]-]|\\.)(-([^\\\]-]|\\.))?)+\])+$`
	labelName   = `[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?`
	labelKey    = `^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?` + labelName + `$`
	labelValue  = `^(` + labelName + `)?$`
	// pathWithSpaces matches the path of a program that has a space in it, as the engine's check does.
	pathWithSpaces = `^[A-Za-z]:\\|(?i:\.exe)$|^(/[\w.-]+( \w[\w.-]*)*)+/[\w.-]+$`
)

// These limits keep the CEL rules within the API server's budget.
const (
	mostSelectorTerms int64 = 64
	longestArgument   int64 = 16384
)

func tightenSpec(spec *props) {
	setPattern(spec, "target.names.[]", namePattern)
	setPattern(spec, "target.excludeNames.[]", namePattern)
	edit(spec, "target.selector", tightenSelector)
	edit(spec, "target.namespaceSelector", tightenSelector)
	edit(spec, "containers.[]", tightenEntry)
}

func tightenSelector(selector *props) {
	edit(selector, "matchLabels", func(labels *props) {
		labels.MaxProperties = new(mostSelectorTerms)
		labels.AdditionalProperties.Schema.Pattern = labelValue
		require(labels, "self.all(key, key.matches(r'"+labelKey+"'))", "a key is not a label's")
	})
	edit(selector, "matchExpressions", func(list *props) { list.MaxItems = new(mostSelectorTerms) })
	edit(selector, "matchExpressions.[]", func(expression *props) {
		setPattern(expression, "key", labelKey)
		setPattern(expression, "values.[]", labelValue)
		edit(expression, "operator", func(operator *props) {
			operator.Pattern = "^(In|NotIn|Exists|DoesNotExist)$"
			operator.MaxLength = new(int64(len("DoesNotExist")))
		})
		const rule = "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)"
		require(expression, rule, "In and NotIn need values, and the other operators take none")
	})
}

// tightenEntry is for one item of the list "containers".
func tightenEntry(entry *props) {
	setPattern(entry, "name", namePattern)
	require(entry, "has(self.livenessProbe) || has(self.readinessProbe) || has(self.startupProbe)", "the entry overrides no probe")
	for _, k := range engine.Kinds() {
		edit(entry, k.Key(), func(rule *props) { tightenRule(rule, k) })
		for _, original := range engine.Kinds() {
			const noChain = "!has(self.%[1]s) || !has(self.%[1]s.from) || self.%[1]s.from != '%[2]s' || " +
				"!has(self.%[2]s) || !has(self.%[2]s.from)"
			require(entry, fmt.Sprintf(noChain, k.Key(), original.Key()), "from must name another probe, which does not use from itself")
		}
	}
	refuseNulls(entry)
}

// refuseNulls works at every depth. The API server would drop a null in silence, and the user most likely meant to remove something.
func refuseNulls(s *props) {
	for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
		edit(s, key, func(child *props) {
			child.Nullable = true
			refuseNulls(child)
		})
		forbid(s, hasNull(key))
	}
}

// tightenRule is for the override of one probe.
func tightenRule(rule *props, k engine.Kind) {
	if k == engine.Readiness {
		require(rule, "!has(self.terminationGracePeriodSeconds)", "a readiness probe takes no terminationGracePeriodSeconds")
	} else {
		edit(rule, "successThreshold", func(s *props) { s.Maximum = new(1.0) })
		edit(rule, "atLeast.successThreshold", func(s *props) { s.Maximum = new(1.0) })
	}
	tightenAddresses(rule)
	edit(rule, "httpGet", tightenHTTPGet)
	edit(rule, "exec.command", tightenCommand)
	for _, handler := range engine.HandlerTypes() {
		require(rule, fmt.Sprintf("!has(self.from) || !has(self.%s)", handler), "from takes the place of a handler")
	}
	tightenPatchDirective(rule)
	tightenStrategy(rule)
	require(rule, "!has(self.budgetSeconds) || !has(self.failureThreshold)", "budgetSeconds takes the place of failureThreshold")
	tightenBounds(rule)
}

// settingKeys lists the keys of a rule that set something, and so contradict removing the probe.
func settingKeys() []string {
	var keys []string
	for _, handler := range engine.HandlerTypes() {
		keys = append(keys, string(handler))
	}
	for _, f := range engine.NumberFields() {
		keys = append(keys, string(f))
	}
	return append(keys, "from", "budgetSeconds", "atLeast", "atMost")
}

// tightenPatchDirective uses plain OpenAPI, because CEL cannot name "$patch".
func tightenPatchDirective(rule *props) {
	for _, key := range settingKeys() {
		forbid(rule, hasOneOf("$patch", "delete"), has(key))
	}
	forbid(rule, hasOneOf("$patch", "merge"), hasOneOf("strategy", "Replace", "AddIfMissing", "Remove"))
	forbid(rule, hasOneOf("$patch", "replace"), hasOneOf("strategy", "Merge", "AddIfMissing", "Remove"))
	forbid(rule, hasOneOf("$patch", "delete"), hasOneOf("strategy", "Merge", "Replace", "AddIfMissing"))
	forbid(rule, hasOneOf("$patch", "replace"), hasEmptyObject("exec"))
}

func tightenStrategy(rule *props) {
	requireWith := func(strategy engine.Strategy, condition, message string) {
		require(rule, fmt.Sprintf("!has(self.strategy) || self.strategy != '%s' || %s", strategy, condition), message)
	}
	var setsSomething []string
	for _, key := range settingKeys() {
		setsSomething = append(setsSomething, "has(self."+key+")")
	}
	hasCompleteHandler := anyOf(
		"has(self.from)",
		"(has(self.exec) && has(self.exec.command))",
		"(has(self.httpGet) && has(self.httpGet.port))",
		"(has(self.tcpSocket) && has(self.tcpSocket.port))",
		"(has(self.grpc) && has(self.grpc.port))",
	)
	requireWith(engine.Remove, "!("+anyOf(setsSomething...)+")", "removing a probe takes no other field but ifHandler")
	requireWith(engine.Replace, "!has(self.exec) || has(self.exec.command)", "exec needs a command")
	requireWith(engine.AddIfMissing, "!has(self.ifHandler)", "AddIfMissing never applies with ifHandler")
	requireWith(engine.AddIfMissing, hasCompleteHandler, "AddIfMissing needs from, or a handler with its port or command")
}

// tightenBounds requires low <= value <= high. A value that is not given counts as low, so that the bounds are still compared.
func tightenBounds(rule *props) {
	for _, f := range engine.TimingFields() {
		low := fmt.Sprintf("self.?atLeast.?%s.orValue(0)", f)
		value := fmt.Sprintf("self.?%s.orValue(%s)", f, low)
		high := fmt.Sprintf("self.?atMost.?%s.orValue(2147483647)", f)
		require(rule, allOf(low+" <= "+value, value+" <= "+high), string(f)+" and its bounds contradict one another")
	}
}

func tightenAddresses(rule *props) {
	for _, path := range []string{"httpGet.port", "tcpSocket.port", "grpc.port"} {
		edit(rule, path, func(port *props) {
			port.Minimum = new(1.0)
			port.Maximum = new(65535.0)
		})
	}
	for _, path := range []string{"httpGet.host", "tcpSocket.host"} {
		edit(rule, path, func(host *props) {
			host.Description = `In a cluster a policy may only clear this, with "": ` +
				"Pod Security would refuse the pod, and it aims the kubelet elsewhere."
			require(host, "self == ''", "in a cluster a policy may clear host, but not set it")
		})
	}
}

func tightenHTTPGet(httpGet *props) {
	require(httpGet, "self.?protocol.orValue('') != 'HTTP2' || self.?scheme.orValue('') != 'HTTPS'", "protocol HTTP2 needs scheme HTTP")
	edit(httpGet, "httpHeaders.[]", func(header *props) {
		header.Required = []string{"name"}
		setPattern(header, "name", `^[-A-Za-z0-9]+$`)
		setPattern(header, "value", `^[^\x00-\x08\x0a-\x1f\x7f]*$`)
	})
}

func tightenCommand(command *props) {
	command.Items.Schema.MaxLength = new(longestArgument)
	require(command, "self[0] != ''", "the command's program is empty")
	startsWithProgram := anyOf(
		`!self[0].matches(r'[ \t\n]')`,
		`(size(self) > 1 && !self[0].matches('[|&;<>]'))`,
		`self[0].matches(r'`+pathWithSpaces+`')`,
	)
	require(command, startsWithProgram, "the command is one string, so it never runs; split it into a list")
}
