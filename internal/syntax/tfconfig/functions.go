package tfconfig

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/probesmith/probesmith/internal/support/lazy"
)

// functions are those that mean the same in the library as in Terraform, and read nothing. Any other gives an unknown value.
var functions = map[string]function.Function{
	"abs":          stdlib.AbsoluteFunc,
	"alltrue":      foldBools(cty.True, cty.Value.And),
	"anytrue":      foldBools(cty.False, cty.Value.Or),
	"can":          tryfunc.CanFunc,
	"ceil":         stdlib.CeilFunc,
	"chomp":        stdlib.ChompFunc,
	"coalesce":     coalesce,
	"coalescelist": stdlib.CoalesceListFunc,
	"compact":      stdlib.CompactFunc,
	"concat":       stdlib.ConcatFunc,
	"contains":     stdlib.ContainsFunc,
	"distinct":     stdlib.DistinctFunc,
	"element":      stdlib.ElementFunc,
	"endswith":     textTest(strings.HasSuffix),
	"flatten":      stdlib.FlattenFunc,
	"floor":        stdlib.FloorFunc,
	"format":       format,
	"join":         stdlib.JoinFunc,
	"jsondecode":   stdlib.JSONDecodeFunc,
	"jsonencode":   stdlib.JSONEncodeFunc,
	"keys":         stdlib.KeysFunc,
	"length":       length,
	"lookup":       lookup,
	"lower":        stdlib.LowerFunc,
	"max":          stdlib.MaxFunc,
	"merge":        stdlib.MergeFunc,
	"min":          stdlib.MinFunc,
	"nonsensitive": identity,
	"one":          one,
	"range":        stdlib.RangeFunc,
	"regex":        stdlib.RegexFunc,
	"regexall":     stdlib.RegexAllFunc,
	"replace":      replace,
	"reverse":      stdlib.ReverseListFunc,
	"slice":        stdlib.SliceFunc,
	"sort":         stdlib.SortFunc,
	"split":        stdlib.SplitFunc,
	"startswith":   textTest(strings.HasPrefix),
	"strcontains":  textTest(strings.Contains),
	"substr":       stdlib.SubstrFunc,
	"title":        stdlib.TitleFunc,
	"tobool":       stdlib.MakeToFunc(cty.Bool),
	"tolist":       stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
	"tomap":        stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	"tonumber":     stdlib.MakeToFunc(cty.Number),
	"toset":        stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
	"tostring":     stdlib.MakeToFunc(cty.String),
	"trim":         stdlib.TrimFunc,
	"trimprefix":   stdlib.TrimPrefixFunc,
	"trimspace":    stdlib.TrimSpaceFunc,
	"trimsuffix":   stdlib.TrimSuffixFunc,
	"try":          try,
	"upper":        stdlib.UpperFunc,
	"values":       stdlib.ValuesFunc,
	"zipmap":       stdlib.ZipmapFunc,
}

// loose makes a function of any arguments, whose result is unknown if one of them is.
func loose(call func(arguments []cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func(arguments []cty.Value, _ cty.Type) (cty.Value, error) { return call(arguments) },
	})
}

// try evaluates each argument once. The library's does so twice, which doubles the work at each level of nesting.
var try = function.New(&function.Spec{
	VarParam: &function.Parameter{Type: customdecode.ExpressionClosureType},
	Type:     function.StaticReturnType(cty.DynamicPseudoType),
	Impl: func(arguments []cty.Value, _ cty.Type) (cty.Value, error) {
		for _, argument := range arguments {
			closure := customdecode.ExpressionClosureFromVal(argument)
			value, diagnostics := closure.Value()
			switch {
			case diagnostics.HasErrors():
			case value.IsWhollyKnown(), value.IsKnown() && isReference(closure.Expression):
				return value, nil
			default:
				return cty.DynamicVal, nil // it may still fail once it is known
			}
		}
		return cty.NilVal, errors.New("no expression succeeded")
	},
})

// isReference reports whether an argument only names a value. Once that is found, no unknown part of it can make the argument fail.
func isReference(argument hcl.Expression) bool {
	if wrapped, isMetered := argument.(*metered); isMetered {
		argument = wrapped.Expression
	}
	_, isTraversal := argument.(*hclsyntax.ScopeTraversalExpr)
	return isTraversal
}

// foldBools makes alltrue or anytrue, to which a null is false.
func foldBools(start cty.Value, combine func(a, b cty.Value) cty.Value) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.List(cty.Bool)}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(arguments []cty.Value, _ cty.Type) (cty.Value, error) {
			result := start
			for _, value := range arguments[0].Elements() {
				if value.IsNull() {
					value = cty.False
				}
				result = combine(result, value)
			}
			return result, nil
		},
	})
}

func textTest(test func(text, part string) bool) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}, {Type: cty.String}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(arguments []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.BoolVal(test(arguments[0].AsString(), arguments[1].AsString())), nil
		},
	})
}

// replace takes a pattern between slashes for a regular expression.
var replace = function.New(&function.Spec{
	Params: stdlib.ReplaceFunc.Params(),
	Type:   function.StaticReturnType(cty.String),
	Impl: func(arguments []cty.Value, _ cty.Type) (cty.Value, error) {
		pattern := arguments[1].AsString()
		if len(pattern) > 1 && strings.HasPrefix(pattern, "/") && strings.HasSuffix(pattern, "/") {
			return stdlib.RegexReplace(arguments[0], cty.StringVal(pattern[1:len(pattern)-1]), arguments[2])
		}
		return stdlib.ReplaceFunc.Call(arguments)
	},
})

var identity = loose(func(arguments []cty.Value) (cty.Value, error) { return arguments[0], nil })

var one = loose(func(arguments []cty.Value) (cty.Value, error) {
	t := arguments[0].Type()
	elements, isCollection := elementsOf(arguments[0])
	switch {
	case t.IsSetType() && !arguments[0].IsWhollyKnown():
		return cty.DynamicVal, nil // its elements may turn out to be the same
	case !isCollection || t.IsMapType() || t.IsObjectType() || len(elements) > 1:
		return cty.NilVal, errors.New("one needs a list of at most one element")
	case len(elements) == 0:
		return cty.NullVal(cty.DynamicPseudoType), nil
	}
	return elements[0].value, nil
})

var hugeWidth = lazy.Regexp(`%[-+ #.\d]*\d{4}`)

// These differ from the library's: Terraform's coalesce passes over "", its length takes objects, and its lookup a null default.
var (
	opaque   = loose(func([]cty.Value) (cty.Value, error) { return cty.DynamicVal, nil })
	coalesce = loose(func(arguments []cty.Value) (cty.Value, error) {
		arguments = slices.Clone(arguments)
		for i, value := range arguments {
			if value.RawEquals(cty.StringVal("")) {
				arguments[i] = cty.NullVal(cty.String)
			}
		}
		return stdlib.Coalesce(arguments...)
	})
	length = loose(func(arguments []cty.Value) (cty.Value, error) {
		if arguments[0].Type() == cty.String {
			return stdlib.Strlen(arguments[0])
		}
		return cty.NumberIntVal(int64(arguments[0].LengthInt())), nil
	})
	lookup = loose(func(arguments []cty.Value) (cty.Value, error) {
		t := arguments[0].Type()
		if arguments[0].IsNull() || (!t.IsMapType() && !t.IsObjectType()) {
			return cty.NilVal, errors.New("lookup needs a map")
		}
		if value, missing := hcl.Index(arguments[0], arguments[1], nil); !missing.HasErrors() {
			return value, nil
		}
		if t.IsMapType() {
			return convert.Convert(arguments[2], t.ElementType())
		}
		return arguments[2], nil // the library turns a panic into an error
	})
	format = loose(func(arguments []cty.Value) (cty.Value, error) {
		if hugeWidth().MatchString(arguments[0].AsString()) {
			return cty.DynamicVal, nil
		}
		return stdlib.FormatFunc.Call(arguments)
	})
)
