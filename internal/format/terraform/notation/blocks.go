package notation

import (
	"slices"
	"strings"
	"unicode"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

// Blocks is what the notations have in common that use snake case, and a list of blocks for each object.
type Blocks struct{}

// Name implements [Notation].
func (Blocks) Name(key string) string {
	if !strings.ContainsFunc(key, unicode.IsUpper) {
		return key
	}
	var name strings.Builder
	for _, r := range key {
		if unicode.IsUpper(r) {
			name.WriteByte('_')
		}
		name.WriteRune(unicode.ToLower(r))
	}
	return name.String()
}

// Unwrap implements [Notation]. It takes an object that is written with "=" for the block that was meant.
func (Blocks) Unwrap(value *evaluated.Node) []*evaluated.Node {
	if IsNull(value) || document.TypeOf(value) == document.List {
		return document.Items(value)
	}
	return []*node{value}
}

// Wrap implements [Notation].
func (Blocks) Wrap(object *evaluated.Node) *evaluated.Node { return document.NewList(object) }

// StrayKey implements [Notation].
func (Blocks) StrayKey(f *model.Finding) { f.Rejected = true }

// CheckBlock returns the remark on a block that is written as an attribute, or that is there twice. name is the provider's.
func CheckBlock(f *Field, name string, value *evaluated.Node) *Remark {
	items := document.Items(value)
	switch isBlock := f.Kind == KindObject || f.Kind == KindObjectList; {
	case isBlock && !evaluated.MayBeList(value):
		return Rejection(value, name+" is a block, not an attribute", "remove the =")
	case f.Kind == KindObject && len(items) > 1 && !slices.ContainsFunc(items, evaluated.IsUnknown):
		r := Rejection(items[1], "there is more than one "+name+" block", "keep one")
		r.BlocksEdits = true
		return r
	}
	return nil
}

// Renamer returns a replacer that rewrites Kubernetes' keys of a probe in a message to a provider's names.
func Renamer(name func(key string) string) *strings.Replacer {
	return strings.NewReplacer(namePairs(name, ProbeFields)...)
}

func namePairs(name func(key string) string, fields []Field) (pairs []string) {
	for _, f := range fields {
		pairs = append(pairs, f.Key, name(f.Key))
		pairs = append(pairs, namePairs(name, f.Fields)...)
	}
	return pairs
}
