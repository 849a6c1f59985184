package kustomize

import (
	"bytes"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// Flux takes "${" for the start of a variable and "$$" for one dollar. A text that is to come out with either is written otherwise.

// expression matches the escape, and whatever Flux takes for a variable, in any form.
var expression = lazy.Regexp(`\$\$|\$\{[^}\s]*\}?`)

// escaper tries "$${" first, in which both dollars need a second.
var escaper = strings.NewReplacer("$${", "$$$${", "${", "$${", "$$", "$$$$")

func needsEscape(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "$$")
}

// openVariables returns those that the object's text has, and whose values are not known. They stay in what is built.
func (o *object) openVariables() (open []string) {
	for _, match := range expression().FindAll(o.unsubstituted, -1) {
		if written := string(match); o.build.substitute(written) == written {
			open = append(open, written)
		}
	}
	return open
}

// speller says how to write a string so that it comes out of Flux as it is meant.
type speller struct {
	open []string
	// spellings holds, for a string of the built object, each way in which the object has written it.
	spellings map[string][]string
}

func newSpeller(o *object) *speller {
	s := &speller{open: o.openVariables(), spellings: map[string][]string{}}
	root, _ := document.ParseValue(string(o.unsubstituted))
	for _, written := range stringsIn(root) {
		built := o.build.substitute(written)
		if !slices.Contains(s.spellings[built], written) {
			s.spellings[built] = append(s.spellings[built], written)
		}
	}
	return s
}

// isAmbiguous is true for a string that may mean a variable or its name to the letter, since the two are built alike.
func (s *speller) isAmbiguous(meant string) bool {
	isInIt := func(variable string) bool { return strings.Contains(meant, variable) }
	return len(s.spellings[meant]) != 1 && slices.ContainsFunc(s.open, isInIt)
}

// spell returns a tree as it must be written. A copy of one of the object's strings is written as that one is.
func (s *speller) spell(meant *node) *node {
	text := document.Text(meant)
	switch {
	case document.TypeOf(meant).IsCollection():
		return document.MapChildren(meant, func(_ string, child *node) *node { return s.spell(child) })
	case !needsEscape(text):
		return meant
	case len(s.spellings[text]) == 1:
		return document.NewString(s.spellings[text][0])
	}
	return document.NewString(escaper.Replace(text))
}

func stringsIn(n *node) (texts []string) {
	if document.TypeOf(n) == document.String {
		return []string{document.Text(n)}
	}
	for _, child := range document.Entries(n) {
		texts = append(texts, stringsIn(child)...)
	}
	for _, child := range document.Items(n) {
		texts = append(texts, stringsIn(child)...)
	}
	return texts
}

// asWritten returns the change in the spelling of the files. The error refuses one that has no sure spelling.
func (c *objectChange) asWritten() (*objectChange, error) {
	if c.unsubstituted == nil || !slices.ContainsFunc(slices.Concat(stringsIn(c.before.Doc.Root), stringsIn(c.after)), needsEscape) {
		return c, nil
	}
	speller := newSpeller(c.object)
	before := &document.Document{Root: speller.spell(c.before.Doc.Root)}
	written := &objectChange{object: c.object, before: &assembled.Object{Ref: c.Ref, Doc: before}, after: speller.spell(c.after)}
	for _, s := range c.settings {
		if slices.ContainsFunc(stringsIn(s.value), speller.isAmbiguous) {
			message := lastKey(s.path) + " has a ${...} that may or may not be meant as a variable of " + c.build.name()
			return nil, c.refuse(s, message, "make this change by hand; write $${NAME} where Flux is to leave the text alone")
		}
		written.settings = append(written.settings, setting{path: s.path, value: speller.spell(s.value)})
	}
	return written, nil
}

// gainedVariable returns an object in which the new build has an unknown variable that the build before had not, or nil.
// The two builds' manifests do not show that, since such a variable is built as the text that it is written as.
func (b *build) gainedVariable(rebuilt *build) *object {
	for _, o := range rebuilt.objects {
		before := b.find(o.Ref)
		if before == nil || bytes.Equal(before.unsubstituted, o.unsubstituted) {
			continue
		}
		had := before.openVariables()
		if slices.ContainsFunc(o.openVariables(), func(variable string) bool { return !slices.Contains(had, variable) }) {
			return before
		}
	}
	return nil
}
