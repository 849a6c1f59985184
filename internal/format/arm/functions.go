package arm

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

// function is one of ARM's that depends only on its arguments. testdata/functions.txt has examples of each.
type function struct {
	// least and most bound the number of arguments.
	least, most int
	// apply returns nil for arguments that Azure would refuse, and for a result that it cannot be sure of.
	apply func(r *reader, arguments []*node) *node
	// takesUnknown says that apply may be given an argument that is unknown. Any argument may have unknown parts.
	takesUnknown bool
}

const anyNumber = math.MaxInt

// functions holds them by the name in lower case.
var functions = map[string]function{
	"true":     {apply: func(*reader, []*node) *node { return boolean(true) }},
	"false":    {apply: func(*reader, []*node) *node { return boolean(false) }},
	"null":     {apply: func(*reader, []*node) *node { return document.NewNull() }},
	"and":      {least: 2, most: anyNumber, apply: decidedBy(false), takesUnknown: true},
	"or":       {least: 2, most: anyNumber, apply: decidedBy(true), takesUnknown: true},
	"not":      {least: 1, most: 1, apply: not},
	"bool":     {least: 1, most: 1, apply: toBool},
	"coalesce": {least: 1, most: anyNumber, apply: coalesce, takesUnknown: true},

	"equals":          {least: 2, most: 2, apply: equals},
	"less":            {least: 2, most: 2, apply: ordering(-1)},
	"lessorequals":    {least: 2, most: 2, apply: ordering(-1, 0)},
	"greater":         {least: 2, most: 2, apply: ordering(1)},
	"greaterorequals": {least: 2, most: 2, apply: ordering(1, 0)},

	"add":   {least: 2, most: 2, apply: arithmetic((*big.Int).Add)},
	"sub":   {least: 2, most: 2, apply: arithmetic((*big.Int).Sub)},
	"mul":   {least: 2, most: 2, apply: arithmetic((*big.Int).Mul)},
	"div":   {least: 2, most: 2, apply: division((*big.Int).Quo)},
	"mod":   {least: 2, most: 2, apply: division((*big.Int).Rem)},
	"min":   {least: 1, most: anyNumber, apply: extreme(slices.Min[[]int64])},
	"max":   {least: 1, most: anyNumber, apply: extreme(slices.Max[[]int64])},
	"int":   {least: 1, most: 1, apply: toInt},
	"range": {least: 2, most: 2, apply: rangeOf},

	"string":               {least: 1, most: 1, apply: toString},
	"format":               {least: 1, most: anyNumber, apply: fillIn},
	"tolower":              {least: 1, most: 1, apply: changeText(strings.ToLower)},
	"toupper":              {least: 1, most: 1, apply: changeText(strings.ToUpper)},
	"trim":                 {least: 1, most: 1, apply: changeText(strings.TrimSpace)},
	"base64":               {least: 1, most: 1, apply: changeText(toBase64)},
	"uricomponent":         {least: 1, most: 1, apply: changeText(toURIComponent)},
	"base64tostring":       {least: 1, most: 1, apply: fromBase64},
	"base64tojson":         {least: 1, most: 1, apply: fromBase64JSON},
	"uricomponenttostring": {least: 1, most: 1, apply: fromURIComponent},
	"json":                 {least: 1, most: 1, apply: fromJSON},
	"replace":              {least: 3, most: 3, apply: replace},
	"substring":            {least: 2, most: 3, apply: substring},
	"split":                {least: 2, most: 2, apply: split},
	"join":                 {least: 2, most: 2, apply: join},
	"padleft":              {least: 2, most: 3, apply: padLeft},
	"startswith":           {least: 2, most: 2, apply: testInAnyCase(strings.HasPrefix)},
	"endswith":             {least: 2, most: 2, apply: testInAnyCase(strings.HasSuffix)},

	"concat":      {least: 1, most: anyNumber, apply: concat},
	"length":      {least: 1, most: 1, apply: length},
	"empty":       {least: 1, most: 1, apply: empty},
	"contains":    {least: 2, most: 2, apply: contains},
	"indexof":     {least: 2, most: 2, apply: indexOf},
	"lastindexof": {least: 2, most: 2, apply: lastIndexOf},
	"first":       {least: 1, most: 1, apply: first},
	"last":        {least: 1, most: 1, apply: last},
	"take":        {least: 2, most: 2, apply: take},
	"skip":        {least: 2, most: 2, apply: skip},

	"createarray":     {most: anyNumber, apply: createArray, takesUnknown: true},
	"createobject":    {most: anyNumber, apply: createObject, takesUnknown: true},
	"array":           {least: 1, most: 1, apply: toArray},
	"flatten":         {least: 1, most: 1, apply: flatten},
	"union":           {least: 1, most: anyNumber, apply: union},
	"intersection":    {least: 2, most: anyNumber, apply: intersection},
	"shallowmerge":    {least: 1, most: 1, apply: shallowMerge},
	"items":           {least: 1, most: 1, apply: itemsOf},
	"objectkeys":      {least: 1, most: 1, apply: objectKeys},
	"tryget":          {least: 2, most: anyNumber, apply: tryGet},
	"indexfromend":    {least: 2, most: 2, apply: indexFromEnd},
	"tryindexfromend": {least: 2, most: anyNumber, apply: tryIndexFromEnd},
}

// call returns an unknown argument itself, so that the result keeps its cause.
func (f function) call(r *reader, arguments []*node) *node {
	if len(arguments) < f.least || len(arguments) > f.most {
		return nil
	}
	if unknown := firstUnknown(arguments); unknown != nil && !f.takesUnknown {
		return unknown
	}
	for _, argument := range arguments {
		if !r.spend(1) || !r.spendOnText(len(argument.Value)) {
			return nil
		}
	}
	return f.apply(r, arguments)
}

// decidedBy returns "and" or "or". One argument with the deciding value is enough, whatever the others are.
func decidedBy(deciding bool) func(*reader, []*node) *node {
	return func(_ *reader, arguments []*node) *node {
		decides := func(n *node) bool { return document.TypeOf(n) == document.Bool && document.IsTrue(n) == deciding }
		switch {
		case slices.ContainsFunc(arguments, decides):
			return boolean(deciding)
		case areAll(arguments, document.Bool):
			return boolean(!deciding)
		}
		return firstUnknown(arguments)
	}
}

func not(_ *reader, arguments []*node) *node {
	if !areAll(arguments, document.Bool) {
		return nil
	}
	return boolean(!document.IsTrue(arguments[0]))
}

func toBool(_ *reader, arguments []*node) *node {
	if value, isNumber := document.Int(arguments[0]); isNumber {
		return boolean(value != 0)
	}
	text := strings.ToLower(document.Text(arguments[0]))
	if text != "true" && text != "false" {
		return nil
	}
	return boolean(text == "true")
}

func coalesce(_ *reader, arguments []*node) *node {
	for _, argument := range arguments {
		if !isNull(argument) {
			return argument
		}
	}
	return document.NewNull()
}

func equals(r *reader, arguments []*node) *node {
	found := r.compare(arguments[0], arguments[1])
	if found == undecided {
		return nil
	}
	return boolean(found == same)
}

// ordering returns a function that is true if comparing its two arguments gives one of some signs.
func ordering(signs ...int) func(*reader, []*node) *node {
	return func(_ *reader, arguments []*node) *node {
		if numbers := integers(arguments); numbers != nil {
			return boolean(slices.Contains(signs, cmp.Compare(numbers[0], numbers[1])))
		}
		a, b := document.Text(arguments[0]), document.Text(arguments[1])
		if !areAll(arguments, document.String) || !hasPlainOrder(a+b) {
			return nil
		}
		return boolean(slices.Contains(signs, cmp.Compare(a, b)))
	}
}

// hasPlainOrder reports whether every collation sorts the characters of a text as their bytes.
func hasPlainOrder(text string) bool {
	return strings.Trim(text, "0123456789abcdefghijklmnopqrstuvwxyz") == ""
}

// integers returns nil unless each of some values is a whole number.
func integers(values []*node) (numbers []int64) {
	for _, value := range values {
		whole, isWhole := document.Int(value)
		if !isWhole {
			return nil
		}
		numbers = append(numbers, whole)
	}
	return numbers
}

// arithmetic returns a function of two numbers, whose result must fit 64 bits.
func arithmetic(operation func(result, a, b *big.Int) *big.Int) func(*reader, []*node) *node {
	return func(_ *reader, arguments []*node) *node {
		numbers := integers(arguments)
		if numbers == nil {
			return nil
		}
		result := operation(new(big.Int), big.NewInt(numbers[0]), big.NewInt(numbers[1]))
		if !result.IsInt64() {
			return nil
		}
		return document.NewInt(result.Int64())
	}
}

func division(operation func(result, a, b *big.Int) *big.Int) func(*reader, []*node) *node {
	return func(r *reader, arguments []*node) *node {
		if divisor, _ := document.Int(arguments[1]); divisor == 0 {
			return nil
		}
		return arithmetic(operation)(r, arguments)
	}
}

// extreme returns "min" or "max", which take numbers or one list of them.
func extreme(choose func([]int64) int64) func(*reader, []*node) *node {
	return func(r *reader, arguments []*node) *node {
		if len(arguments) == 1 && document.TypeOf(arguments[0]) == document.List {
			arguments = document.Items(arguments[0])
		}
		numbers := integers(arguments)
		if !r.spend(len(arguments)) || numbers == nil {
			return firstUnknown(arguments)
		}
		return document.NewInt(choose(numbers))
	}
}

func toInt(_ *reader, arguments []*node) *node {
	value := arguments[0]
	if document.TypeOf(value) == document.String {
		value = evaluated.AsNumber(document.NewString(strings.TrimSpace(value.Value)))
	}
	if _, isWhole := document.Int(value); !isWhole {
		return nil
	}
	return value
}

func rangeOf(r *reader, arguments []*node) *node {
	const mostItems = 10_000 // Azure's limit
	numbers := integers(arguments)
	if numbers == nil {
		return nil
	}
	start, count := numbers[0], numbers[1]
	if count < 0 || count > mostItems || start > math.MaxInt32-count || !r.spend(int(count)) {
		return nil
	}
	items := make([]*node, count)
	for i := range count {
		items[i] = document.NewInt(start + i)
	}
	return document.NewList(items...)
}
