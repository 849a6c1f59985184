package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/probesmith/probesmith/internal/model"
)

// The limits on one command. What lies past them is not read, and may fail.
const (
	mostStatements = 5000
	deepestCall    = 12
	longestScript  = 64 << 10
)

// reader walks a command and its scripts once, through every branch.
type reader struct {
	run       *Run
	setup     model.Setup
	variables model.Variables
	// budget is how many more statements may be read.
	budget int
}

// afford takes the work on some bytes of text out of the budget, and reports whether that was enough.
func (r *reader) afford(bytes int) bool {
	const bytesPerStatement = 100
	r.budget -= bytes / bytesPerStatement
	return r.budget >= 0
}

// frame is the state of one shell.
type frame struct {
	options
	// parent is the shell that has started this one, or nil.
	parent *frame
	// arguments starts with $0.
	arguments []string
	variables map[string]string
	functions map[string]function
	// origin is where the statements that are being read are written.
	origin
	// inline is the script after -c, if the shell was started with one.
	inline string
	// exitUse is what becomes of the shell's exit code.
	exitUse Use
}

// origin is where some statements are written.
type origin struct {
	// file is the path of their script, or is empty.
	file string
	// inlineArgument is the index of the probe's argument that holds them, or 0.
	inlineArgument int
}

// function is one that a script has declared. It may be called from another script.
type function struct {
	body *syntax.Stmt
	origin
}

// from reads statements that are written at another origin, in the same shell.
func (f *frame) from(other origin, read func()) {
	outer := f.origin
	f.origin = other
	read()
	f.origin = outer
}

// context is how a statement stands in its script.
type context struct {
	use Use
	// isTested says that a failure here does not stop a shell with -e.
	isTested                              bool
	isConditional, hasInput, outputIsRead bool
	// shellWaits says that the shell has more to do, and so cannot replace itself with the program.
	shellWaits bool
	// inBackquotes says that the parser may have removed backslashes, so that its offsets cannot be trusted.
	inBackquotes bool
	depth        int
}

// tested returns the context of a condition.
func (in context) tested() context {
	in.use = Consulted
	in.isTested = true
	in.shellWaits = true
	return in
}

func (in context) branch() context {
	in.isConditional = true
	return in
}

// mayFail notes that something in a context can fail.
func (r *reader) mayFail(in context) {
	r.run.CanFail = r.run.CanFail || in.use == Decisive
}

func (r *reader) statements(list []*syntax.Stmt, f *frame, in context) {
	for i, statement := range list {
		own := in
		if i < len(list)-1 {
			own.use = useBefore(list[i+1], f, in)
			own.shellWaits = true
		}
		r.statement(statement, f, own)
	}
}

// useBefore returns what becomes of the outcome of a statement that another follows.
func useBefore(next *syntax.Stmt, f *frame, in context) Use {
	switch {
	case f.stopsOnError && !in.isTested:
		return f.exitUse
	case in.outputIsRead || readsStatus(next):
		return Consulted
	}
	return Ignored
}

// readsStatus reports whether a statement looks at the exit code before it.
func readsStatus(statement *syntax.Stmt) (reads bool) {
	syntax.Walk(statement, func(n syntax.Node) bool {
		if p, isParameter := n.(*syntax.ParamExp); isParameter && p.Param != nil {
			reads = reads || p.Param.Value == "?" || p.Param.Value == "PIPESTATUS"
		}
		return !reads
	})
	return reads || onlyWord([]*syntax.Stmt{statement}) == "exit"
}

func (r *reader) statement(s *syntax.Stmt, f *frame, in context) {
	r.budget--
	if r.budget < 0 {
		r.run.CanFail = true
		return
	}
	if s.Negated || s.Background {
		r.mayFail(in)
		in = in.tested()
	}
	for _, redirection := range s.Redirs {
		in = r.redirect(redirection, f, in)
	}
	switch command := s.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		r.simple(command, f, in)
	case *syntax.BinaryCmd:
		r.binary(command, f, in)
	case *syntax.Block:
		r.statements(command.Stmts, f, in)
	case *syntax.Subshell:
		r.statements(command.Stmts, f, in)
	case *syntax.IfClause:
		for clause := command; clause != nil; clause = clause.Else {
			r.statements(clause.Cond, f, in.tested())
			in = in.branch()
			r.statements(clause.Then, f, in)
		}
	case *syntax.FuncDecl:
		if command.Name != nil {
			f.functions[command.Name.Value] = function{body: command.Body, origin: f.origin}
		}
	case *syntax.DeclClause:
		r.assign(command.Args, f, in.tested())
	default:
		r.mayFail(in)
		r.consult(command, f, in)
	}
}

// consult reads the statements inside a loop, a case or a test, without following how those decide.
func (r *reader) consult(n syntax.Node, f *frame, in context) {
	in.use = max(in.use, Consulted)
	in.shellWaits = true
	syntax.Walk(n, func(inner syntax.Node) bool {
		switch inner := inner.(type) {
		case *syntax.WordIter:
			f.variables[inner.Name.Value] = Unknown
		case *syntax.CmdSubst:
			r.substitute(inner, f, in)
			return false
		case *syntax.ProcSubst:
			in.outputIsRead = true
		case *syntax.Stmt:
			r.statement(inner, f, in.branch())
			return false
		}
		return true
	})
}

// DevTCP is the Program of a call that stands for a redirection to /dev/tcp/HOST/PORT. Its Args are the host and the port.
const DevTCP = "/dev/tcp"

func (r *reader) redirect(redirection *syntax.Redirect, f *frame, in context) context {
	if redirection.Word == nil {
		return in
	}
	target := r.text(redirection.Word.Parts, f, in)
	if address, isTCP := strings.CutPrefix(target, DevTCP+"/"); isTCP {
		r.add(&Call{Program: DevTCP, Args: wordsOf(strings.Split(address, "/"))}, f, in)
	}
	switch redirection.Op {
	case syntax.DplOut:
	case syntax.RdrIn, syntax.RdrInOut, syntax.DplIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		in.hasInput = true
		r.mayFail(in)
	default:
		if target != "/dev/null" {
			in.outputIsRead = in.outputIsRead || redirection.N == nil || redirection.N.Value == "1"
			r.mayFail(in)
		}
	}
	return in
}

func (r *reader) binary(command *syntax.BinaryCmd, f *frame, in context) {
	left := in.tested()
	switch command.Op {
	case syntax.AndStmt:
		left.use = max(in.use, Consulted)
		r.statement(command.X, f, left)
		r.statementAfterTest(command.Y, f, in)
	case syntax.OrStmt:
		if !reportsFailure(command.Y) {
			left.use = Ignored
		}
		r.statement(command.X, f, left)
		first := len(r.run.Calls)
		r.statement(command.Y, f, in.branch())
		for _, fallback := range r.run.Calls[first:] {
			fallback.Use = Ignored // it matters only once something else has failed
		}
	default:
		r.pipe(command, f, in)
	}
}

// statementAfterTest reads what follows &&. A program there is run whenever all is well, and anything else is a branch.
func (r *reader) statementAfterTest(s *syntax.Stmt, f *frame, in context) {
	if call, isCall := s.Cmd.(*syntax.CallExpr); !isCall || len(call.Args) == 0 {
		in = in.branch()
	}
	r.statement(s, f, in)
}

// reportsFailure reports whether what follows || may pass the failure on, and is no second try or plain success.
func reportsFailure(s *syntax.Stmt) bool {
	call, isCall := s.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) == 0 {
		return true
	}
	switch call.Args[0].Lit() {
	case "exit", "return":
		return len(call.Args) == 1 || call.Args[1].Lit() != "0"
	case "false", "die", "fail":
		return true
	}
	return false
}

func (r *reader) pipe(command *syntax.BinaryCmd, f *frame, in context) {
	in.shellWaits = true
	left := in
	left.outputIsRead = true
	if !f.failsWithPipe {
		left.use = min(in.use, Consulted)
	}
	first := len(r.run.Calls)
	r.statement(command.X, f, left)
	middle := len(r.run.Calls)
	in.hasInput = true
	r.statement(command.Y, f, in)
	if calls := r.run.Calls; first < middle && middle < len(calls) {
		from, to := calls[middle-1], calls[len(calls)-1]
		from.To, to.From = to, from
	}
}

// assign sets variables. One that is set in a branch is unknown from then on.
func (r *reader) assign(assignments []*syntax.Assign, f *frame, in context) {
	for _, assignment := range assignments {
		if assignment.Name == nil || assignment.Naked {
			continue
		}
		value := ""
		if assignment.Value != nil {
			value = r.text(assignment.Value.Parts, f, in)
		}
		if in.isConditional || assignment.Append || assignment.Array != nil {
			value = Unknown
		}
		f.variables[assignment.Name.Value] = value
	}
}

func (r *reader) simple(command *syntax.CallExpr, f *frame, in context) {
	if len(command.Args) == 0 {
		r.assign(command.Assigns, f, in)
		return
	}
	inArguments := in.tested()
	inArguments.hasInput = false
	r.assign(command.Assigns, f, inArguments)
	var words []Word
	for _, word := range command.Args {
		words = append(words, r.fields(word, f, inArguments)...)
	}
	r.call(words, f, in)
}
