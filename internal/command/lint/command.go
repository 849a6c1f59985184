package lint

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/probesmith/probesmith/internal/support/lazy"
)

// command is an exec probe's list of arguments.
type command []string

// program returns the name in a path such as "/bin/sh" or `C:\curl.exe`.
func program(word string) string {
	return strings.TrimSuffix(path.Base(strings.ReplaceAll(word, `\`, "/")), ".exe")
}

func isShell(word string) bool {
	switch program(word) {
	case "sh", "bash", "ash", "dash", "zsh", "ksh":
		return true
	}
	return false
}

// hasInterpreter reports whether some argument is a program that gives its own meaning to "$", "|" or ";".
func (c command) hasInterpreter() bool {
	return slices.ContainsFunc(c, func(word string) bool {
		switch strings.TrimRight(program(word), "0123456789.") {
		case "cmd", "powershell", "pwsh", "awk", "gawk", "jq", "perl", "php", "python", "ruby", "node", "find", "su", "sed":
			return true
		}
		return isShell(word)
	})
}

// scriptIndex returns the index of the script after a shell's -c, or -1.
func (c command) scriptIndex() int {
	shell := slices.IndexFunc(c, isShell)
	if shell < 0 {
		return -1
	}
	runsScript := false
	for i := shell + 1; i < len(c); i++ {
		word := c[i]
		switch {
		case strings.HasPrefix(word, "--"):
			continue
		case strings.HasPrefix(word, "-"):
			runsScript = runsScript || strings.Contains(word, "c")
			if strings.HasSuffix(word, "o") {
				i++ // -o pipefail
			}
		case runsScript:
			return i
		default:
			return -1
		}
	}
	return -1
}

// trivialPrograms only look at a file or a process. "1" and "2" are what is left of "2>&1" and ">&2".
var trivialPrograms = strings.Fields("cat test [ [[ true false ls stat echo exit grep pgrep pidof touch date 1 2")

// line returns what is run, and the index of the argument that holds it: a shell's script, or else the whole command.
func (c command) line() (string, int) {
	if i := c.scriptIndex(); i >= 0 {
		return strings.TrimSpace(c[i]), i
	}
	return strings.Join(c, " "), 0
}

func words(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return r <= ' ' || strings.ContainsRune("|&;()`\"'", r) })
}

// runs returns the first of some programs that is a word of the line, or "".
func runs(line string, programs ...string) string {
	if !slices.ContainsFunc(programs, func(name string) bool { return strings.Contains(line, name) }) {
		return ""
	}
	for _, word := range words(line) {
		if name := program(word); slices.Contains(programs, name) {
			return name
		}
	}
	return ""
}

// isTrivial reports whether each step of a line runs one of the trivialPrograms.
func isTrivial(line string) bool {
	startsStep := func(r rune) bool { return strings.ContainsRune("|&;\n(`", r) }
	for step := range strings.FieldsFuncSeq(line, startsStep) {
		stepWords := words(step)
		if len(stepWords) > 0 && !slices.Contains(trivialPrograms, program(stepWords[0])) {
			return false
		}
	}
	return true
}

// timeoutOption matches an option that sets a timeout. Its groups are the number and the unit.
var timeoutOption = lazy.Regexp(`(?:timeout|--max-time|\bcurl\b[^|;&]* -m|\bwget\b[^|;&]* -T|\bpg_isready\b[^|;&]* -t)` +
	`[ =]+(\d+(?:\.\d+)?)(ms|s|m)?(?:\s|$)`)

// ownTimeout returns the longest time that a line allows itself, or zero.
func ownTimeout(line string) (longest time.Duration) {
	if !strings.Contains(line, "time") && runs(line, "curl", "wget", "pg_isready") == "" {
		return 0
	}
	for _, match := range timeoutOption().FindAllStringSubmatch(line, -1) {
		number := match[1]
		unit := match[2]
		value, err := time.ParseDuration(number + cmp.Or(unit, "s"))
		// A large number with no unit is more likely milliseconds.
		if err == nil && (unit != "" || value < 500*time.Second) {
			longest = max(longest, value)
		}
	}
	return longest
}
