package lint

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/internal/syntax/shell"
)

// command is an exec probe's list of arguments.
type command []string

// hasInterpreter reports whether some argument is a program that gives its own meaning to "$", "|" or ";".
func (c command) hasInterpreter() bool {
	return slices.ContainsFunc(c, func(word string) bool {
		switch strings.TrimRight(shell.Program(word), "0123456789.") {
		case "cmd", "powershell", "pwsh", "awk", "gawk", "jq", "perl", "php", "python", "ruby", "node", "find", "su", "sed":
			return true
		}
		return shell.IsShell(word)
	})
}

// scriptIndex returns the index of the script after a shell's -c, or -1.
func (c command) scriptIndex() int {
	at := slices.IndexFunc(c, shell.IsShell)
	if at < 0 {
		return -1
	}
	if invocation := shell.Invoke(c[at+1:]); invocation.IsInline && invocation.Operand >= 0 {
		return at + 1 + invocation.Operand
	}
	return -1
}

// asScript returns the command that has a shell run some words. It leaves those as they are for which isSyntax is true.
func asScript(shellCommand, arguments []string, isSyntax func(string) bool) []string {
	quoted := make([]string, len(arguments))
	for i, argument := range arguments {
		quoted[i] = argument
		if !isSyntax(argument) {
			quoted[i] = words.Command(argument)
		}
	}
	return append(slices.Clone(shellCommand), strings.Join(quoted, " "))
}

var plainShell = []string{"sh", "-c"}
