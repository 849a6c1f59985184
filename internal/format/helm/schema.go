package helm

import (
	"bytes"
	"errors"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// checkSchemas returns an error if a chart's schema refuses the new values, and took those before.
func (r *Release) checkSchemas(next *rendering) (refusal error) {
	eachChart(next.session.chart, nil, func(c *chart.Chart, key document.Path) {
		schema := r.schemaOf(c)
		if schema == nil || refusal != nil {
			return
		}
		fault, isFault := errors.AsType[*jsonschema.ValidationError](schema.Validate(valueAt(next.values, key)))
		if !isFault || schema.Validate(valueAt(r.base.values, key)) != nil {
			return
		}
		for len(fault.Causes) > 0 {
			fault = fault.Causes[0]
		}
		// The library's message may quote the value.
		refusal = errors.New("values.schema.json rejects " + key.Key(fault.InstanceLocation...).String() +
			" (" + strings.Join(fault.ErrorKind.KeywordPath(), ".") + ")")
	})
	return refusal
}

// schemaOf returns nil for a chart with no schema, or one that does not compile.
func (r *Release) schemaOf(c *chart.Chart) *jsonschema.Schema {
	if c.Schema == nil {
		return nil
	}
	if schema, isKnown := r.schemas[c]; isKnown {
		return schema
	}
	if r.schemas == nil {
		r.schemas = map[*chart.Chart]*jsonschema.Schema{}
	}
	r.schemas[c] = compileSchema(c.Schema)
	return r.schemas[c]
}

func compileSchema(text []byte) *jsonschema.Schema {
	const url = "file:///values.schema.json"
	parsed, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil
	}
	dropOutsideReferences(parsed)
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // it has no loader, so it opens nothing
	if compiler.AddResource(url, parsed) != nil {
		return nil
	}
	schema, _ := compiler.Compile(url)
	return schema
}

// dropOutsideReferences lets through whatever another file's schema would judge, since none is downloaded.
func dropOutsideReferences(schema any) {
	drop := func(_ document.Path, part any) bool {
		if table, isTable := part.(values); isTable {
			if reference, isText := table["$ref"].(string); isText && !strings.HasPrefix(reference, "#") {
				delete(table, "$ref")
			}
		}
		return true
	}
	drop(nil, schema)
	walkValues(schema, nil, drop)
}
