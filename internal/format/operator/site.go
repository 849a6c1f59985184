package operator

import (
	"cmp"
	"maps"
	"strings"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/probe/engine"
)

// predicted is the [model.Site] of a container that is known only through its resource.
type predicted struct {
	*Binding
	pod   *model.Pod
	draft *document.Draft
	// changes holds, for each probe that has been written, the resolution that says what it should become.
	changes [3]*engine.Resolution
	// isRefused says that a change could not be written.
	isRefused bool
}

// add gives a pod a predicted container for each binding.
func (p *Prediction) add(pod *model.Pod, bindings []*Binding, draft *document.Draft) {
	for _, b := range bindings {
		b.addTemplateMetadata(pod)
	}
	for _, b := range bindings {
		site := &predicted{Binding: b, pod: pod, draft: draft}
		c := &model.Container{Container: *b.predict(), Site: site, AdaptFinding: b.adaptFinding}
		c.Lock = pod.Lock
		for _, k := range engine.Kinds() {
			c.LeftToOwner[k] = b.forecast(k).stanzas == nil && b.spec.ListensOn == ""
		}
		if b.spec.ListensOn != "" {
			c.ListensOn = model.Address{Setting: cmp.Or(b.cause("listensOn").String(), "the resource"), Value: b.spec.ListensOn}
		}
		pod.Containers = append(pod.Containers, c)
		p.sites = append(p.sites, site)
	}
	pod.Remarks = func() (findings []model.Finding) {
		for _, b := range bindings {
			findings = append(findings, b.remarks()...)
		}
		return findings
	}
	p.Pods = append(p.Pods, pod)
}

// containerPath leads to the container in a list of the resource, or is empty if its probes are not set in such a list.
func (b *Binding) containerPath() string {
	for _, k := range engine.Kinds() {
		if parent := parentOf(b.Path(k)); strings.HasSuffix(parent, "]") && strings.HasSuffix(listOf(parent), "ontainers") {
			return parent
		}
	}
	return ""
}

// parentOf returns a path without its last key.
func parentOf(path string) string { return path[:max(strings.LastIndex(path, "."), 0)] }

// listOf takes the path of an item.
func listOf(path string) string { return path[:max(strings.LastIndex(path, "["), 0)] }

// addTemplateMetadata gives a pod the labels and the annotations of the pod template in which the container's probes are set.
func (b *Binding) addTemplateMetadata(pod *model.Pod) {
	template, isInTemplate := strings.CutSuffix(listOf(b.containerPath()), ".spec.containers")
	if !isInTemplate {
		return
	}
	metadata := profile.LookUp(b.root(), template+".metadata")
	pod.Lock = cmp.Or(manifest.LockIn(metadata), pod.Lock)
	pod.Ignored = append(pod.Ignored, manifest.IgnoredIn(metadata)...)
	maps.Copy(pod.PodLabels, document.StringMap(document.Get(metadata, "labels")))
}

// Write implements [model.Site].
func (s *predicted) Write(r *engine.Resolution) (diagnostics []engine.Diagnostic) {
	for _, k := range engine.Kinds() {
		if r.Changed(k) {
			diagnostics = append(diagnostics, s.writeProbe(r, k)...)
			s.isRefused = s.isRefused || s.changes[k] == nil
		}
	}
	return diagnostics
}

// CanWrite implements [model.LimitedSite].
func (s *predicted) CanWrite(r *engine.Resolution) bool {
	for _, k := range engine.Kinds() {
		if !r.Changed(k) {
			continue
		}
		if _, refused := s.compose(k, r.Before[k], r.After[k]); refused != nil {
			return false
		}
	}
	return true
}

// writeProbe puts one probe's settings into the draft. It returns a refusal, or else any warnings.
func (s *predicted) writeProbe(r *engine.Resolution, k engine.Kind) []engine.Diagnostic {
	if overwrite, refused := s.refuseOverwrite(r, k); refused {
		return []engine.Diagnostic{overwrite}
	}
	edits, refused := s.compose(k, r.Before[k], r.After[k])
	for _, e := range edits {
		if !s.isFree(e) {
			refused = refuseProbe("another container's probe is set at " + e.path + " too, and needs different values")
		}
	}
	if refused != nil {
		obstacle := model.Obstacle{Reason: refused.reason, Hint: cmp.Or(refused.hint, useAPolicy)}
		return []engine.Diagnostic{obstacle.Refusal(s.name(), k, r.Cause(k, refused.field))}
	}
	s.put(s.draft, s.Object.Path, edits...)
	s.changes[k] = r
	return s.warnings(r, k, edits[0])
}

// warnings says what may keep a stanza that has been written from taking effect.
func (s *predicted) warnings(r *engine.Resolution, k engine.Kind, written edit) (warnings []engine.Diagnostic) {
	warn := func(code engine.Code, message, hint string) {
		warnings = append(warnings, engine.Diagnostic{
			Code:      code,
			Severity:  engine.SeverityWarning,
			Container: s.name(),
			Kind:      k,
			Message:   message,
			Hint:      hint,
			Cause:     r.Cause(k, engine.FieldHandler),
		})
	}
	isStanza := written.place != nil && written.place.keys == nil
	if isStanza && !written.place.Schemaless && s.CRD() != nil && !s.CRD().takes(s.Ref.Version(), written.path) {
		warn("not-in-crd",
			"the CRD in the input has no "+written.path+", so the API server will refuse or drop it",
			"upgrade the CRD first")
	}
	if isStanza && hasNull(written.value) && needsNulls(written.place) {
		warn("needs-server-side-apply",
			s.Operator()+" needs a null to drop its own handler, and client-side apply and merge patches lose a null",
			"use kubectl apply --server-side; where that is not possible, apply the policy in the cluster")
	}
	return warnings
}

// refuseOverwrite guards the placeholders in a stanza. A value that is unknown for another reason may be set.
func (s *predicted) refuseOverwrite(r *engine.Resolution, k engine.Kind) (engine.Diagnostic, bool) {
	for _, stanza := range s.forecast(k).stanzas {
		if refusal, refused := manifest.RefuseOverwrite(stanza.written, r, k, s.name()); refused {
			return refusal, true
		}
	}
	return engine.Diagnostic{}, false
}

// drafted returns the resource with the changes so far.
func (s *predicted) drafted() *document.Node { return profile.ValueAt(s.draft.Root(), s.Object.Path) }

// isFree reports whether the draft has an edit's value, or still what the resource had, at the edit's path.
func (s *predicted) isFree(e edit) bool {
	now := profile.LookUp(s.drafted(), e.path)
	return document.Equal(now, profile.LookUp(s.root(), e.path)) || document.Equal(now, e.value)
}

// Repairs implements [model.Site].
func (s *predicted) Repairs(k engine.Kind, allowed func(engine.Code) bool) (repairs []model.Repair) {
	for _, stanza := range s.forecast(k).stanzas {
		if stanza.operation != nil || stanza.keys != nil {
			continue
		}
		if fixed, paths := probeyaml.Repair(stanza.node, allowed); paths != nil {
			apply := func() { s.put(s.draft, s.Object.Path, edit{path: stanza.path, value: fixed}) }
			repairs = append(repairs, model.Repair{Paths: paths, Apply: apply})
		}
	}
	return repairs
}
