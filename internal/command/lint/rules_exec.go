package lint

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/probe/engine"
)

// execRules are about the commands of exec probes.
var execRules = []*Rule{
	{
		Rule: model.Rule{
			Name:     string(engine.CodeExecOneString),
			Severity: engine.SeverityError,
			Summary:  "A command is one string with spaces",
			Reason:   "No shell splits it, so the whole string is taken as the name of a program.",
			Hint:     `split it into a list, or run it with [sh, -c, "…"]`,
		},
		Bad: `readinessProbe:
  exec: {command: [cat /tmp/ready]}`,
		Good: `readinessProbe:
  exec: {command: [cat, /tmp/ready]}`,
	},
	{
		Rule: model.Rule{
			Name:     "exec-needs-shell",
			Severity: engine.SeverityWarning,
			Summary:  "A command uses shell syntax without a shell",
			Reason:   "A pipe, a redirection or $NAME reaches the program as an ordinary argument.",
			Hint:     `run it with [sh, -c, "…"]`,
		},
		Bad: `readinessProbe:
  exec: {command: [cat, /tmp/state, "|", grep, ready]}`,
		Good: `readinessProbe:
  exec: {command: [sh, -c, cat /tmp/state | grep ready]}`,
		eachHandler: withCommand(execNeedsShell),
	},
	{
		Rule: model.Rule{
			Name:     "exec-split-script",
			Severity: engine.SeverityWarning,
			Summary:  "A shell's script is split over several arguments",
			Reason:   "Only the first word after -c is run. The rest become $0, $1 and so on, which the script never reads.",
			Hint:     "join the script into one argument",
		},
		Bad: `readinessProbe:
  exec: {command: [sh, -c, test, -f, /tmp/ready]}`,
		Good: `readinessProbe:
  exec: {command: [sh, -c, test -f /tmp/ready]}`,
		eachHandler: withCommand(execSplitScript),
	},
	{
		Rule: model.Rule{
			Name:     string(engine.CodeExecVarEmpty),
			Severity: engine.SeverityWarning,
			Summary:  "$(NAME) in a command is not expanded to the variable's value",
			Reason: "In a probe the kubelet expands only variables with a literal value. " +
				"One set by valueFrom becomes empty, which is an error. One that env does not list stays as written.",
			Hint: `let a shell read it: [sh, -c, "… $NAME"]`,
		},
		Bad: `env:
  - name: FILE
    valueFrom: {configMapKeyRef: {name: app, key: file}}
readinessProbe:
  exec: {command: [cat, $(FILE)]}`,
		Good: `env:
  - name: FILE
    value: /tmp/ready
readinessProbe:
  exec: {command: [cat, $(FILE)]}`,
		eachHandler: withCommand(execVarUndeclared),
	},
	{
		Rule: model.Rule{
			Name:     "exec-no-shell-image",
			Severity: engine.SeverityWarning,
			Summary:  "A command needs a shell, curl or wget in a distroless image",
			Reason: "Such an image has none of them. " +
				"On containerd the attempt errors and is discarded, so the probe neither passes nor kills.",
			Hint: "use an httpGet, tcpSocket or grpc probe",
		},
		Bad: `image: example.com/app:1-distroless
readinessProbe:
  exec: {command: [sh, -c, test -f /tmp/ready]}`,
		Good: `image: example.com/app:1-distroless-debug
readinessProbe:
  exec: {command: [sh, -c, test -f /tmp/ready]}`,
		eachHandler: withCommand(execNoShellImage),
	},
	{
		Rule: model.Rule{
			Name:     "exec-weak-check",
			Severity: engine.SeverityInfo,
			Summary:  "A command passes when the program is unhealthy",
			Reason: "curl exits with 0 on an HTTP error unless it has -f. A script that ends in a success hides what went before. " +
				"pgrep matches parts of names, and with -f the probe's own shell.",
			Hint: "make the exit code follow the program's health",
		},
		Bad: `readinessProbe:
  exec: {command: [curl, -s, localhost:8080/healthz]}
  timeoutSeconds: 5`,
		Good: `readinessProbe:
  exec: {command: [curl, -sf, localhost:8080/healthz]}
  timeoutSeconds: 5`,
		eachHandler: withCommand(execWeakCheck),
	},
	{
		Rule: model.Rule{
			Name:     "exec-timeout",
			Severity: engine.SeverityWarning,
			Summary:  "An exec probe's timeout is too short for its command",
			Reason: "Starting a process in a container can take most of the default second on a busy node, and a timeout counts as a " +
				"failure. A command's own timeout is never reached if it is as long as the probe's. " +
				"Commands such as cat and test are not reported.",
			Hint: "raise timeoutSeconds",
		},
		Bad: `livenessProbe:
  exec: {command: [pg_isready]}`,
		Good: `livenessProbe:
  exec: {command: [pg_isready]}
  timeoutSeconds: 5`,
		eachHandler: withCommand(execTimeout),
	},
	{
		Rule: model.Rule{
			Name:     "exec-heavy",
			Severity: engine.SeverityInfo,
			Summary:  "A probe starts a heavy program more often than every 30 s",
			Reason: "rabbitmqctl, rabbitmq-diagnostics, mongosh, celery and java each start a runtime, whose CPU and memory count " +
				"against the container's limits.",
			Hint: "use a network probe, or lengthen periodSeconds",
		},
		Bad: `livenessProbe:
  exec: {command: [rabbitmq-diagnostics, ping]}
  timeoutSeconds: 10`,
		Good: `livenessProbe:
  exec: {command: [rabbitmq-diagnostics, ping]}
  timeoutSeconds: 10
  periodSeconds: 60`,
		eachHandler: withCommand(execHeavy),
	},
}

func withCommand(rule func(*check, command)) func(*check) {
	return func(c *check) {
		if len(c.handler.Command) > 0 {
			rule(c, c.handler.Command)
		}
	}
}

func argumentPath(i int) string { return fmt.Sprintf("exec.command[%d]", i) }

var (
	shellOperator = lazy.Regexp(`^(\|\|?|&&|;|<|>>?|[12&]?>>?(&[12]|/\S+)?)$`)
	shellVariable = lazy.Regexp(`(?:^|[^$])(\$[A-Z_][A-Z0-9_]+|\$\{\w+\})`)
	kubeVariable  = lazy.Regexp(`\$\(([A-Za-z_][\w.-]*)\)`)
)

func execNeedsShell(c *check, cmd command) {
	for i, argument := range cmd {
		if i == 0 || !strings.ContainsAny(argument, "$|&;<>") || cmd.hasInterpreter() {
			continue
		}
		if shellOperator().MatchString(argument) {
			c.report(argumentPath(i), "%q is passed on as an argument, because no shell runs the command", argument)
			return
		}
		if match := shellVariable().FindStringSubmatch(argument); match != nil {
			variable := match[1]
			if !strings.Contains(secret.InCommand(cmd)[i], variable) { // it may be a piece of a password
				variable = "what looks like a variable"
			}
			c.report(argumentPath(i), "%s is not expanded, because no shell runs the command", variable)
			return
		}
	}
}

func execSplitScript(c *check, cmd command) {
	i := cmd.scriptIndex()
	if i < 0 || i == len(cmd)-1 {
		return
	}
	if isOneWord := !strings.ContainsAny(cmd[i], " \t\n$"); isOneWord {
		c.report(argumentPath(i+1), "the shell runs only %q, without the arguments after it", secret.InCommand(cmd)[i])
	}
}

func execVarUndeclared(c *check, cmd command) {
	if c.container.Part != nil || c.container.Env == nil {
		return // its variables are not all known
	}
	for i, argument := range cmd {
		if !strings.Contains(argument, "$(") || cmd.hasInterpreter() {
			continue
		}
		withoutEscapes := strings.ReplaceAll(argument, "$$", "")
		for _, match := range kubeVariable().FindAllStringSubmatch(withoutEscapes, -1) {
			isDeclared := slices.ContainsFunc(c.container.Env(), func(v corev1.EnvVar) bool { return v.Name == match[1] })
			if !isDeclared {
				c.report(argumentPath(i), "%s stays as written, because the container's env does not list it", match[0])
			}
		}
	}
}

func execNoShellImage(c *check, cmd command) {
	isDistroless := strings.Contains(c.container.Image, "distroless") && !strings.Contains(c.container.Image, "debug")
	name := program(cmd[0])
	if isDistroless && (isShell(name) || name == "curl" || name == "wget") {
		c.report(argumentPath(0), "the image is distroless, so it most likely has no %s", name)
	}
}

var (
	curlFailFlag   = lazy.Regexp(`\s(-[a-zA-Z]*f|--fail)`)
	alwaysPasses   = lazy.Regexp(`(^|[;\n]|\|\|)\s*(true|:|exit 0)\s*;?$`)
	canStillFail   = lazy.Regexp(`\bexit ([1-9$])|\bset -\w*e|\bexec\s`)
	pgrepExactFlag = lazy.Regexp(`\s(-[a-zA-Z]*x|--exact)|\^`)
)

func execWeakCheck(c *check, cmd command) {
	line, i := cmd.line()
	switch {
	case ignoresHTTPErrors(line):
		f := c.report(argumentPath(i), "curl passes on an HTTP error, such as 500")
		f.Hint = "add -f"
	case i > 0 && endsInSuccess(line, cmd[:i]):
		c.report(argumentPath(i), "the script ends in a success, whatever went before")
	case runs(line, "pgrep") != "" && !pgrepExactFlag().MatchString(line):
		f := c.report(argumentPath(i), "pgrep also matches a process that only has this text in its name")
		f.Hint = "add -x"
	}
}

// ignoresHTTPErrors reports whether a line runs curl without -f, and does not look at curl's output either.
func ignoresHTTPErrors(line string) bool {
	readsOutput := strings.ContainsAny(line, "|`") || strings.Contains(line, "$(")
	return !readsOutput && runs(line, "curl") != "" && !curlFailFlag().MatchString(line)
}

// endsInSuccess reports whether a script exits with 0 whatever happens. shell is the arguments before the script.
func endsInSuccess(script string, shell []string) bool {
	if !alwaysPasses().MatchString(script) || canStillFail().MatchString(script) {
		return false
	}
	stopsOnError := slices.ContainsFunc(shell, func(flag string) bool {
		return strings.HasPrefix(flag, "-") && strings.Contains(flag, "e")
	})
	return !stopsOnError || strings.Contains(script, "||")
}

func execTimeout(c *check, cmd command) {
	timeout, known := c.probe.Value(engine.FieldTimeout)
	if !known {
		return
	}
	line, _ := cmd.line()
	switch {
	case timeout == 1 && !isTrivial(line):
		c.report(string(engine.FieldTimeout), "the command has 1 s to start and finish, and a timeout counts as a failure")
	case timeout > 1:
		if own := ownTimeout(line); own >= time.Duration(timeout)*time.Second {
			c.report(string(engine.FieldTimeout), "the command allows itself %v, and the kubelet ends it after %d s", own, timeout)
		}
	}
}

func execHeavy(c *check, cmd command) {
	period, known := c.probe.Value(engine.FieldPeriod)
	if !known || period >= 30 {
		return
	}
	line, i := cmd.line()
	heavy := runs(line, "rabbitmqctl", "rabbitmq-diagnostics", "mongosh", "celery", "java")
	if heavy != "" && !isTrivial(line) {
		c.report(argumentPath(i), "%s is started every %d s", heavy, period)
	}
}
