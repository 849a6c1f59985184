package tfconfig

import (
	"cmp"
	"errors"
	"path/filepath"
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

// function returns the function of a name, for a call at some place. One that is not supported gives an unknown value.
func (m *Module) function(name string, at hcl.Range) function.Function {
	switch name {
	case "file":
		return loose(m.file)
	case "fileexists":
		return loose(m.fileExists)
	case "templatefile":
		return loose(func(arguments []cty.Value) (cty.Value, error) { return m.templateFile(arguments, at) })
	}
	return cmp.Or(pureFunctions[name], opaque)
}

// pureFunctions read nothing but their arguments.
var pureFunctions = map[string]function.Function{
	"abs":             stdlib.AbsoluteFunc,
	"alltrue":         foldBools(cty.True, cty.Value.And),
	"anytrue":         foldBools(cty.False, cty.Value.Or),
	"basename":        onPath(filepath.Base),
	"can":             tryfunc.CanFunc,
	"ceil":            stdlib.CeilFunc,
	"chomp":           stdlib.ChompFunc,
	"coalesce":        coalesce,
	"coalescelist":    stdlib.CoalesceListFunc,
	"compact":         stdlib.CompactFunc,
	"concat":          stdlib.ConcatFunc,
	"contains":        stdlib.ContainsFunc,
	"dirname":         onPath(filepath.Dir),
	"distinct":        stdlib.DistinctFunc,
	"element":         stdlib.ElementFunc,
	"endswith":        textTest(strings.HasSuffix),
	"flatten":         stdlib.FlattenFunc,
	"floor":           stdlib.FloorFunc,
	"format":          format,
	"index":           index,
	"join":            stdlib.JoinFunc,
	"jsondecode":      stdlib.JSONDecodeFunc,
	"jsonencode":      stdlib.JSONEncodeFunc,
	"keys":            stdlib.KeysFunc,
	"length":          length,
	"lookup":          lookup,
	"lower":           stdlib.LowerFunc,
	"max":             stdlib.MaxFunc,
	"merge":           stdlib.MergeFunc,
	"min":             stdlib.MinFunc,
	"nonsensitive":    identity,
	"one":             one,
	"parseint":        stdlib.ParseIntFunc,
	"range":           stdlib.RangeFunc,
	"regex":           stdlib.RegexFunc,
	"regexall":        stdlib.RegexAllFunc,
	"replace":         replace,
	"reverse":         stdlib.ReverseListFunc,
	"setintersection": stdlib.SetIntersectionFunc,
	"setproduct":      stdlib.SetProductFunc,
	"setsubtract":     stdlib.SetSubtractFunc,
	"setunion":        stdlib.SetUnionFunc,
	"signum":          stdlib.SignumFunc,
	"slice":           stdlib.SliceFunc,
	"sort":            stdlib.SortFunc,
	"split":           stdlib.SplitFunc,
	"startswith":      textTest(strings.HasPrefix),
	"strcontains":     textTest(strings.Contains),
	"substr":          stdlib.SubstrFunc,
	"sum":             sum,
	"title":           stdlib.TitleFunc,
	"tobool":          stdlib.MakeToFunc(cty.Bool),
	"tolist":          stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
	"tomap":           stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	"tonumber":        stdlib.MakeToFunc(cty.Number),
	"toset":           stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
	"tostring":        stdlib.MakeToFunc(cty.String),
	"trim":            stdlib.TrimFunc,
	"trimprefix":      stdlib.TrimPrefixFunc,
	"trimspace":       stdlib.TrimSpaceFunc,
	"trimsuffix":      stdlib.TrimSuffixFunc,
	"try":             try,
	"upper":           stdlib.UpperFunc,
	"values":          stdlib.ValuesFunc,
	"yamldecode":      yamlDecode,
	"zipmap":          stdlib.ZipmapFunc,
}

// loose makes a function of any arguments, whose result is unknown if one of them is. The library turns a panic
// into an error, so call may leave it to cty to check the number and the types of the arguments.
func loose(call func(arguments []cty.Value) (cty.Value, error)) function.Function {
	return lenient(func(arguments []cty.Value) (cty.Value, error) {
		if slices.ContainsFunc(arguments, isUnknown) {
			return cty.DynamicVal, nil
		}
		return call(arguments)
	})
}

// lenient is [loose] for a function that can do without some of its arguments.
func lenient(call func(arguments []cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func(arguments []cty.Value, _ cty.Type) (cty.Value, error) { return call(arguments) },
	})
}

func isUnknown(value cty.Value) bool { return !value.IsKnown() }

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

func onPath(part func(string) string) function.Function {
	return loose(func(arguments []cty.Value) (cty.Value, error) {
		return cty.StringVal(part(arguments[0].AsString())), nil
	})
}

var opaque = loose(func([]cty.Value) (cty.Value, error) { return cty.DynamicVal, nil })

// coalesce passes over "" too, unlike the library's. What follows the value that it picks may be unknown.
var coalesce = lenient(func(arguments []cty.Value) (cty.Value, error) {
	arguments = slices.Clone(arguments)
	for i, value := range arguments {
		if value.RawEquals(cty.StringVal("")) {
			arguments[i] = cty.NullVal(cty.String)
		}
	}
	first := slices.IndexFunc(arguments, func(value cty.Value) bool { return !value.IsNull() })
	if first >= 0 && slices.ContainsFunc(arguments, isUnknown) {
		return arguments[first], nil
	}
	return stdlib.Coalesce(arguments...)
})

// length takes strings and objects too, unlike the library's.
var length = loose(func(arguments []cty.Value) (cty.Value, error) {
	switch value := arguments[0]; {
	case value.Type() == cty.String:
		return stdlib.Strlen(value)
	case value.Type().IsSetType():
		return value.Length(), nil // unknown elements may turn out to be the same
	default:
		return cty.NumberIntVal(int64(value.LengthInt())), nil
	}
})

// lookup takes a default that is null, unknown or absent, unlike the library's.
var lookup = lenient(func(arguments []cty.Value) (cty.Value, error) {
	collection, key := arguments[0], arguments[1]
	if isUnknown(collection) || isUnknown(key) {
		return cty.DynamicVal, nil
	}
	t := collection.Type()
	if collection.IsNull() || key.IsNull() || (!t.IsMapType() && !t.IsObjectType()) {
		return cty.NilVal, errors.New("lookup needs a map and a key")
	}
	// Terraform wants a default of the elements' type even if the key is there.
	if t.IsMapType() && len(arguments) > 2 {
		var err error
		if arguments[2], err = convert.Convert(arguments[2], t.ElementType()); err != nil {
			return cty.NilVal, err
		}
	}
	if value, missing := hcl.Index(collection, key, nil); !missing.HasErrors() {
		return value, nil
	}
	return arguments[2], nil
})

// index finds a value in a list. The library's function of that name does something else.
var index = loose(func(arguments []cty.Value) (cty.Value, error) {
	for position, value := range arguments[0].Elements() {
		isEqual := value.Equals(arguments[1])
		if isUnknown(isEqual) {
			return cty.DynamicVal, nil
		}
		if isEqual.True() {
			return position, nil
		}
	}
	return cty.NilVal, errors.New("the list does not have the value")
})

var sum = function.New(&function.Spec{
	Params: []function.Parameter{{Type: cty.List(cty.Number)}},
	Type:   function.StaticReturnType(cty.Number),
	Impl: func(arguments []cty.Value, _ cty.Type) (cty.Value, error) {
		numbers := arguments[0].AsValueSlice()
		if len(numbers) == 0 {
			return cty.NilVal, errors.New("sum needs a number")
		}
		total := cty.Zero
		for _, number := range numbers {
			total = total.Add(number)
		}
		return total, nil
	},
})

var hugeWidth = lazy.Regexp(`%[-+ #.\d]*\d{4}`)

// format gives up on a width that would make a long string out of a short call.
var format = loose(func(arguments []cty.Value) (cty.Value, error) {
	if hugeWidth().MatchString(arguments[0].AsString()) {
		return cty.DynamicVal, nil
	}
	return stdlib.FormatFunc.Call(arguments)
})
