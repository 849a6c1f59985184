package tfconfig

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// renderer writes a value as HCL, which is formatted later.
type renderer func(n *node, multiline bool) string

func renderValue(n *node, multiline bool, part renderer) string {
	var parts []string
	for key, value := range document.Entries(n) {
		parts = append(parts, document.Text(key)+" = "+part(value, multiline))
	}
	for _, item := range document.Items(n) {
		parts = append(parts, part(item, multiline))
	}
	switch kind := document.TypeOf(n); {
	case kind == document.String:
		return string(hclwrite.TokensForValue(cty.StringVal(document.Text(n))).Bytes())
	case kind == document.Map && multiline:
		return "{\n" + strings.Join(parts, "\n") + "\n}"
	case kind == document.Map:
		return "{ " + strings.Join(parts, ", ") + " }"
	case kind == document.List && multiline && parts != nil:
		return "[\n" + strings.Join(parts, ",\n") + ",\n]"
	case kind == document.List:
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return document.JSON(n)
}

// isBlocks reports whether a value in a block stands for nested blocks: it is a list, and holds only maps.
func isBlocks(n *node) bool {
	isNoMap := func(item *node) bool { return document.TypeOf(item) != document.Map }
	return document.TypeOf(n) == document.List && !slices.ContainsFunc(document.Items(n), isNoMap)
}

// renderBody writes a map as attributes, and each list of maps in it as blocks below them.
func renderBody(n *node, value renderer) string {
	var attributes, blocks strings.Builder
	for key, child := range document.Entries(n) {
		if !isBlocks(child) {
			attributes.WriteString(document.Text(key) + " = " + value(child, false) + "\n")
			continue
		}
		for _, block := range document.Items(child) {
			blocks.WriteString("\n" + document.Text(key) + " {\n" + strings.TrimPrefix(renderBody(block, value), "\n") + "}\n")
		}
	}
	return attributes.String() + blocks.String()
}

// RenderBody returns a map of scalars and of lists of such maps as the inside of a block, not yet formatted.
func RenderBody(n *document.Node) string {
	var literal renderer
	literal = func(n *node, multiline bool) string { return renderValue(n, multiline, literal) }
	return renderBody(n, literal)
}
