// Package computed fills in the values of a document that are written as {cel: EXPRESSION}.
package computed

import (
	"errors"
	"path"
	"slices"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
	"cel.dev/cel-go/parser"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// Key is the only key of a map that stands for an expression.
const Key = "cel"

// costLimit ends an expression of the user's after about a tenth of a second.
const costLimit = 1_000_000

// Expression is a CEL expression. It is compiled when it is first used, and is safe for several goroutines.
type Expression struct {
	program func() (cel.Program, error)
}

// SourceOf returns the text of the expression that a node stands for.
func SourceOf(n *document.Node) (source string, isExpression bool) {
	value := document.Get(n, Key)
	if document.TypeOf(value) != document.String {
		return "", false
	}
	for key := range document.Entries(n) {
		if document.Text(key) != Key {
			return "", false
		}
	}
	return document.Text(value), true
}

// Compiler compiles the expressions of one document, each text once. It is safe for several goroutines.
type Compiler struct {
	// Trusted is for expressions that have passed [Check] in a test. Their cost is not counted, which makes them faster.
	Trusted bool

	mutex    sync.Mutex
	compiled map[string]*Expression
}

// Expression returns the expression with this text.
func (c *Compiler) Expression(source string) *Expression {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.compiled == nil {
		c.compiled = map[string]*Expression{}
	}
	if c.compiled[source] == nil {
		c.compiled[source] = &Expression{program: sync.OnceValues(func() (cel.Program, error) { return c.compile(source) })}
	}
	return c.compiled[source]
}

func (c *Compiler) compile(source string) (cel.Program, error) {
	parsed, errs := language().parser.Parse(common.NewTextSource(source))
	if len(errs.GetErrors()) > 0 {
		return nil, errors.New(errs.GetErrors()[0].Message)
	}
	bindVariables(parsed)
	if c.Trusted {
		return language().env.PlanProgram(parsed, cel.EvalOptions(cel.OptOptimize))
	}
	return language().env.PlanProgram(parsed, cel.CostLimit(costLimit))
}

// bindVariables marks the names of a [Scope] as variables, as CEL's slow type checker would.
// Without that, each evaluation of spec.port first looks for a variable named "spec.port".
func bindVariables(parsed *ast.AST) {
	ast.PostOrderVisit(parsed.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == ast.IdentKind && slices.Contains(variables, e.AsIdent()) {
			parsed.SetReference(e.ID(), ast.NewIdentReference(e.AsIdent(), nil))
		}
	}))
}

// Check returns the first fault in an expression, such as a function or a variable that does not exist.
func Check(source string) error {
	_, issues := language().env.Compile(source)
	if issues.Err() != nil {
		return errors.New(issues.Errors()[0].Message)
	}
	return nil
}

type celLanguage struct {
	env *cel.Env
	// parser is the library's hand-written parser. The environment's default parser takes milliseconds to warm up.
	parser *parser.Parser
}

var language = sync.OnceValue(func() celLanguage {
	options := []cel.EnvOption{
		cel.OptionalTypes(),
		ext.Strings(),
		cel.Function("atLeast",
			cel.Overload("atLeast", []*cel.Type{cel.StringType, cel.StringType}, cel.BoolType, cel.BinaryBinding(atLeast))),
		cel.Function("cleanPath",
			cel.Overload("cleanPath", []*cel.Type{cel.StringType}, cel.StringType, cel.UnaryBinding(cleanPath))),
	}
	for _, name := range variables {
		options = append(options, cel.Variable(name, cel.DynType))
	}
	env, err := cel.NewEnv(options...)
	if err != nil {
		panic(err) // the options are constant
	}
	quick, err := parser.NewParser(parser.EnablePrattParser(true), parser.EnableOptionalSyntax(true), parser.Macros(env.Macros()...))
	if err != nil {
		panic(err)
	}
	return celLanguage{env: env, parser: quick}
})

// atLeast compares two versions, such as "v2.53.0-py39" and "2.9".
func atLeast(have, least ref.Val) ref.Val {
	parsedHave, err := version.ParseGeneric(string(have.(types.String)))
	if err != nil {
		return types.WrapErr(err)
	}
	parsedLeast, err := version.ParseGeneric(string(least.(types.String)))
	if err != nil {
		return types.WrapErr(err)
	}
	return types.Bool(parsedHave.AtLeast(parsedLeast))
}

func cleanPath(text ref.Val) ref.Val { return types.String(path.Clean(string(text.(types.String)))) }
