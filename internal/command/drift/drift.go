package drift

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// Observation is what one pod spec adds to the comparison. It keeps no part of a parsed tree.
type Observation struct {
	Workload, Object, Owner model.Workload
	ignored                 []string
	live                    bool
	// findings compare the pod with the pod's resource and its CRD.
	findings []model.Finding
	// pending compares the pod with the cluster's policies.
	pending []model.Finding
	probes  []observed
	// firstProbe holds, by a container's name, the index of the first of its three probes.
	firstProbe map[string]int
}

// observed is one probe, which may be absent.
type observed struct {
	container string
	kind      engine.Kind
	values    values
	// unknown marks those of the values that a placeholder hides.
	unknown [len(values{})]bool
	// opaque says that the handler that the pod came with is not known in full.
	opaque   bool
	position source.Position
	excerpt  source.Excerpt
}

// values are a probe's handler and its numbers, in the order of comparedFields. An absent probe has none.
type values [7]model.Quantity

var comparedFields = func() []engine.Field {
	numbers := engine.NumberFields()
	return append([]engine.Field{engine.FieldHandler}, numbers[:]...)
}()

func valuesOf(p *engine.Resolved) (v values) {
	if p == nil {
		return v
	}
	v[0] = describeHandler(p.EffectiveActions())
	for i, f := range comparedFields[1:] {
		if value, known := p.Value(f); known {
			v[i+1] = model.Number(value)
		}
	}
	return v
}

func unknownIn(p *engine.Resolved) (unknown [len(values{})]bool) {
	for i, f := range comparedFields {
		unknown[i] = p != nil && p.Unknown(f)
	}
	return unknown
}

func (v values) isAbsent() bool { return v == values{} }

// describeHandler tells handlers apart without showing a secret: a command and headers stand as a checksum.
func describeHandler(actions []engine.Action) model.Quantity {
	var parts []string
	for i := range actions {
		a := &actions[i]
		parts = append(parts, string(a.Type))
		for _, f := range a.Type.Fields() {
			if value := describeField(a, f); value != "" {
				parts = append(parts, string(f)+"="+value)
			}
		}
	}
	return model.Words(strings.Join(parts, " "))
}

// describeField returns "" for a field that is absent or empty.
func describeField(a *engine.Action, f engine.Field) string {
	switch {
	case !a.Has(f):
		return ""
	case f == engine.FieldPort:
		return a.Port.String()
	case f == engine.FieldCommand, f == engine.FieldHeaders:
		return checksum(fmt.Sprintf("%q%q", a.Command, a.Headers))
	}
	text := **a.Text(f)
	if masked := secret.InText(text); masked != text {
		return masked + checksum(text)
	}
	return text
}

func checksum(text string) string {
	return fmt.Sprintf("#%04x", crc32.ChecksumIEEE([]byte(text))&0xffff)
}

// Observe looks at one pod spec, as it was before a policy or a mesh changed it. resolutions has one entry for each container.
// verdict is what a cluster's policies make of the pod, and is nil if that is not known.
func Observe(pod *model.Pod, resolutions []engine.Resolution, verdict *admission.Verdict) Observation {
	if pod.Part != nil {
		return Observation{} // a part is no template to compare pods with
	}
	running := admission.Running(pod)
	trace := admission.TraceOf(running)
	o := Observation{
		Workload:   pod.Workload,
		Object:     pod.Object,
		Owner:      pod.Owner,
		ignored:    pod.Ignored,
		live:       pod.Live,
		firstProbe: map[string]int{},
	}
	for i, c := range pod.Containers {
		probes := resolutions[i].After
		if original := trace.Original(running.Restore(&c.Container)); original.Probes != c.Probes {
			probes = engine.Resolve(pod.Platform.Table(), original).After
		}
		o.firstProbe[c.Name] = len(o.probes)
		for _, k := range engine.Kinds() {
			o.addProbe(pod, c, k, probes[k], trace.Opaque(running, &c.Container, k))
		}
	}
	if verdict != nil && pod.IsPod() {
		o.pending = againstPolicies(pod, verdict)
	}
	return o
}

// addProbe records one probe, which may be nil, and compares it with the pod's resource.
func (o *Observation) addProbe(pod *model.Pod, c *model.Container, k engine.Kind, p *engine.Resolved, opaque bool) {
	for _, f := range againstResource(pod, c, k, p) {
		if opaque && f.Field == string(engine.FieldHandler) {
			continue
		}
		f.Workload = pod.Workload
		f.Container = c.Name
		f.Probe = k.String()
		o.findings = append(o.findings, f)
	}
	seen := observed{container: c.Name, kind: k, values: valuesOf(p), unknown: unknownIn(p), opaque: opaque}
	if pod.IsPod() {
		seen.position, seen.excerpt = c.Quote(k, "", model.Key)
	}
	o.probes = append(o.probes, seen)
}

func (o *Observation) isPod() bool { return o.Object.Kind == "Pod" }

func (o *Observation) isTemplate() bool { return o.Object == o.Workload && !o.isPod() }

// isPredicted reports whether the pod spec is written nowhere, and follows from an operator's resource.
func (o *Observation) isPredicted() bool { return o.Object.Kind == "" }

func againstPolicies(pod *model.Pod, verdict *admission.Verdict) (findings []model.Finding) {
	for _, s := range verdict.Stale {
		want := valuesOf(s.Wanted[s.Kind])
		have := valuesOf(s.Have[s.Kind])
		for i, field := range comparedFields {
			handlerStays := field == engine.FieldHandler && !s.HasNewHandler() && !want.isAbsent()
			if want[i] == have[i] || handlerStays {
				continue
			}
			message := fmt.Sprintf("because of %s, %s will be %s in a new pod, and is %s in the running one",
				s.Cause(), field, want[i], have[i])
			f := finding(&policyPending, message, want[i], have[i])
			f.Position = pod.Position
			f.Workload = pod.Workload
			f.Container = s.Container.Name
			f.Probe = s.Kind.String()
			f.Field = string(field)
			findings = append(findings, f)
			if want.isAbsent() || have.isAbsent() {
				break // one finding stands for the whole probe
			}
		}
	}
	return findings
}

// Findings compares the observations. One cause gives one finding, however many replicas show it.
func Findings(observations []Observation) []model.Finding {
	templates := map[model.Workload]*Observation{}
	hasRealPodSpec := map[model.Workload]bool{} // by the owner
	for i := range observations {
		o := &observations[i]
		if o.isTemplate() && (templates[o.Workload] == nil || o.live) {
			templates[o.Workload] = o
		}
		if !o.isPredicted() {
			hasRealPodSpec[unscoped(o.Owner)] = true
		}
	}

	folded := foldedFindings{pods: map[cause][]string{}}
	for i := range observations {
		o := &observations[i]
		template := templates[o.Workload]
		// A resource is compared with the workload's template, or else with its pods, or else with a prediction.
		podStandsIn := o.isPod() && template == nil
		predictionStandsIn := o.isPredicted() && !hasRealPodSpec[unscoped(o.Owner)]
		if template == o || podStandsIn || predictionStandsIn {
			folded.add(o, o.findings)
		}
		folded.add(o, o.pending)
		if o.isPod() && template != nil {
			folded.add(o, againstTemplate(o, template))
		}
	}
	return folded.withCounts()
}

// cause is what the findings of several replicas have in common.
type cause struct {
	workload                     model.Workload
	rule, container, kind, field string
}

func causeOf(f *model.Finding) cause {
	return cause{workload: f.Workload, rule: f.Rule, container: f.Container, kind: f.Probe, field: f.Field}
}

// foldedFindings keeps the first finding of each cause, and the names of all the pods that show it.
type foldedFindings struct {
	findings []model.Finding
	pods     map[cause][]string
}

func (folded *foldedFindings) add(o *Observation, findings []model.Finding) {
	for i := range findings {
		f := &findings[i]
		if slices.Contains(o.ignored, f.Rule) {
			continue
		}
		key := causeOf(f)
		if folded.pods[key] == nil {
			folded.findings = append(folded.findings, *f)
		}
		folded.pods[key] = append(folded.pods[key], o.Object.Name)
	}
}

// withCounts returns the findings. Those about running pods say how many pods there are.
func (folded *foldedFindings) withCounts() []model.Finding {
	for i := range folded.findings {
		f := &folded.findings[i]
		if f.Rule == stalePod.Name || f.Rule == policyPending.Name {
			names := folded.pods[causeOf(f)]
			f.Message = fmt.Sprintf("%s (%s, such as %s)", f.Message, words.Count(len(names), "pod"), names[0])
		}
	}
	return folded.findings
}

// unscoped lets a resource with no namespace meet its pods.
func unscoped(w model.Workload) model.Workload {
	w.Namespace = ""
	return w
}

func againstTemplate(pod, template *Observation) (findings []model.Finding) {
	for i := range pod.probes {
		have := &pod.probes[i]
		first, inTemplate := template.firstProbe[have.container]
		if !inTemplate {
			continue // the container was injected
		}
		want := &template.probes[first+int(have.kind)]
		if want.values != have.values {
			findings = append(findings, staleValues(pod.Workload, want, have)...)
		}
	}
	return findings
}

// staleValues compares a template's probe with a pod's.
func staleValues(workload model.Workload, want, have *observed) (findings []model.Finding) {
	for i, field := range comparedFields {
		inTemplate := want.values[i]
		inPod := have.values[i]
		unknownInTemplate := want.unknown[i] && !have.values.isAbsent()
		unknownInPod := have.opaque && field == engine.FieldHandler && !want.values.isAbsent()
		if inTemplate == inPod || unknownInTemplate || unknownInPod {
			continue
		}
		message := fmt.Sprintf("%s is %s in the template, and %s in the pod", field, inTemplate, inPod)
		f := finding(&stalePod, message, inTemplate, inPod)
		f.Position = have.position
		f.Excerpt = have.excerpt
		f.Workload = workload
		f.Container = have.container
		f.Probe = have.kind.String()
		f.Field = string(field)
		findings = append(findings, f)
		if want.values.isAbsent() || have.values.isAbsent() {
			break // one finding stands for the whole probe
		}
	}
	return findings
}
