package lint

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/syntax/shell"
	"github.com/probesmith/probesmith/probe/engine"
)

// scriptRules are about what the command of an exec probe does, with the scripts that it runs.
var scriptRules = []*Rule{
	{
		Rule: model.Rule{
			Name:     "exec-cannot-pass",
			Severity: engine.SeverityWarning,
			Summary:  "A command fails however healthy the program is",
			Reason: "The script has an unclosed quote or block, is missing from the mounted ConfigMap, or is not executable. " +
				"Or redis-cli has no command. Or pgrep looks for a name of over 15 characters, which no process can have.",
			Hint: "correct the command",
		},
		Bad: `readinessProbe:
  exec: {command: [pgrep, provisioner-localpv]}`,
		Good: `readinessProbe:
  exec: {command: [pgrep, -f, provisioner-localpv]}`,
		spansProbes: true,
		eachHandler: withScript(execCannotPass),
	},
	{
		Rule: model.Rule{
			Name:     "exec-weak-check",
			Severity: engine.SeverityWarning,
			Summary:  "A command passes when the program is unhealthy",
			Reason: "A script may ignore the exit code of its check, and a search for a process may find the probe itself. " +
				"curl without -f exits with 0 on an HTTP error, and redis-cli on an error reply. " +
				"It is only info where that may be intended: for curl in liveness, for mysqladmin ping, and for a command such as true.",
			Hint: "make the exit code follow the program's health",
		},
		Bad: `readinessProbe:
  exec: {command: [curl, -s, localhost:8080/healthz]}
  timeoutSeconds: 5`,
		Good: `readinessProbe:
  exec: {command: [curl, -sf, localhost:8080/healthz]}
  timeoutSeconds: 5`,
		spansProbes: true,
		eachHandler: withScript(execWeakCheck),
	},
	{
		Rule: model.Rule{
			Name:     "exec-timeout",
			Severity: engine.SeverityWarning,
			Summary:  "An exec probe's timeout is too short for its command",
			Reason: "Starting a process in a container can take most of the default second on a busy node, and a timeout counts as a " +
				"failure. That is a warning for liveness, and info for the others. A heavy program needs 5 s. " +
				"A command's own timeout is never reached if it is as long as the probe's. " +
				"Commands such as cat and test are not reported.",
			Hint: "raise timeoutSeconds",
		},
		Bad: `livenessProbe:
  exec: {command: [pg_isready]}`,
		Good: `livenessProbe:
  exec: {command: [pg_isready]}
  timeoutSeconds: 5`,
		spansProbes: true,
		eachHandler: withScript(execTimeout),
	},
	{
		Rule: model.Rule{
			Name:     "exec-heavy",
			Severity: engine.SeverityWarning,
			Summary:  "A container's probes start a heavy program more often than every 30 s",
			Reason: "mongosh, rabbitmq-diagnostics, nodetool, celery and the like each start a runtime, whose CPU and memory count " +
				"against the container's limits. Liveness and readiness are counted together. " +
				"It is a warning from six starts a minute, and otherwise info.",
			Hint: "use a network probe, or lengthen periodSeconds",
		},
		Bad: `livenessProbe:
  exec: {command: [rabbitmq-diagnostics, ping]}
  timeoutSeconds: 10`,
		Good: `livenessProbe:
  exec: {command: [rabbitmq-diagnostics, ping]}
  timeoutSeconds: 10
  periodSeconds: 60`,
		eachContainer: execHeavy,
	},
}

func withScript(rule func(*check, *script)) func(*check) {
	return withCommand(func(c *check, _ command) { rule(c, c.script()) })
}

func execCannotPass(c *check, s *script) {
	if s.Fault != nil {
		c.reportFault(s)
		return
	}
	for i := range s.calls {
		started := &s.calls[i]
		if started.IsConditional || started.Use == shell.Ignored {
			continue
		}
		if started.lacksOperand() && started.OutputIsRead {
			f := c.reportCommand("%s%s is given no command, so it prints nothing", started.Program, started.where())
			f.Hint = "give it a command, such as ping"
			f.offerCommand(started.lastWord().InsertAfter(s.command, "ping"))
			return
		}
		if search := readSearch(started); search.isTooLong() && started.Use == shell.Decisive {
			f := c.reportCommand("pgrep%s looks for a name of more than 15 characters, and the kernel keeps only 15", started.where())
			f.Hint = "add -f, to match the whole command line"
			if started.Beside == "" && !search.isExact {
				f.offerCommand(started.Name.InsertAfter(s.command, "-f"))
			}
			return
		}
	}
}

func (c *check) reportFault(s *script) {
	switch fault := s.Fault; fault.Kind {
	case shell.BadSyntax:
		name := "the script"
		if fault.Script != "" {
			name = fault.Script
		}
		f := c.reportCommand("%s has a quote, bracket or block on line %d that is never closed", name, fault.Line)
		f.Hint = "add the missing quote, bracket or keyword"
	case shell.NotInConfigMap:
		f := c.reportCommand("%s is not in the ConfigMap that is mounted at that path", fault.Script)
		f.Hint = "correct the path, or add the file"
	case shell.NotExecutable:
		f := c.reportCommand("%s is mounted from a ConfigMap, and is not executable", fault.Script)
		f.Hint = "give the volume defaultMode: 0755, or have a shell run the file"
		if fault.Interpreter != "" && s.command[0] == fault.Script {
			f.offerCommand(slices.Concat([]string{fault.Interpreter}, s.command))
		}
	case shell.ArgumentsInPath:
		f := c.reportCommand("the shell takes %s and the words after it as the name of one file", fault.Script)
		f.Hint = "make each word an argument of its own"
		if last := len(s.command) - 1; strings.HasPrefix(s.command[last], fault.Script) && !strings.ContainsAny(s.command[last], `"'$|&;`) {
			f.offerCommand(slices.Concat(s.command[:last], command(strings.Fields(s.command[last]))))
		}
	}
}

// lacksOperand reports whether a client is left to read commands from an input that is empty.
func (c *call) lacksOperand() bool {
	return c.client != nil && c.client.needsOperand && c.operands == nil && !c.hasUnknownWord && !c.HasInput && !c.has(c.client.detourFlags)
}

func (c *call) lastWord() shell.Word {
	if len(c.Args) == 0 {
		return c.Name
	}
	return c.Args[len(c.Args)-1]
}

// search is a call of pgrep or grep with one known pattern. It is zero for any other call.
type search struct {
	program, pattern                  string
	isExact, isOfWholeLine, isInverse bool
}

func readSearch(c *call) (s search) {
	if c.Program != "pgrep" && c.Program != "grep" {
		return s
	}
	for _, argument := range shell.Texts(c.Args) {
		letters, isFlag := strings.CutPrefix(argument, "-")
		switch {
		case isFlag && strings.Trim(letters, "xfvqlaiE") != "", !isFlag && s.pattern != "", !shell.IsKnown(argument):
			return search{}
		case isFlag:
			s.isExact = s.isExact || strings.Contains(letters, "x")
			s.isOfWholeLine = s.isOfWholeLine || strings.Contains(letters, "f")
			s.isInverse = s.isInverse || strings.Contains(letters, "v")
		default:
			s.pattern = argument
		}
	}
	s.program = c.Program
	return s
}

func (s search) isTooLong() bool {
	const longestProcessName = 15
	isPlain := regexp.QuoteMeta(s.pattern) == s.pattern
	return s.program == "pgrep" && !s.isOfWholeLine && !s.isInverse && isPlain && len(s.pattern) > longestProcessName
}

// matches reports whether the search would find a command line.
func (s search) matches(line string) bool {
	if s.pattern == "" || s.isExact || s.isInverse {
		return false
	}
	pattern, err := regexp.Compile(s.pattern)
	return err == nil && pattern.MatchString(line)
}

// findsItself reports whether a search for a process matches the probe's own shell, or its grep.
func (c *call) findsItself() bool {
	switch s := readSearch(c); s.program {
	case "pgrep":
		return s.isOfWholeLine && c.Beside != "" && !c.OutputIsRead && s.matches("sh -c "+c.Beside)
	case "grep":
		listsArguments := func(w shell.Word) bool { return listHas("aux -aux auxww ax -ef", w.Text) }
		isAfterPS := c.From != nil && c.From.Program == "ps" && slices.ContainsFunc(c.From.Args, listsArguments)
		return isAfterPS && !c.OutputIsRead && s.matches("grep "+s.pattern)
	}
	return false
}

func execWeakCheck(c *check, s *script) {
	if !s.CanFail {
		c.reportNoFailure(s)
		return
	}
	for i := range s.calls {
		started := &s.calls[i]
		switch {
		case started.Use == shell.Ignored:
		case started.findsItself():
			f := c.reportCommand("%s%s finds the probe's own command line, so it always passes", started.Program, started.where())
			f.Hint = "run pgrep with no shell around it, or put the pattern's first letter in brackets, as in [n]ginx"
			return
		case started.lacksOperand() && !started.OutputIsRead:
			f := c.reportCommand("%s%s is given no command, so it checks nothing", started.Program, started.where())
			f.Hint = "give it a command, such as ping"
			return
		case started.lies(c.probe.Kind):
			c.reportLie(s, started)
			return
		}
	}
}

func (c *check) reportNoFailure(s *script) {
	if slices.ContainsFunc(s.calls, func(started call) bool { return !started.AlwaysPasses() }) {
		c.reportCommand("the script always exits with 0, even if its checks fail")
		return
	}
	f := c.reportCommand("the command checks nothing")
	f.Severity = engine.SeverityInfo
	f.Hint = "check the program, or remove the probe"
	f.offerField("strategy", "Remove")
}

// lies reports whether a kind of probe relies on an exit code that may be 0 after a failure.
func (c *call) lies(k engine.Kind) bool {
	if c.client == nil || c.client.lie == nil || c.OutputIsRead || c.hasUnknownWord {
		return false
	}
	lie := c.client.lie
	writesFile := false
	if target, hasOutput := c.flag("-o --output -D"); hasOutput {
		writesFile = target != "/dev/null"
	}
	return c.startsWith(lie.subcommand) && !c.has(lie.unless) && !writesFile && (k != engine.Liveness || !lie.suitsLiveness)
}

func (c *check) reportLie(s *script, started *call) {
	lie := started.client.lie
	f := c.reportCommand("%s", lie.message)
	f.Hint = lie.hint + started.where()
	if lie.isMild || c.probe.Kind == engine.Liveness {
		f.Severity = engine.SeverityInfo
	}
	switch last := started.lastWord(); {
	case lie.flag != "":
		f.offerCommand(started.Name.InsertAfter(s.command, lie.flag))
	case lie.filter == "":
	case last.IsInScript():
		f.offerCommand(last.InsertAfter(s.command, lie.filter))
	case !s.command.hasInterpreter() && started.Script == "" && slices.Equal(secret.InCommand(s.command), s.command):
		isFilter := func(word string) bool { return word == lie.filter }
		f.offerCommand(asScript(plainShell, append(slices.Clone(s.command), lie.filter), isFilter))
	}
}

func execTimeout(c *check, s *script) {
	timeout, known := c.probe.Value(engine.FieldTimeout)
	if !known || c.writesZeroTimeout() {
		return
	}
	var own time.Duration
	for i := range s.calls {
		own = max(own, s.calls[i].ownTimeout())
	}
	needed := int64(math.Ceil(own.Seconds())) + 1
	const path = string(engine.FieldTimeout)
	var f *draft
	switch heavy, _ := s.heavy(); {
	case heavy != nil && timeout < roomyTimeout:
		f = c.report(path, "%s has %d s to start %s and finish", heavy.Program, timeout, heavy.client.runtime)
		needed = max(needed, 2*roomyTimeout)
	case timeout == 1 && !s.isTrivial():
		f = c.report(path, "the command has 1 s to start and finish, and a timeout counts as a failure")
		needed = max(needed, roomyTimeout)
		if c.probe.Kind != engine.Liveness {
			f.Severity = engine.SeverityInfo
		}
	case own >= time.Duration(timeout)*time.Second:
		f = c.report(path, "the command has its own timeout of %v, but the kubelet stops it after %d s", own, timeout)
	default:
		return
	}
	f.offerField(atLeastTimeout, needed)
}

// heavyProbe is a probe that starts a heavy program for as long as the container runs.
type heavyProbe struct {
	probe   *engine.Resolved
	handler *engine.Action
	first   *call
	// starts is how many each attempt makes.
	starts, period int64
}

// calmSeconds is the least time between two starts that is not reported.
const calmSeconds = 30

func execHeavy(c *check) {
	var probes []heavyProbe
	var perMinute float64
	for _, k := range [...]engine.Kind{engine.Liveness, engine.Readiness} {
		c.probe = c.probes[k]
		period, known := c.probe.Value(engine.FieldPeriod)
		if !known || period <= 0 {
			continue
		}
		c.eachHandler(func(c *check) {
			if first, starts := c.script().heavy(); first != nil {
				probes = append(probes, heavyProbe{probe: c.probe, handler: c.handler, first: first, starts: starts, period: period})
				perMinute += float64(starts) * 60 / float64(period)
			}
		})
	}
	if perMinute <= 60/calmSeconds {
		return
	}
	c.probe, c.handler = probes[0].probe, probes[0].handler
	first := probes[0].first
	f := c.reportCommand("%s%s starts %s, %s times a minute", first.Program, first.where(), first.client.runtime, roundedRate(perMinute))
	if len(probes) > 1 {
		f.Message += " in liveness and readiness together"
	}
	const manyPerMinute = 6
	if perMinute < manyPerMinute {
		f.Severity = engine.SeverityInfo
	}
	// Liveness loses little as a TCP probe. Readiness keeps its check, which may tell more than an open port does.
	if port := c.ownPort(first); c.probe.Kind == engine.Liveness && c.takesTCP(port) {
		f.offer(append(calmPeriods(probes[1:]), set(engine.Liveness, "tcpSocket.port", port))...)
	}
	f.offer(calmPeriods(probes)...)
}

func roundedRate(rate float64) string { return strings.TrimSuffix(fmt.Sprintf("%.1f", rate), ".0") }

// calmPeriods returns the settings with which some probes together start a program every calmSeconds at most.
func calmPeriods(probes []heavyProbe) (settings override) {
	var starts int64
	for _, p := range probes {
		starts += p.starts
	}
	for _, p := range probes {
		if p.period < starts*calmSeconds {
			settings = append(settings, set(p.probe.Kind, "atLeast.periodSeconds", starts*calmSeconds))
		}
	}
	return settings
}
