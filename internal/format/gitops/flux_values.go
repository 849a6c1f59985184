package gitops

import (
	"cmp"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/helm"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

var hiddenValuesFrom = &model.UnreadCause{
	Code:    "values-from",
	Summary: "Helm values in a Secret, or in a ConfigMap that is not in the input",
	Hint:    "for a ConfigMap, also name the file that has it; to fix a probe's field, set it in spec.values",
}

// valuesReference is an item of valuesFrom.
type valuesReference struct {
	*node
	// layer is nil if the values cannot be read.
	layer helm.Layer
}

func (r valuesReference) name() string {
	return document.TextAt(r.node, "kind") + "/" + document.TextAt(r.node, "name")
}

func (r valuesReference) targetPath() string { return document.TextAt(r.node, "targetPath") }

// addFluxValues merges as Flux does: valuesFrom in order, then values, and on top of those each reference with a targetPath.
func (i *installation) addFluxValues(release *helm.Release, spec *node) error {
	refs, err := i.valuesReferences(spec)
	if err != nil {
		return err
	}
	inline, err := helm.TreeLayer(i.object.Doc, i.draft, i.pathOf("spec", "values"))
	if err != nil {
		return err
	}
	var whole, targeted []helm.Layer
	for _, ref := range refs {
		if ref.layer != nil && ref.targetPath() == "" {
			whole = append(whole, ref.layer)
		} else if ref.layer != nil {
			targeted = append(targeted, ref.layer)
		}
	}
	release.Layers = slices.Concat(whole, []helm.Layer{inline}, targeted)
	release.Target = inline
	release.Owner = i.ownerAt(i.pathOf("spec", "values"))
	if document.IsTrue(document.Get(spec, "upgrade", "preserveValues")) {
		previous := helm.HiddenValues{From: "the previous release (preserveValues)", Above: release.Layers, SurvivesNull: true}
		release.Hidden = append(release.Hidden, previous)
	}
	for at, ref := range refs {
		i.addHidden(release, ref, append(layersOf(refs[at+1:]), inline))
	}
	return nil
}

func layersOf(refs []valuesReference) (layers []helm.Layer) {
	for _, ref := range refs {
		if ref.layer != nil {
			layers = append(layers, ref.layer)
		}
	}
	return layers
}

// addHidden notes what is unknown about a reference. later holds the layers that Flux merges after it.
func (i *installation) addHidden(release *helm.Release, ref valuesReference, later []helm.Layer) {
	if ref.targetPath() == "" {
		if ref.layer == nil {
			release.Hidden = append(release.Hidden, helm.HiddenValues{From: ref.name(), Above: later})
			i.listUnread(ref.node, hiddenValuesFrom)
		}
		return
	}
	// Flux documents that a targetPath wins over spec.values. Its code does so only for the first such reference,
	// and only if no earlier reference has the map around the key. So a key that is set in both places is unknown.
	key := document.ParsePath(ref.targetPath())
	isContested := slices.ContainsFunc(later, func(layer helm.Layer) bool { return helm.Sets(layer, key) })
	if ref.layer == nil || isContested {
		release.Hidden = append(release.Hidden, helm.HiddenValues{From: ref.name(), Key: key})
	}
}

// valuesReferences leaves out an optional reference to a key that its ConfigMap does not have.
func (i *installation) valuesReferences(spec *node) (refs []valuesReference, err error) {
	for _, item := range document.Items(document.Get(spec, "valuesFrom")) {
		ref := valuesReference{node: item}
		configMap := i.readableConfigMap(item)
		key := cmp.Or(document.TextAt(item, "valuesKey"), "values.yaml")
		switch {
		case configMap == nil:
		case document.Get(configMap.root, "data", key) != nil:
			ref.layer, err = ref.layerIn(configMap, key)
		case document.IsTrue(document.Get(item, "optional")):
			continue
		}
		if err != nil {
			return nil, err
		}
		refs = append(refs, ref)
	}
	return refs, nil
}

// readableConfigMap returns nil for a Secret, and for a ConfigMap that is encrypted or is not in the input.
func (i *installation) readableConfigMap(ref *node) *known {
	if document.TextAt(ref, "kind") != "ConfigMap" {
		return nil
	}
	configMap := i.referredBy(ref, i.object.Namespace)
	if configMap == nil || manifest.Encrypted(configMap.doc) != nil {
		return nil
	}
	return configMap
}

// layerIn reads the values under a key of a ConfigMap's data.
func (r valuesReference) layerIn(configMap *known, key string) (helm.Layer, error) {
	at := document.Path{}.Key("data", key)
	if r.targetPath() == "" {
		return helm.TextLayer(configMap.doc, nil, at)
	}
	parameter := helm.Parameter{Name: r.targetPath(), Value: document.TextAt(configMap.root, "data", key), Doc: configMap.doc, Path: at}
	if document.IsTrue(document.Get(r.node, "literal")) {
		parameter.Expand = escapeForSet.Replace
		parameter.IsString = true
	} else if isQuoted(parameter.Value, `"`) || isQuoted(parameter.Value, "'") {
		parameter.Value = strings.Trim(parameter.Value, `"'`)
		parameter.IsString = true
	}
	return helm.ParameterLayer(parameter)
}

func isQuoted(text, quote string) bool {
	return strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote)
}

// escapeForSet makes --set-string take a text as it is.
var escapeForSet = strings.NewReplacer(`\`, `\\`, ",", `\,`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)
