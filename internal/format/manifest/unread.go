package manifest

import (
	"bytes"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// The causes for which something in a document stays unread.
var (
	// InValues and InPatch also serve the readers of other formats.
	InValues = &model.UnreadCause{
		Code:        "helm-values",
		Summary:     "probe settings in Helm values, whose meaning depends on the chart",
		Hint:        "give the chart with --chart NAME=PATH or --fetch, or pipe in the output of helm template",
		HasSettings: true,
	}
	InPatch = &model.UnreadCause{
		Code:        "patch",
		Summary:     "probe settings in an inline patch or a JSON patch",
		Hint:        "pipe in the manifests with the patch applied, as kustomize build prints them",
		HasSettings: true,
	}
	inPostRenderer = &model.UnreadCause{
		Code:        "patch",
		Summary:     "probe settings in a patch to what a chart renders",
		Hint:        "give the chart with --chart NAME=PATH or --fetch",
		HasSettings: true,
	}
	withoutKind = &model.UnreadCause{
		Code:        "no-kind",
		Summary:     "probe settings in a document with no kind",
		Hint:        "for Helm values, name the chart and give them with -f; for a manifest, check the spelling of kind",
		HasSettings: true,
	}
	whollyEncrypted = &model.UnreadCause{
		Code:        "encrypted",
		Summary:     "probe settings in a file that SOPS has encrypted whole",
		Hint:        "pipe in the output of sops decrypt",
		HasSettings: true,
	}
	underUnknownKind = &model.UnreadCause{
		Code:        "unknown-kind",
		Summary:     "probe settings under a kind that its API does not have",
		Hint:        "check the spelling of kind and apiVersion",
		HasSettings: true,
	}
	outsideContainers = &model.UnreadCause{
		Code:        "misplaced-probe",
		Summary:     "a probe that is not directly in a container",
		Hint:        "check the indentation, and that each container starts with a dash",
		HasSettings: true,
	}
	underRepeatedKey = &model.UnreadCause{
		Code:        "repeated-key",
		Summary:     "probe settings under a repeated key, of which only the last counts",
		Hint:        "put --- between two objects",
		HasSettings: true,
	}
	inRelease = &model.UnreadCause{
		Code:    "release",
		Summary: "the workloads that a Flux or Argo CD object installs",
		Hint:    "give its chart with --chart NAME=PATH or --fetch, or the folder that it installs",
	}
	inOtherRelease = &model.UnreadCause{
		Code:    "release",
		Summary: "the workloads that an object of this kind installs",
		Hint:    "name the chart or the folder that it installs, or check the running pods with --live",
	}
	inString = &model.UnreadCause{
		Code:    "embedded-text",
		Summary: "text that mentions probes, inside a string",
		Hint:    "if the string is a manifest, pipe it in on its own",
	}
	inOwnShape = &model.UnreadCause{
		Code:    "resource-setting",
		Summary: "a probe setting in a shape that only its operator knows",
		Hint:    "give the operator's pods, or describe the operator with --profile",
	}
)

// Known is what a profile or a CRD tells of the fields of a custom resource. The zero Known tells nothing.
type Known struct {
	// Covers, if set, tells the paths that a prediction accounts for.
	Covers func(path string) bool
	// HasProfile says that the operator's own settings are known, better than a search can know them.
	HasProfile bool
	// Stanzas are those at the places of the CRD, whatever their keys.
	Stanzas []clue.Sighting
}

// addStanzas puts the CRD's stanzas in the place of what a search has made of them.
func (k *Known) addStanzas(found []clue.Sighting, pods []*Pod) []clue.Sighting {
	for _, stanza := range k.Stanzas {
		isInContainer := func(pod *Pod) bool { return slices.Contains(pod.containers(), stanza.Holder) }
		isFound := func(s clue.Sighting) bool { return s.Form == clue.Stanza && s.Value == stanza.Value }
		if slices.ContainsFunc(pods, isInContainer) || slices.ContainsFunc(found, isFound) {
			continue
		}
		found = slices.DeleteFunc(found, func(s clue.Sighting) bool { return s.Form == clue.Setting && stanza.Path.StartsWith(s.Path) })
		found = append(found, stanza)
	}
	return found
}

// Leftovers returns what bears on probes in an object, outside the containers of its pod specs.
// The stanzas in a custom resource come as the containers of a pod, which may be nil, and the
// rest as unread.
func (o *Object) Leftovers(draft *document.Draft, known Known) (*model.Pod, []model.Unread) {
	var stanzas []clue.Sighting
	var unread []model.Unread
	for _, s := range known.addStanzas(o.sightings(), o.Pods) {
		isSetting := s.Form == clue.Setting
		if (isSetting && known.HasProfile) || (!isSetting && known.Covers != nil && known.Covers(s.Path.String())) {
			continue
		}
		if s.Form == clue.Stanza && o.hasOwnProbeShape() {
			s.Form = clue.Setting
		}
		if s.Form == clue.Stanza && o.takesStanzas() {
			stanzas = append(stanzas, s)
		}
		cause := o.causeFor(&s)
		if cause != nil && !slices.ContainsFunc(unread, func(u model.Unread) bool { return u.Cause == cause }) {
			unread = append(unread, model.Unread{Position: o.Doc.Position(s.Head()), What: o.Kind + "/" + o.Name, Cause: cause})
		}
	}
	for _, lost := range document.Overridden(o.Node) {
		if hasStanza(lost.Value) {
			unread = append(unread, model.Unread{
				Position: o.Doc.Position(lost.Key),
				What:     document.Text(lost.Key),
				Cause:    underRepeatedKey,
			})
		}
	}
	if unread == nil && IsRelease(o.Ref) {
		unread = append(unread, model.Unread{Position: o.Doc.Position(o.Node), What: o.Kind + "/" + o.Name, Cause: causeOfRelease(o.Ref)})
	}
	return o.stanzaPod(stanzas, draft), unread
}

// causeOfRelease offers --chart and --fetch only for the kinds that they help with.
func causeOfRelease(release model.Ref) *model.UnreadCause {
	if release.Kind == "Application" || strings.HasSuffix(release.Group(), ".toolkit.fluxcd.io") {
		return inRelease
	}
	return inOtherRelease
}

func hasStanza(n *document.Node) bool {
	return slices.ContainsFunc(clue.Search(n, nil), func(s clue.Sighting) bool { return s.Form == clue.Stanza })
}

// takesStanzas reports whether the object's own schema may have a probe anywhere.
func (o *Object) takesStanzas() bool {
	return !o.IsWorkload() && !o.hasWorkloadAPI() && !o.hasOnlyAKind()
}

// hasOnlyAKind is true for what is most likely no object: many charts have a value named "kind".
func (o *Object) hasOnlyAKind() bool { return o.APIVersion == "" && o.Name == "" && o.Pods == nil }

// causeFor returns nil for a sighting that is read in full.
func (o *Object) causeFor(s *clue.Sighting) *model.UnreadCause {
	switch {
	case s.Form == clue.Text && o.hasWorkloadAPI():
		return inString
	case o.hasOnlyAKind() && s.Form != clue.Text:
		return withoutKind
	case isInValues(s.Path), s.Form == clue.Operation && isUnder(s.Path, "parameters"):
		return InValues
	case isUnder(s.Path, "postrenderers"):
		return inPostRenderer
	case s.Form == clue.Operation, s.Form == clue.Text && isUnder(s.Path, "patch"):
		return InPatch
	case s.Form == clue.Text:
		return inString
	case o.IsWorkload():
		return outsideContainers
	case o.hasWorkloadAPI() && s.Form == clue.Stanza:
		return underUnknownKind
	case s.Form == clue.Setting:
		return inOwnShape
	}
	return nil
}

// isUnder reports whether some key of a path has a word in it, in any letter case.
func isUnder(path document.Path, word string) bool {
	return slices.ContainsFunc(path, func(step document.Step) bool { return strings.Contains(strings.ToLower(step.Key), word) })
}

// sightings searches the object, except for what its pods and the objects inside it have taken.
func (o *Object) sightings() []clue.Sighting {
	if o.onlyDescribesProbes() || !o.mayHaveLeftovers() {
		return nil
	}
	containers := map[*document.Node]bool{}
	workloadSpecs := map[*document.Node]bool{}
	for _, pod := range o.Pods {
		workloadSpecs[pod.Spec] = o.IsWorkload()
		for _, container := range pod.containers() {
			containers[container] = true
		}
	}
	return clue.Search(o.Node, func(_ document.Path, parent *document.Node, key string, value *document.Node) bool {
		if containers[parent] || workloadSpecs[parent] {
			// A probe there is read, or is a finding of its own. Variables and arguments are no probe settings.
			_, namesProbe := probeNamed(key)
			if namesProbe || key == "env" || key == "args" || key == "command" {
				return true
			}
		}
		return o.nested[parent] || o.holdsNoSettings(key) || isPattern(value)
	})
}

// mayHaveLeftovers spares the search for the usual workload, whose text has the word "Probe" only in the keys that were read.
func (o *Object) mayHaveLeftovers() bool {
	if len(o.Path) > 0 {
		return true // the document's text is that of many objects
	}
	text := o.Doc.Text()
	if !o.IsWorkload() {
		return clue.MayNameProbe(text)
	}
	read := 0
	for _, pod := range o.Pods {
		for _, container := range pod.containers() {
			for _, k := range engine.Kinds() {
				if document.Get(container, k.Key()) != nil {
					read++
				}
			}
		}
	}
	return bytes.Count(text, []byte("Probe")) != read
}

// UnreadWithoutKind returns what bears on probes in a document that has no object, if anything does.
func UnreadWithoutKind(doc *document.Document) []model.Unread {
	describesAPI := document.Get(doc.Root, "openapi") != nil || document.Get(doc.Root, "swagger") != nil
	if describesAPI || !clue.MayNameProbe(doc.Text()) {
		return nil
	}
	var unread []model.Unread
	for _, s := range clue.Search(doc.Root, nil) {
		if s.Form == clue.Stanza && isOnlyWords(s.Value) {
			continue
		}
		found := model.Unread{Position: doc.Position(s.Head()), What: s.Path.String(), Cause: withoutKind}
		switch {
		case Encrypted(doc) != nil:
			found.Cause = whollyEncrypted
		case s.Form == clue.Operation && document.Get(s.Value, "op") != nil:
			found.What = "a JSON patch"
			found.Cause = InPatch
		case s.Form == clue.Text:
			found.What = "a string"
			found.Cause = inString
		}
		if found.Cause.HasSettings {
			return []model.Unread{found}
		}
		if unread == nil {
			unread = append(unread, found)
		}
	}
	return unread
}

// isOnlyWords is true for a map such as the labels of a form's fields, in which no value can be a setting.
func isOnlyWords(n *document.Node) bool {
	for _, value := range document.Entries(n) {
		if document.TypeOf(value) != document.String || strings.ContainsAny(document.Text(value), "0123456789${") {
			return false
		}
	}
	return true
}
