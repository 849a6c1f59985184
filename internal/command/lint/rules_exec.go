package lint

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/syntax/shell"
	"github.com/probesmith/probesmith/probe/engine"
)

// execRules are about how the command of an exec probe is written.
var execRules = []*Rule{
	{
		Rule: model.Rule{
			Name:     string(engine.CodeExecOneString),
			Severity: engine.SeverityError,
			Summary:  "A command is one string with spaces",
			Reason:   "No shell splits the command, so the whole string is taken as the name of a program.",
			Hint:     `split the command into a list, or run it with [sh, -c, "…"]`,
		},
		Bad: `readinessProbe:
  exec: {command: [cat /tmp/ready]}`,
		Good: `readinessProbe:
  exec: {command: [cat, /tmp/ready]}`,
		covers: []string{"exec-needs-shell", "exec-timeout", "liveness-equals-readiness"},
	},
	{
		Rule: model.Rule{
			Name:     "exec-needs-shell",
			Severity: engine.SeverityWarning,
			Summary:  "A command uses shell syntax without a shell",
			Reason:   "A pipe, a redirection or $NAME reaches the program as an ordinary argument.",
			Hint:     `run the command with [sh, -c, "…"]`,
		},
		Bad: `readinessProbe:
  exec: {command: [cat, /tmp/state, "|", grep, ready]}`,
		Good: `readinessProbe:
  exec: {command: [sh, -c, cat /tmp/state | grep ready]}`,
		spansProbes: true,
		covers:      []string{"exec-weak-check"},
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
		spansProbes: true,
		covers:      []string{"exec-weak-check", "exec-cannot-pass"},
		eachHandler: withCommand(execSplitScript),
	},
	{
		Rule: model.Rule{
			Name:     string(engine.CodeExecVarEmpty),
			Severity: engine.SeverityWarning,
			Summary:  "$(NAME) in a command is not expanded to the variable's value",
			Reason: "In a probe the kubelet expands only variables with a literal value. " +
				"A variable set by valueFrom becomes empty, which is an error. A variable that env does not list stays as written.",
			Hint: `let a shell read the variable: [sh, -c, "… $NAME"]`,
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
			Reason: "A distroless image has none of these programs. " +
				"On containerd each attempt ends in an error, which the kubelet discards. So the probe neither passes nor fails.",
			Hint: "use an httpGet, tcpSocket or grpc probe",
		},
		Bad: `image: example.com/app:1-distroless
readinessProbe:
  exec: {command: [sh, -c, test -f /tmp/ready]}`,
		Good: `image: example.com/app:1-distroless-debug
readinessProbe:
  exec: {command: [sh, -c, test -f /tmp/ready]}`,
		spansProbes: true,
		covers:      []string{"exec-weak-check", "exec-timeout"},
		eachHandler: withCommand(execNoShellImage),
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
)

func execNeedsShell(c *check, cmd command) {
	for i, argument := range cmd {
		if i == 0 || !strings.ContainsAny(argument, "$|&;<>") || cmd.hasInterpreter() {
			continue
		}
		if shellOperator().MatchString(argument) {
			f := c.report(argumentPath(i), "%q is passed on as an argument, because no shell runs the command", argument)
			f.offerScript(plainShell, cmd)
			return
		}
		if match := shellVariable().FindStringSubmatch(argument); match != nil {
			variable := match[1]
			if !strings.Contains(secret.InCommand(cmd)[i], variable) { // it may be a piece of a password
				variable = "what looks like a variable"
			}
			f := c.report(argumentPath(i), "%s is not expanded, because no shell runs the command", variable)
			f.offerScript(plainShell, cmd)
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
		f := c.report(argumentPath(i+1), "the shell runs only %q, without the arguments after it", secret.InCommand(cmd)[i])
		f.offerScript(cmd[:i], cmd[i:])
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
		for _, match := range shell.Reference().FindAllStringSubmatch(withoutEscapes, -1) {
			isDeclared := slices.ContainsFunc(c.container.Env(), func(v corev1.EnvVar) bool { return v.Name == match[1] })
			if !isDeclared {
				f := c.report(argumentPath(i), "%s stays as written, because the container's env does not list it", match[0])
				f.offerShellVariables(cmd)
				return
			}
		}
	}
}

func execNoShellImage(c *check, cmd command) {
	isDistroless := strings.Contains(c.container.Image, "distroless") && !strings.Contains(c.container.Image, "debug")
	name := shell.Program(cmd[0])
	if isDistroless && (shell.IsShell(name) || name == "curl" || name == "wget") {
		f := c.report(argumentPath(0), "the image is distroless, so it most likely has no %s", name)
		c.offerHTTPGet(f)
	}
}

// offerHTTPGet offers to have the kubelet make the request, if the command is no more than a plain one.
func (c *check) offerHTTPGet(f *draft) {
	calls := c.script().calls
	if len(calls) != 1 || calls[0].has("-H --header -u --user -X --request -d --data --cert") {
		return
	}
	r, connects := c.requestOf(&calls[0])
	if connects && r.protocol == overHTTP && r.port != 0 && isLocal(r.host) && shell.IsKnown(r.path) && secret.InText(r.path) == r.path {
		settings := override{set(f.kind, "httpGet.port", r.port), set(f.kind, "httpGet.path", r.path)}
		if r.isTLS {
			settings = append(settings, set(f.kind, "httpGet.scheme", "HTTPS"))
		}
		f.offer(settings...)
	}
}

// offerScript offers to join some words into the script of a shell, with their operators and variables left to work.
func (d *draft) offerScript(shellCommand, arguments []string) {
	if !slices.Equal(secret.InCommand(arguments), arguments) {
		return
	}
	joined := slices.Clone(arguments)
	for i, argument := range joined {
		if shellVariable().MatchString(argument) {
			if strings.ContainsAny(argument, "\"`\\") {
				return
			}
			joined[i] = `"` + argument + `"`
		}
	}
	isSyntax := func(word string) bool { return shellOperator().MatchString(word) || shellVariable().MatchString(word) }
	d.offerCommand(asScript(shellCommand, joined, isSyntax))
}

// offerShellVariables offers to turn each $(NAME) of a command with no shell into a variable that a shell reads.
func (d *draft) offerShellVariables(cmd command) {
	if cmd.hasInterpreter() {
		return
	}
	arguments := make([]string, len(cmd))
	for i, argument := range cmd {
		arguments[i] = shell.Reference().ReplaceAllString(argument, "$${$1}")
	}
	d.offerScript(plainShell, arguments)
}
