package tfconfig

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// labelCounts has the number of labels of each top-level block that has any.
var labelCounts = map[string]int{"resource": 2, "data": 2, "ephemeral": 2, "module": 1, "variable": 1, "output": 1, "provider": 1}

// objectAttributes are the attributes of resources that take an object. JSON writes
// those just as it writes blocks, and only the provider's schema could tell them apart.
var objectAttributes = []string{
	"for_each", "body", "manifest", "input", "triggers", "triggers_replace",
	"labels", "match_labels", "annotations", "tags", "limits", "requests", "node_selector",
}

// jsonReader turns Terraform's JSON syntax into the tree of its native syntax, with the ranges of the JSON text.
type jsonReader struct{ diagnostics hcl.Diagnostics }

// parseJSON returns the blocks of a configuration, or the attributes of a variable file.
func parseJSON(file *source.File) (*hclsyntax.Body, error) {
	root, diagnostics := hcljson.ParseExpression(file.Text, file.Name)
	if diagnostics.HasErrors() {
		return nil, located(file, diagnostics)
	}
	r := &jsonReader{}
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	for _, p := range r.properties(root) {
		if IsConfigurationName(file.Name) {
			body.Blocks = append(body.Blocks, r.blocks(p.name, nil, labelCounts[p.name], p)...)
		} else {
			body.Attributes[p.name] = p.attribute(r.expression(p.value, false))
		}
	}
	if r.diagnostics.HasErrors() {
		return nil, located(file, r.diagnostics)
	}
	return body, nil
}

type jsonProperty struct {
	name  string
	key   hcl.Range
	value hcl.Expression
}

func (p jsonProperty) attribute(value hclsyntax.Expression) *hclsyntax.Attribute {
	return &hclsyntax.Attribute{Name: p.name, Expr: value, NameRange: p.key, SrcRange: hcl.RangeBetween(p.key, p.value.Range())}
}

// properties leaves out comments.
func (r *jsonReader) properties(object hcl.Expression) (all []jsonProperty) {
	pairs, diagnostics := hcl.ExprMap(object)
	if diagnostics.HasErrors() {
		noObject := &hcl.Diagnostic{Severity: hcl.DiagError, Summary: "An object is required", Subject: object.Range().Ptr()}
		r.diagnostics = append(r.diagnostics, noObject)
	}
	for _, pair := range pairs {
		if name, _ := pair.Key.Value(nil); name.AsString() != "//" {
			all = append(all, jsonProperty{name: name.AsString(), key: pair.Key.Range(), value: pair.Value})
		}
	}
	return all
}

// blocks reads a property whose value is an object or a list of them, with a level of objects for each label that is left.
func (r *jsonReader) blocks(blockType string, labels []string, labelsLeft int, p jsonProperty) (blocks []*hclsyntax.Block) {
	for _, object := range itemsOrSelf(p.value) {
		if labelsLeft == 0 {
			blocks = append(blocks, r.block(blockType, labels, p.key, object))
			continue
		}
		for _, label := range r.properties(object) {
			blocks = append(blocks, r.blocks(blockType, append(slices.Clone(labels), label.name), labelsLeft-1, label)...)
		}
	}
	return blocks
}

func itemsOrSelf(value hcl.Expression) []hcl.Expression {
	if items, diagnostics := hcl.ExprList(value); !diagnostics.HasErrors() {
		return items
	}
	return []hcl.Expression{value}
}

func (r *jsonReader) block(blockType string, labels []string, key hcl.Range, object hcl.Expression) *hclsyntax.Block {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: object.Range()}
	for _, p := range r.properties(object) {
		switch {
		case blockType == "variable" && p.name == "type", blockType == "dynamic" && p.name == "iterator":
			body.Attributes[p.name] = p.attribute(r.quotedExpression(p.value))
		case !holdsBlocks(blockType, p):
			body.Attributes[p.name] = p.attribute(r.expression(p.value, blockType != "variable"))
		case p.name == "dynamic":
			body.Blocks = append(body.Blocks, r.blocks(p.name, nil, 1, p)...)
		default:
			body.Blocks = append(body.Blocks, r.blocks(p.name, nil, 0, p)...)
		}
	}
	return &hclsyntax.Block{
		Type:            blockType,
		Labels:          labels,
		Body:            body,
		TypeRange:       key,
		OpenBraceRange:  object.StartRange(),
		CloseBraceRange: object.Range(),
	}
}

func holdsBlocks(parentType string, p jsonProperty) bool {
	switch parentType {
	case "variable":
		return p.name == "validation"
	case "module":
		return p.name == "lifecycle"
	case "locals", "output", "required_providers":
		return false
	}
	items := itemsOrSelf(p.value)
	isNoObject := func(item hcl.Expression) bool {
		_, diagnostics := hcl.ExprMap(item)
		return diagnostics.HasErrors()
	}
	return len(items) > 0 && !slices.ContainsFunc(items, isNoObject) && !slices.Contains(objectAttributes, p.name)
}

// expression converts a value. hasTemplates says that "${" in its strings starts an expression.
func (r *jsonReader) expression(value hcl.Expression, hasTemplates bool) hclsyntax.Expression {
	at := value.Range()
	if items, diagnostics := hcl.ExprList(value); !diagnostics.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: at, OpenRange: value.StartRange()}
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, r.expression(item, hasTemplates))
		}
		return tuple
	}
	if pairs, diagnostics := hcl.ExprMap(value); !diagnostics.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: at, OpenRange: value.StartRange()}
		for _, pair := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{
				KeyExpr:   r.expression(pair.Key, hasTemplates),
				ValueExpr: r.expression(pair.Value, hasTemplates),
			})
		}
		return object
	}
	scalar, _ := value.Value(nil)
	if hasTemplates && scalar.Type() == cty.String {
		return r.template(scalar.AsString(), at)
	}
	return &hclsyntax.LiteralValueExpr{Val: scalar, SrcRange: at}
}

// template parses the text of the string at a range.
func (r *jsonReader) template(text string, at hcl.Range) hclsyntax.Expression {
	parsed := r.parseString(hclsyntax.ParseTemplate, text, at)
	if isLiteral(parsed) {
		return &hclsyntax.LiteralValueExpr{Val: literalValue(parsed), SrcRange: at}
	}
	return &hclsyntax.ParenthesesExpr{Expression: parsed, SrcRange: at}
}

// quotedExpression parses a string that holds a type or a keyword.
func (r *jsonReader) quotedExpression(value hcl.Expression) hclsyntax.Expression {
	text, _ := value.Value(nil)
	return r.parseString(hclsyntax.ParseExpression, textOf(text), value.Range())
}

type parser func(text []byte, filename string, start hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics)

// parseString checks the size again, since escapes can hide brackets from the check of the file.
func (r *jsonReader) parseString(parse parser, text string, at hcl.Range) hclsyntax.Expression {
	diagnostics := hcl.Diagnostics{{Severity: hcl.DiagError, Summary: "The expression is too large", Subject: &at}}
	var parsed hclsyntax.Expression
	if wholeOf(&source.File{Text: []byte(text)}).checkSize() == nil {
		afterQuote := hcl.Pos{Line: at.Start.Line, Column: at.Start.Column + 1, Byte: at.Start.Byte + 1}
		parsed, diagnostics = parse([]byte(text), at.Filename, afterQuote)
	}
	if diagnostics.HasErrors() {
		r.diagnostics = append(r.diagnostics, diagnostics...)
		return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: at}
	}
	return parsed
}
