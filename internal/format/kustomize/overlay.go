package kustomize

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// isMergeable reports whether a strategic merge patch can make the change. In one, a null removes a key.
func (c *objectChange) isMergeable() bool {
	for _, s := range c.settings {
		for i, step := range s.path {
			if step.InList && (!mergesContainers(c.Ref) || !isContainerList(s.path[:i])) {
				return false
			}
		}
		if s.value != nil && hasNull(s.value) {
			return false
		}
	}
	return !changesType(c.before.Doc.Root, c.after)
}

func hasNull(n *node) bool {
	for _, value := range document.Entries(n) {
		if hasNull(value) {
			return true
		}
	}
	return document.TypeOf(n) == document.Null
}

// ownPatch returns the object's last layer, if that is a patch of the overlay which has probes and is meant for no other object.
func (c *objectChange) ownPatch() (patch layer, found bool) {
	layers := c.layers()
	if len(layers) < 2 {
		return patch, false
	}
	patch = layers[len(layers)-1]
	if patch.copier != nil || patch.by != c.build.plan.top {
		return patch, false
	}
	isForAny := patch.patch.Target != nil && patch.patch.Target.Name == ""
	return patch, !isForAny && clue.MayNameProbe(patch.root.sheet.span.Text())
}

// intoPatch returns the writes that add the change to a patch, or nothing if that cannot take it.
func (c *objectChange) intoPatch(patch layer) []write {
	if patch.isJSONPatch() {
		return []write{{at: patch.root, value: c.jsonPatch(), appends: true}}
	}
	if !c.isMergeable() {
		return nil
	}
	return c.mergeWrites(patch.root)
}

func (c *objectChange) jsonPatch() *node {
	return document.NewList(operations(nil, c.before.Doc.Root, c.after)...)
}

// mergeWrites returns those for the strategic merge patch at root, which comes after all the object's other layers.
func (c *objectChange) mergeWrites(root spot) (writes []write) {
	// named holds, for each list of containers, the names that the patch has so far.
	named := map[string][]string{}
	for _, s := range c.settings {
		at := root
		for i, step := range s.path {
			if !step.InList {
				at = at.key(step.Key)
				continue
			}
			names, seen := named[at.path.String()]
			if !seen {
				names = namesIn(at.value())
			}
			// kustomize moves the containers that a patch names to the front, so it names those before this one too.
			wanted := namesIn(valueAt(c.after, s.path[:i]))[:step.Index+1]
			for _, name := range wanted {
				if !slices.Contains(names, name) {
					writes = append(writes, write{at: at.item(len(names)).key("name"), value: document.NewString(name)})
					names = append(names, name)
				}
			}
			named[at.path.String()] = names
			at = at.item(slices.Index(names, wanted[step.Index]))
		}
		writes = append(writes, c.mergeWrite(at, s))
	}
	return writes
}

// mergeWrite removes a field with a null, unless only the patch has that field.
func (c *objectChange) mergeWrite(at spot, s setting) write {
	if s.value != nil {
		return write{at: at, value: s.value}
	}
	if t := c.traceOf(s.path); t != nil && t.first().is(at) {
		return write{at: at}
	}
	return write{at: at, value: document.NewNull()}
}

func namesIn(list *node) (names []string) {
	for _, item := range document.Items(list) {
		names = append(names, document.TextAt(item, "name"))
	}
	return names
}

// mergePatch returns a new strategic merge patch.
func (c *objectChange) mergePatch(name string) *node {
	metadata := document.NewMap(nil).Set("name", document.NewString(name))
	patch := document.NewMap(nil).
		Set("apiVersion", document.NewString(c.APIVersion)).
		Set("kind", document.NewString(c.Kind)).
		Set("metadata", metadata.Node)
	blank := &sheet{parse: func() (*document.Document, error) { return &document.Document{}, nil }}
	edited := drafts{blank: document.NewDraft(patch.Node)}
	for _, w := range c.mergeWrites(spot{sheet: blank}) {
		edited.apply(w)
	}
	return edited[blank].Root()
}

// newPatch returns the write that adds an inline patch to a list of them.
func (c *objectChange) newPatch(list spot, name string, patch *node) []write {
	target := document.NewMap(nil).
		Set("kind", document.NewString(c.Kind)).
		Set("name", document.NewString(regexp.QuoteMeta(name)))
	// A target with no namespace takes the object of that name in every one.
	isNamesake := func(o *object) bool { return o != c.object && o.Kind == c.Kind && o.Name == c.Name }
	if slices.ContainsFunc(c.build.objects, isNamesake) {
		target.Set("namespace", document.NewString(cmp.Or(c.Namespace, "default")))
	}
	entry := document.NewMap(nil).
		Set("target", target.Node).
		Set("patch", document.NewBlock(inlineYAML(patch)))
	return []write{{at: list, value: document.NewList(entry.Node), appends: true}}
}

// inlineYAML writes strings of several lines as blocks, unless the last would lose its final line break, since kustomize trims a patch.
func inlineYAML(patch *node) string {
	withBlocks := strings.TrimSpace(document.YAML(fresh(patch)))
	if read, err := document.ParseValue(withBlocks); err == nil && document.Equal(read, patch) {
		return withBlocks
	}
	return strings.TrimSpace(document.YAML(patch))
}

// namesForPatch returns the name that the object has before the overlay's prefix and suffix, which is when its patches run.
// A transformer or a replacement may rename it later too, so the name in the object's own file comes next.
func (c *objectChange) namesForPatch() []string {
	overlay := &c.build.plan.top.spec
	names := []string{strings.TrimSuffix(strings.TrimPrefix(c.builtName, overlay.NamePrefix), overlay.NameSuffix)}
	if layers := c.layers(); layers != nil {
		names = append(names, document.TextAt(layers[0].root.value(), "metadata", "name"))
	}
	return slices.Compact(names)
}
