package profile

import (
	"cmp"
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/probesmith/probesmith/internal/syntax/computed"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/syntax/strict"
)

// Read reads the one profile in a file, strictly.
func Read(file *source.File) (*Profile, error) {
	p, doc, err := read(file, &computed.Compiler{})
	if err != nil {
		return nil, err
	}
	if err := check(p, doc); err != nil {
		return nil, err
	}
	return p, nil
}

// read leaves the workloads unchecked.
func read(file *source.File, compiler *computed.Compiler) (*Profile, *document.Document, error) {
	doc, err := strict.OnlyDocument(file, "profile")
	if err != nil {
		return nil, nil, err
	}
	if document.TextAt(doc.Root, "apiVersion") != APIVersion || document.TextAt(doc.Root, "kind") != Kind {
		return nil, nil, errorAt(doc, document.Path{{Key: "kind"}}, "a profile has apiVersion %s and kind %s", APIVersion, Kind)
	}
	p := &Profile{}
	if err := decodeStrictly([]byte(document.JSON(withoutWorkloads(doc.Root))), p); err != nil {
		return nil, nil, decodeError(doc, nil, err)
	}
	for i, release := range document.Items(document.Get(doc.Root, "releases")) {
		for j, written := range document.Items(document.Get(release, "resources")) {
			resource := &p.Releases[i].Resources[j]
			resource.inherit(p, &p.Releases[i])
			resource.Workloads = nil
			for _, workload := range document.Items(document.Get(written, "workloads")) {
				resource.Workloads = append(resource.Workloads, &Template{written: workload, release: release, compiler: compiler})
			}
		}
	}
	return p, doc, nil
}

func (r *Resource) inherit(p *Profile, release *Release) {
	r.Group = cmp.Or(r.Group, p.Group)
	r.Verified = cmp.Or(r.Verified, p.Source.Verified)
	if r.APIVersions == nil {
		r.APIVersions = release.APIVersions
	}
}

// withoutWorkloads returns a copy of a profile's tree in which each list of workloads is empty.
func withoutWorkloads(n *document.Node) *document.Node {
	if !document.TypeOf(n).IsCollection() {
		return n
	}
	return document.MapChildren(n, func(key string, child *document.Node) *document.Node {
		if key == "workloads" && document.TypeOf(child) == document.List {
			return document.NewList()
		}
		return withoutWorkloads(child)
	})
}

// errorAt returns an error that points at the last key of a path that the profile has.
func errorAt(doc *document.Document, path document.Path, format string, args ...any) error {
	place, _ := document.Place{Value: doc.Root}.Follow(path)
	return source.Errorf(doc.Position(place.Head()), format, args...)
}

func decodeStrictly[T any](text []byte, value *T) error {
	return json.Unmarshal(text, value, json.RejectUnknownMembers(true))
}

// decodeError restates an error of the JSON decoder for the YAML that the user wrote. base leads to what was decoded.
func decodeError(doc *document.Document, base document.Path, err error) error {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return errorAt(doc, base, "a value cannot be converted to JSON; put it in quotes")
	}
	path := base
	for token := range semantic.JSONPointer.Tokens() {
		path = append(path.Key(), document.ParsePath("["+token+"]")...)
	}
	if errors.Is(err, json.ErrUnknownName) {
		return errorAt(doc, path, "a profile has no field %q here", semantic.JSONPointer.LastToken())
	}
	return errorAt(doc, path, "%s has the wrong type", cmp.Or(semantic.JSONPointer.LastToken(), "this"))
}
