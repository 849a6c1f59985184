package kustomize

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// layers is what the kustomizations of one build do to the objects of a file.
type layers struct {
	// top is the file of the kustomization that is built.
	top string
	// namespace is empty if they set none.
	namespace string
	podLabels map[string]string
	lock      engine.Lock

	hidden []hiddenPatch
}

// hiddenPatch is one that no reader takes, such as a JSON patch. An empty kind or name stands for any.
type hiddenPatch struct {
	model.HiddenPatch
	kind, name string
	// isPart says that the run does read it, but under another name than that of its target.
	isPart bool
}

// patchesOf returns the patches that may be applied to a workload: those that no reader takes, and those that go by another name.
func (l *layers) patchesOf(w model.Workload) (unread, retargeted []model.HiddenPatch) {
	for _, p := range l.hidden {
		// A lower layer may have added a prefix or a suffix to the name.
		switch mayApply := (p.kind == "" || p.kind == w.Kind) && strings.Contains(cmp.Or(p.name, w.Name), w.Name); {
		case mayApply && p.isPart:
			retargeted = append(retargeted, p.HiddenPatch)
		case mayApply:
			unread = append(unread, p.HiddenPatch)
		}
	}
	return unread, retargeted
}

// under returns the layers with others on top of them.
func (l layers) under(outer layers) layers {
	labels := map[string]string{}
	maps.Copy(labels, l.podLabels)
	maps.Copy(labels, outer.podLabels)
	return layers{
		top:       outer.top,
		namespace: cmp.Or(outer.namespace, l.namespace),
		podLabels: labels,
		lock:      cmp.Or(outer.lock, l.lock),
		hidden:    slices.Concat(l.hidden, outer.hidden),
	}
}

// mostVisits bounds the work for one build, since kustomizations may include each other in a loop.
const mostVisits = 2_000

// layersByFile follows each kustomization that no other includes down to its files, which it names by their real paths.
// components holds more that those may use. isRead tells whether the run reads a file.
func layersByFile(all, components []*kustomization, isRead func(path string) bool) map[string][]layers {
	t := tracer{byFolder: map[string]*kustomization{}, own: map[*kustomization]layers{}, found: map[string][]layers{}}
	for _, k := range components {
		t.byFolder[k.folder] = k
		t.own[k] = k.layer(isRead)
	}
	included := map[string]bool{}
	for _, k := range all {
		t.byFolder[k.folder] = k
		t.own[k] = k.layer(isRead)
		for _, path := range k.uses() {
			included[path] = true
		}
	}
	for _, k := range all {
		if !included[k.folder] {
			t.visitsLeft = mostVisits
			t.trace(k, layers{top: k.file.Name})
		}
	}
	return t.found
}

// tracer follows builds down to their files.
type tracer struct {
	byFolder map[string]*kustomization
	// own holds what each kustomization does by itself.
	own map[*kustomization]layers
	// found holds, by a file's real path, the layers of each build that has reached the file.
	found      map[string][]layers
	visitsLeft int
}

// trace follows a kustomization. outer is what those that include it do.
func (t *tracer) trace(k *kustomization, outer layers) {
	// A component works on all the objects of the kustomization that includes it.
	members := []*kustomization{k}
	for i := 0; i < len(members); i++ {
		outer = t.own[members[i]].under(outer)
		for _, path := range members[i].paths("components") {
			if component := t.byFolder[path]; component != nil && !slices.Contains(members, component) {
				members = append(members, component)
			}
		}
	}
	for _, member := range members {
		for _, path := range member.uses() {
			switch base := t.byFolder[path]; {
			case base == nil:
				t.found[path] = append(t.found[path], outer)
			case t.visitsLeft > 0 && !slices.Contains(members, base):
				t.visitsLeft--
				t.trace(base, outer)
			}
		}
	}
}

// layer returns what the kustomization does by itself.
func (k *kustomization) layer(isRead func(path string) bool) layers {
	l := layers{
		namespace: document.Text(field(k.root, "namespace")),
		podLabels: map[string]string{},
		lock:      engine.Lock(document.TextAt(field(k.root, "commonAnnotations"), engine.LockAnnotation)),
	}
	maps.Copy(l.podLabels, document.StringMap(field(k.root, "commonLabels")))
	for _, item := range k.list("labels") {
		if document.IsTrue(field(item, "includeTemplates")) || document.IsTrue(field(item, "includeSelectors")) {
			maps.Copy(l.podLabels, document.StringMap(field(item, "pairs")))
		}
	}
	for _, patch := range k.patches {
		l.hidden = append(l.hidden, k.hiddenIn(patch, isRead)...)
	}
	return l
}

// hiddenIn returns nothing for a patch that the run reads as a part of the workload that it is for.
func (k *kustomization) hiddenIn(patch change, isRead func(path string) bool) (hidden []hiddenPatch) {
	file := &source.File{Text: []byte(patch.text)}
	if patch.path != "" {
		var err error
		file, err = source.OpenRegular(patch.path)
		if err != nil {
			return nil // then kustomize cannot build it either
		}
	}
	for _, root := range rootsOf(file) {
		p := hiddenPatch{kind: document.TextAt(root, "kind"), name: document.TextAt(root, "metadata", "name")}
		p.isPart = p.kind != "" && patch.path != "" && isRead(patch.path)
		if p.isPart && (!patch.hasTarget || patch.targetName == p.name) {
			continue
		}
		p.HiddenPatch = mentionsIn(root)
		p.File = k.file.Name
		if patch.hasTarget {
			p.kind, p.name = literal(patch.targetKind), literal(patch.targetName)
		}
		hidden = append(hidden, p)
	}
	return hidden
}

// literal returns "" for a regular expression.
func literal(pattern string) string {
	if strings.ContainsAny(pattern, `*+?|()[]^$\`) {
		return ""
	}
	return pattern
}

func mentionsIn(patch *node) (p model.HiddenPatch) {
	json := []byte(document.JSON(patch))
	for _, k := range engine.Kinds() {
		p.Probes[k] = bytes.Contains(json, []byte(k.Key()))
	}
	inPointer := strings.ReplaceAll(engine.LockAnnotation, "/", "~1") // as a JSON patch writes it
	p.Lock = bytes.Contains(json, []byte(engine.LockAnnotation)) || bytes.Contains(json, []byte(inPointer))
	p.Labels = bytes.Contains(json, []byte("labels"))
	return p
}
