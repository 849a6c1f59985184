package tfconfig

import (
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/probesmith/probesmith/internal/support/lazy"
)

// functions are those that mean the same in the library as in Terraform, and read nothing. Any other gives an unknown value.
var functions = map[string]function.Function{
	"can":          tryfunc.CanFunc,
	"ceil":         stdlib.CeilFunc,
	"coalesce":     coalesce,
	"coalescelist": stdlib.CoalesceListFunc,
	"compact":      stdlib.CompactFunc,
	"concat":       stdlib.ConcatFunc,
	"contains":     stdlib.ContainsFunc,
	"element":      stdlib.ElementFunc,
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
	"range":        stdlib.RangeFunc,
	"slice":        stdlib.SliceFunc,
	"split":        stdlib.SplitFunc,
	"substr":       stdlib.SubstrFunc,
	"title":        stdlib.TitleFunc,
	"tobool":       stdlib.MakeToFunc(cty.Bool),
	"tolist":       stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
	"tomap":        stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	"tonumber":     stdlib.MakeToFunc(cty.Number),
	"toset":        stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
	"tostring":     stdlib.MakeToFunc(cty.String),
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
			value, diagnostics := customdecode.ExpressionClosureFromVal(argument).Value()
			switch {
			case diagnostics.HasErrors():
			case value.IsWhollyKnown():
				return value, nil
			default:
				return cty.DynamicVal, nil // it may still fail once it is known
			}
		}
		return cty.NilVal, errors.New("no expression succeeded")
	},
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
