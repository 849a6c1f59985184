package helm

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// checkSchemas returns an error if a chart's schema finds a fault in the new values that those before had not.
// They may well have had some, such as a required value that is given only when the chart is installed.
func (r *Release) checkSchemas(next *rendering) (refusal error) {
	if r.SkipsSchemas {
		return nil
	}
	eachChart(next.session.chart, nil, func(c *chart.Chart, key document.Path) {
		schema := r.schemaOf(c)
		if schema == nil || refusal != nil {
			return
		}
		faults := faultsOf(schema.Validate(valueAt(next.values, key)), key)
		if faults == nil {
			return
		}
		before := faultsOf(schema.Validate(valueAt(r.base.values, key)), key)
		if i := slices.IndexFunc(faults, func(fault string) bool { return !slices.Contains(before, fault) }); i >= 0 {
			refusal = errors.New("values.schema.json rejects " + faults[i])
		}
	})
	return refusal
}

// faultsOf names the key and the keyword of each fault in the values at a key. The library's own message may quote the value.
func faultsOf(err error, key document.Path) (faults []string) {
	fault, isFault := errors.AsType[*jsonschema.ValidationError](err)
	if !isFault {
		return nil
	}
	for _, cause := range fault.Causes {
		faults = append(faults, faultsOf(cause, key)...)
	}
	if faults != nil {
		return faults
	}
	at := key.Key(fault.InstanceLocation...)
	keyword := " (" + strings.Join(fault.ErrorKind.KeywordPath(), ".") + ")"
	for _, name := range propertiesIn(fault.ErrorKind) {
		faults = append(faults, at.Key(name).String()+keyword)
	}
	if faults != nil {
		return faults
	}
	return []string{at.String() + keyword}
}

// propertiesIn returns the keys that a fault of a whole table is about.
func propertiesIn(fault jsonschema.ErrorKind) []string {
	switch fault := fault.(type) {
	case *kind.AdditionalProperties:
		return fault.Properties
	case *kind.Required:
		return fault.Missing
	}
	return nil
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

// compileSchema first keeps the references that look bundled. If one of those leads to another file even so, it keeps none.
func compileSchema(text []byte) *jsonschema.Schema {
	if schema := compileKeeping(text, true); schema != nil {
		return schema
	}
	return compileKeeping(text, false)
}

func compileKeeping(text []byte, keepsBundled bool) *jsonschema.Schema {
	const url = "file:///values.schema.json"
	parsed, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil
	}
	dropOutsideReferences(parsed, keepsBundled)
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // it has no loader, so it opens nothing
	if compiler.AddResource(url, parsed) != nil {
		return nil
	}
	schema, _ := compiler.Compile(url)
	return schema
}

// dropOutsideReferences lets through whatever another file's schema would judge, since none is downloaded.
// A bundled schema has such files inside itself, each under its $id.
func dropOutsideReferences(schema any, keepsBundled bool) {
	var bundled []string
	var referring []values
	visit := func(_ document.Path, part any) bool {
		table, _ := part.(values)
		if id, isText := table["$id"].(string); isText && keepsBundled {
			bundled = append(bundled, fileOfURI(id))
		}
		if reference, isText := table["$ref"].(string); isText && !strings.HasPrefix(reference, "#") {
			referring = append(referring, table)
		}
		return true
	}
	visit(nil, schema)
	walkValues(schema, nil, visit)
	for _, table := range referring {
		if !slices.Contains(bundled, fileOfURI(table["$ref"].(string))) {
			delete(table, "$ref")
		}
	}
}

func fileOfURI(uri string) string {
	address, _, _ := strings.Cut(uri, "#")
	return path.Base(address)
}
