// Package shell works out what a probe's command would run. It reads the command and its scripts, and runs nothing.
package shell

import (
	"path"
	"strings"
	"time"

	"github.com/probesmith/probesmith/internal/model"
)

// Run is what a command does, as far as its text and the scripts in sight tell.
type Run struct {
	// Calls holds the programs that it starts and the builtins that test something, in the order of the text.
	Calls []*Call
	// CanFail is false only if the command is sure to exit with 0.
	CanFail bool
	// Fault is nil unless something keeps the command from running.
	Fault *Fault
}

// Call is one start of a program.
type Call struct {
	// Program is a name without its folder. It is empty if it is not known.
	Program string
	// Name is the word that names the program, and Args are those after it.
	Name Word
	Args []Word
	// Script is the path of the mounted file that has the call. It is empty for a call in the command itself.
	Script string
	Use    Use
	// Timeout is that of the timeout program around it, or zero.
	Timeout time.Duration
	// From and To are its neighbours in a pipeline, or nil.
	From, To *Call
	// HasInput says that a pipe or a redirection feeds it.
	HasInput bool
	// OutputIsRead says that what it prints goes to a pipe, a variable or a file.
	OutputIsRead bool
	// IsConditional says that it stands in a branch, which may never be taken.
	IsConditional bool
	// Beside is the script after -c, if the shell that runs it is sure to be alive during the call.
	Beside string

	// shell is the one that starts it. isUnderEnv says that the program env stands between them, and may set any variable.
	shell      *frame
	isUnderEnv bool
}

// Use is what becomes of a call's outcome.
type Use uint8

// The uses.
const (
	// Ignored has no bearing on the command's exit code.
	Ignored Use = iota
	// Consulted is looked at by the script, which then decides.
	Consulted
	// Decisive makes the command fail when the call does.
	Decisive
)

// Fault is a reason why a command cannot run.
type Fault struct {
	Kind FaultKind
	// Script is the file concerned, or is empty for the script after -c.
	Script string
	// Line is where a syntax error is.
	Line uint
	// Interpreter is the shell that could run a file which is not executable.
	Interpreter string
}

// FaultKind is a sort of [Fault].
type FaultKind uint8

// The sorts of fault.
const (
	BadSyntax FaultKind = iota
	NotExecutable
	NotInConfigMap
	// ArgumentsInPath is a script's path and its arguments, given to a shell as one word.
	ArgumentsInPath
)

// Read takes a command as the kubelet does. setup is nil if nothing is known of the container.
func Read(command []string, setup model.Setup) *Run {
	r := &reader{run: &Run{}, setup: setup, budget: mostStatements}
	words := make([]Word, len(command))
	for i, argument := range command {
		words[i] = Word{Text: r.expandReferences(argument), place: place{argument: i, end: wholeArgument}}
	}
	r.call(words, &frame{}, context{use: Decisive})
	return r.run
}

// Program returns the name in a path such as "/bin/sh" or `C:\curl.exe`.
func Program(word string) string {
	return strings.TrimSuffix(path.Base(strings.ReplaceAll(word, `\`, "/")), ".exe")
}

// IsShell reports whether a word names a shell of the Bourne family.
func IsShell(word string) bool {
	switch Program(word) {
	case "sh", "bash", "ash", "dash", "zsh", "ksh":
		return true
	}
	return false
}

// Invocation is what a shell's arguments ask of it.
type Invocation struct {
	// Operand is the index of the script or of its file, or -1.
	Operand int
	// IsInline says that the operand is the script itself, as after -c.
	IsInline bool
	options
}

// options are those of a shell that bear on its exit code.
type options struct{ stopsOnError, failsWithPipe bool }

// Invoke reads the arguments after a shell's name.
func Invoke(arguments []string) Invocation {
	invocation := Invocation{Operand: -1}
	for i := 0; i < len(arguments); i++ {
		word := arguments[i]
		if strings.HasPrefix(word, "--") {
			continue
		}
		if !strings.HasPrefix(word, "-") {
			invocation.Operand = i
			break
		}
		invocation.IsInline = invocation.IsInline || strings.Contains(word, "c")
		invocation.stopsOnError = invocation.stopsOnError || strings.Contains(word, "e")
		if strings.HasSuffix(word, "o") && i+1 < len(arguments) {
			i++
			invocation.stopsOnError = invocation.stopsOnError || arguments[i] == "errexit"
			invocation.failsWithPipe = invocation.failsWithPipe || arguments[i] == "pipefail"
		}
	}
	return invocation
}
