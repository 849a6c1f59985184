package tfconfig

import (
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

// fromValue returns a value of Terraform's as a tree.
func fromValue(value cty.Value) *node {
	switch t := value.Type(); {
	case t == cty.NilType || !value.IsKnown():
		return evaluated.Unknown()
	case value.IsNull():
		return document.NewNull()
	case t == cty.String:
		return document.NewString(value.AsString())
	case t == cty.Bool:
		return evaluated.Bool(value.True())
	case t == cty.Number:
		approximate, _ := value.AsBigFloat().Float64()
		if whole := int64(approximate); float64(whole) == approximate {
			return document.NewInt(whole)
		}
		number, _ := document.ParseValue(strconv.FormatFloat(approximate, 'f', -1, 64))
		return number
	case t.IsObjectType() || t.IsMapType():
		object := document.NewMap(nil).Node
		for key, element := range value.Elements() {
			object.Content = append(object.Content, fromValue(key), fromValue(element))
		}
		return object
	}
	list := document.NewList()
	for _, element := range value.Elements() {
		list.Content = append(list.Content, fromValue(element))
	}
	return list
}

// yamlDecode gives an unknown value for text that it cannot parse, since Terraform's parser may take that.
var yamlDecode = loose(func(arguments []cty.Value) (cty.Value, error) {
	const mostValues = 50_000 // aliases can make that many of a short text
	root, _ := document.ParseValue(arguments[0].AsString())
	if root == nil || document.HasMoreThan(root, mostValues) {
		return cty.DynamicVal, nil
	}
	return fromYAML(root), nil
})

// fromYAML returns what Terraform makes of a parsed tree. A date, and a number that is not decimal, are unknown.
func fromYAML(n *node) cty.Value {
	switch document.TypeOf(n) {
	case document.Null:
		return cty.NullVal(cty.DynamicPseudoType)
	case document.Bool:
		return cty.BoolVal(document.IsTrue(n))
	case document.Number:
		number, err := cty.ParseNumberVal(document.Text(n))
		if err != nil {
			return cty.DynamicVal
		}
		return number
	case document.List:
		var items []cty.Value
		for _, item := range document.Items(n) {
			items = append(items, fromYAML(item))
		}
		return cty.TupleVal(items)
	case document.Map:
		attributes := map[string]cty.Value{}
		for key, value := range document.Entries(n) {
			attributes[document.Text(key)] = fromYAML(value)
		}
		return cty.ObjectVal(attributes)
	}
	if n.Tag == "!!timestamp" {
		return cty.DynamicVal
	}
	return cty.StringVal(document.Text(n))
}
