package arm

import (
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

// withoutSecrets returns a value in which each part that its declared type calls secure is unknown.
func (s *scope) withoutSecrets(value, declared *node) *node {
	if !s.hasSecurePart(declared) {
		return value
	}
	if document.Get(declared, "type") == nil {
		declared = s.referredType(declared)
	}
	switch kind := document.TypeOf(value); {
	case declared == nil || !s.spend(1):
	case kind == document.List && s.isSecureOnlyIn(declared, "items"):
		items := s.get(declared, "items")
		return document.MapChildren(value, func(_ string, item *node) *node { return s.withoutSecrets(item, items) })
	case kind == document.Map && s.isSecureOnlyIn(declared, "properties"):
		properties := s.get(declared, "properties")
		return document.MapChildren(value, func(key string, part *node) *node { return s.withoutSecrets(part, s.get(properties, key)) })
	case evaluated.IsUnknown(value):
		return value
	}
	return evaluated.Unknown()
}

// isSecureOnlyIn reports whether all that is secure in a type stands under one of its keys.
func (s *scope) isSecureOnlyIn(declared *node, key string) bool {
	rest := document.NewMap(declared)
	rest.Delete(key)
	return !s.findSecure(rest.Node, map[*node]bool{})
}

// hasSecurePart reports whether any part of a declared type is secure.
func (s *scope) hasSecurePart(declared *node) bool {
	isSecure, isKnown := s.secure[declared]
	if !isKnown {
		isSecure = s.findSecure(declared, map[*node]bool{})
		s.secure[declared] = isSecure
	}
	return isSecure
}

func (s *scope) findSecure(declared *node, seen map[*node]bool) bool {
	if !document.TypeOf(declared).IsCollection() || seen[declared] {
		return false
	}
	seen[declared] = true
	if !s.spend(1) || strings.HasPrefix(strings.ToLower(document.Text(s.get(declared, "type"))), "secure") {
		return true
	}
	if s.findSecure(s.referredType(declared), seen) {
		return true
	}
	for _, part := range declared.Content {
		if s.findSecure(part, seen) {
			return true
		}
	}
	return false
}

// referredType returns the definition that a type's "$ref" names, or nil.
func (s *scope) referredType(declared *node) *node {
	target, isLocal := strings.CutPrefix(document.Text(s.get(declared, "$ref")), "#/")
	if !isLocal {
		return nil
	}
	return s.get(s.template, strings.Split(target, "/")...)
}
