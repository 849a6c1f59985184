package shell

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/probesmith/probesmith/internal/model"
)

// call reads one command, whose words are expanded.
func (r *reader) call(words []Word, f *frame, in context) {
	in.depth++
	if len(words) == 0 {
		return
	}
	if in.depth > deepestCall {
		r.run.CanFail = true
		return
	}
	name := words[0].Text
	if declared, isFunction := f.functions[name]; isFunction {
		r.function(declared, words[1:], f, in)
		return
	}
	isInShell := f.variables != nil
	if (isInShell && r.builtin(words, f, in)) || r.wrapper(words, f, in) || r.mountedProgram(words, f, in) {
		return
	}
	call := &Call{Name: words[0], Args: words[1:]}
	if IsKnown(path.Base(name)) {
		call.Program = Program(name)
	}
	r.add(call, f, in)
}

// function reads a call of a function, which has its own arguments.
func (r *reader) function(declared function, arguments []Word, f *frame, in context) {
	outer := f.arguments
	f.arguments = append([]string{outer[0]}, Texts(arguments)...)
	f.from(declared.origin, func() { r.statement(declared.body, f, in) })
	f.arguments = outer
}

func (r *reader) add(call *Call, f *frame, in context) {
	call.shell = f
	call.Script = f.file
	call.Use = in.use
	call.HasInput = in.hasInput
	call.OutputIsRead = in.outputIsRead
	call.IsConditional = in.isConditional
	if in.shellWaits {
		call.Beside = f.inline
	}
	r.run.Calls = append(r.run.Calls, call)
	if !call.AlwaysPasses() {
		r.mayFail(in)
	}
}

// AlwaysPasses reports whether the program exits with 0 whatever it is given.
func (c *Call) AlwaysPasses() bool {
	switch c.Program {
	case "true", ":", "echo", "printf", "sleep":
		return true
	case "wc", "head", "tail", "cat", "tee", "tr", "cut", "sort":
		isFile := func(word Word) bool { return strings.Contains(word.Text, "/") }
		return c.HasInput && !slices.ContainsFunc(c.Args, isFile)
	}
	return false
}

// builtin reads a command that changes the shell itself, and reports whether it was one.
func (r *reader) builtin(words []Word, f *frame, in context) bool {
	arguments := Texts(words[1:])
	switch words[0].Text {
	case "exit", "return":
		if !slices.Equal(arguments, []string{"0"}) {
			r.run.CanFail = true
		}
	case "set":
		asked := Invoke(arguments)
		f.stopsOnError = f.stopsOnError || asked.stopsOnError
		f.failsWithPipe = f.failsWithPipe || asked.failsWithPipe
		if asked.Operand >= 0 && !strings.HasPrefix(arguments[asked.Operand], "+") {
			f.forgetArguments()
		}
	case "shift":
		f.forgetArguments()
	case "read", "getopts", "unset":
		for _, name := range arguments {
			f.variables[name] = Unknown
		}
		r.mayFail(in)
	case "trap", "eval":
		r.run.CanFail = true
		r.add(&Call{}, f, in)
	case "exec":
		in.use = f.exitUse
		r.call(words[1:], f, in)
	case ".", "source":
		r.source(words, f, in)
	default:
		return false
	}
	return true
}

func (f *frame) forgetArguments() {
	const mostNamed = 9
	f.arguments = append([]string{f.arguments[0]}, slices.Repeat([]string{Unknown}, mostNamed)...)
}

// source reads a file in the same shell. One that is not in sight may do anything, such as exit.
func (r *reader) source(words []Word, f *frame, in context) {
	if len(words) < 2 {
		return
	}
	file := r.file(words[1].Text)
	if file.State != model.FileInSight {
		r.run.CanFail = true
		r.add(&Call{}, f, in)
		return
	}
	f.from(origin{file: words[1].Text}, func() { r.script(file.Text, f, in) })
}

// wrapper reads a program that only starts another, and reports whether it was one.
func (r *reader) wrapper(words []Word, f *frame, in context) bool {
	arguments := words[1:]
	switch name := Program(words[0].Text); {
	case name == "timeout":
		r.timeout(arguments, f, in)
	case name == "env":
		r.env(arguments, f, in)
	case (name == "gosu" || name == "su-exec") && len(arguments) > 1:
		r.call(arguments[1:], f, in)
	case name == "busybox" && len(arguments) > 0:
		r.call(arguments, f, in)
	case strings.HasPrefix(name, "python") && len(arguments) > 1 && arguments[0].Text == "-m":
		r.call(arguments[1:], f, in)
	case IsShell(name) && name != "zsh" && name != "ksh": // the parser does not know all of their syntax
		return r.shell(words, f, in)
	default:
		return false
	}
	return true
}

func (r *reader) env(arguments []Word, f *frame, in context) {
	for len(arguments) > 0 && (strings.Contains(arguments[0].Text, "=") || strings.HasPrefix(arguments[0].Text, "-")) {
		arguments = arguments[1:]
	}
	first := len(r.run.Calls)
	r.call(arguments, f, in)
	for _, call := range r.run.Calls[first:] {
		call.isUnderEnv = true
	}
}

// Sets reports whether the command may have set a variable for the call.
func (c *Call) Sets(name string) bool {
	return c.isUnderEnv || c.shell.sets(name) || c.shell.sets(Unknown)
}

func (r *reader) timeout(arguments []Word, f *frame, in context) {
	for len(arguments) > 1 && strings.HasPrefix(arguments[0].Text, "-") {
		if takesValue := slices.Contains([]string{"-s", "-k", "--signal", "--kill-after"}, arguments[0].Text); takesValue {
			arguments = arguments[1:]
		}
		arguments = arguments[1:]
	}
	r.mayFail(in)
	if len(arguments) < 2 {
		return
	}
	first := len(r.run.Calls)
	r.call(arguments[1:], f, in)
	for _, call := range r.run.Calls[first:] {
		call.Timeout = cmp.Or(call.Timeout, Duration(arguments[0].Text))
	}
}

// Duration reads a time such as "5", "2.5s" or "500ms". It returns zero for anything else.
func Duration(text string) time.Duration {
	if value, err := time.ParseDuration(text); err == nil {
		return value
	}
	value, _ := time.ParseDuration(text + "s")
	return value
}

// shell reads a start of a shell, and reports whether its script is in sight.
func (r *reader) shell(words []Word, f *frame, in context) bool {
	invocation := Invoke(Texts(words[1:]))
	if invocation.Operand < 0 {
		return false
	}
	operands := words[1+invocation.Operand:]
	script := operands[0]
	inner := f.child(in)
	inner.options = invocation.options
	if invocation.IsInline {
		if !IsKnown(script.Text) {
			return false
		}
		inner.inline = script.Text
		inner.arguments = Texts(operands[1:])
		if len(inner.arguments) == 0 {
			inner.arguments = []string{words[0].Text}
		}
		if script.place.end == wholeArgument && strings.ContainsAny(script.Text, " \n") {
			inner.inlineArgument = script.place.argument
		}
		r.script(script.Text, inner, in.started())
		return true
	}
	if file, _, hasMore := strings.Cut(script.Text, " "); hasMore && strings.HasSuffix(file, ".sh") && script.place.end == wholeArgument {
		r.fail(&Fault{Kind: ArgumentsInPath, Script: file}, in)
	}
	return r.scriptFile(operands, r.file(script.Text), inner, in)
}

// child returns the state of a shell that this one starts.
func (f *frame) child(in context) *frame {
	return &frame{
		parent:    f,
		variables: map[string]string{},
		functions: map[string]function{},
		origin:    origin{file: f.file},
		exitUse:   in.use,
	}
}

// sets reports whether the shell, or one above it, has set a variable. It is false for a nil frame.
func (f *frame) sets(name string) bool {
	for ; f != nil; f = f.parent {
		if _, isSet := f.variables[name]; isSet {
			return true
		}
	}
	return false
}

// started returns the context of the script of a shell that is started in this one.
func (in context) started() context {
	in.isTested = false
	in.shellWaits = false
	return in
}

func (r *reader) file(name string) model.MountedFile {
	if r.setup == nil || !strings.HasPrefix(name, "/") || !IsKnown(name) {
		return model.MountedFile{}
	}
	return r.setup.File(path.Clean(name))
}

// mountedProgram reads a script that is run by its path, and reports whether it is in sight.
func (r *reader) mountedProgram(words []Word, f *frame, in context) bool {
	file := r.file(words[0].Text)
	if file.State == model.FileUnknown {
		return false
	}
	inner := f.child(in)
	interpreter, flags := interpreterOf(file.Text)
	if file.State == model.FileInSight && !file.IsExecutable {
		r.fail(&Fault{Kind: NotExecutable, Script: words[0].Text, Interpreter: interpreter}, in)
	}
	inner.options = Invoke(flags).options
	return interpreter != "" && r.scriptFile(words, file, inner, in)
}

// interpreterOf returns the shell that a script's first line names, with its flags. It returns "" for any other language.
func interpreterOf(script string) (name string, flags []string) {
	first, _, _ := strings.Cut(script, "\n")
	line, isNamed := strings.CutPrefix(first, "#!")
	if !isNamed {
		return "sh", nil
	}
	words := strings.Fields(line)
	if i := slices.IndexFunc(words, IsShell); i >= 0 {
		return Program(words[i]), words[i+1:]
	}
	return "", nil
}

// scriptFile takes the file's path and its arguments, and reports whether the file is in sight.
func (r *reader) scriptFile(words []Word, file model.MountedFile, inner *frame, in context) bool {
	if file.State == model.FileAbsent {
		r.fail(&Fault{Kind: NotInConfigMap, Script: words[0].Text}, in)
	}
	if file.State != model.FileInSight {
		return false
	}
	inner.file = words[0].Text
	inner.arguments = Texts(words)
	r.script(file.Text, inner, in.started())
	return true
}

func (r *reader) script(text string, f *frame, in context) {
	if len(text) > longestScript || !r.afford(len(text)) {
		r.run.CanFail = true
		r.add(&Call{}, f, in)
		return
	}
	parsed, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err == nil {
		r.statements(parsed.Stmts, f, in)
		return
	}
	r.run.CanFail = true
	r.add(&Call{}, f, in)
	// The kubelet turns $$ into $, and a template may still have placeholders, so such a text is not what the shell gets.
	isFinal := !strings.Contains(text, "$$") && !strings.Contains(text, "{{")
	if fault, isSyntax := errors.AsType[syntax.ParseError](err); isSyntax && fault.Incomplete && isFinal {
		r.fail(&Fault{Kind: BadSyntax, Script: f.file, Line: fault.Pos.Line()}, in)
	}
}

// fail notes the first fault that is sure to be met and to matter.
func (r *reader) fail(fault *Fault, in context) {
	r.run.CanFail = true
	if r.run.Fault == nil && !in.isConditional && in.use == Decisive {
		r.run.Fault = fault
	}
}
