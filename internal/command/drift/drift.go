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
	// findings are those against the pod's resource and its CRD.
	findings []model.Finding
	// pending are those against the cluster's policies.
	pending []model.Finding
	probes  []observed
	// first leads from a container's name to the first of its three probes.
	first map[string]int
}

// observed is one probe, be it absent.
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

// describeHandler tells handlers apart without showing a secret: a command and headers stand as a checksum.
func describeHandler(actions []engine.Action) model.Quantity {
	var words []string
	for i := range actions {
		a := &actions[i]
		words = append(words, string(a.Type))
		for _, f := range a.Type.Fields() {
			switch text := a.Text(f); {
			case !a.Has(f):
			case f == engine.FieldPort:
				words = append(words, "port="+a.Port.String())
			case text == nil:
				words = append(words, string(f)+"="+checksum(fmt.Sprintf("%q%q", a.Command, a.Headers)))
			case secret.InText(**text) != **text:
				words = append(words, string(f)+"="+secret.InText(**text)+checksum(**text))
			case **text != "":
				words = append(words, string(f)+"="+**text)
			}
		}
	}
	return model.Words(strings.Join(words, " "))
}

func checksum(text string) string {
	return fmt.Sprintf("#%04x", crc32.ChecksumIEEE([]byte(text))&0xffff)
}

// Observe looks at one pod spec, as it was before a policy or a mesh changed it. resolutions has one entry for each container.
// verdict is what a cluster's policies make of it, and is nil if that is not known.
func Observe(pod *model.Pod, resolutions []engine.Resolution, verdict *admission.Verdict) Observation {
	running := admission.Running(pod)
	trace := admission.TraceOf(running)
	o := Observation{Workload: pod.Workload, Object: pod.Object, Owner: pod.Owner, ignored: pod.Ignored, live: pod.Live, first: map[string]int{}}
	if pod.Part != nil {
		return Observation{} // it is no template to compare pods with
	}
	for i, c := range pod.Containers {
		probes := resolutions[i].After
		o.first[c.Name] = len(o.probes)
		if original := trace.Original(running.Restore(&c.Container)); original.Probes != c.Probes {
			probes = engine.Resolve(pod.Platform.Table(), original).After
		}
		for _, k := range engine.Kinds() {
			p, opaque := probes[k], trace.Opaque(running, &c.Container, k)
			for _, f := range againstResource(pod, c, k, p) {
				if opaque && f.Field == string(engine.FieldHandler) {
					continue
				}
				f.Workload, f.Container, f.Probe = pod.Workload, c.Name, k.String()
				o.findings = append(o.findings, f)
			}
			seen := observed{container: c.Name, kind: k, values: valuesOf(p), unknown: unknownIn(p), opaque: opaque}
			if pod.IsPod() {
				seen.position, seen.excerpt = c.Quote(k, "", model.Key)
			}
			o.probes = append(o.probes, seen)
		}
	}
	if verdict != nil && pod.IsPod() {
		o.pending = againstPolicies(pod, verdict)
	}
	return o
}

func againstPolicies(pod *model.Pod, verdict *admission.Verdict) (findings []model.Finding) {
	for _, s := range verdict.Stale {
		want, have := valuesOf(s.Wanted[s.Kind]), valuesOf(s.Have[s.Kind])
		for i, field := range comparedFields {
			if want[i] == have[i] || (field == engine.FieldHandler && !s.HasNewHandler() && want != values{}) {
				continue
			}
			message := fmt.Sprintf("because of %s, %s will be %s in a new pod, and is %s in the running one", s.Cause(), field, want[i], have[i])
			f := finding(&policyPending, message, want[i], have[i])
			f.Position, f.Workload = pod.Position, pod.Workload
			f.Container, f.Probe, f.Field = s.Container.Name, s.Kind.String(), string(field)
			findings = append(findings, f)
			if want == (values{}) || have == (values{}) {
				break // the whole probe is missing
			}
		}
	}
	return findings
}

// Findings compares the observations. One cause gives one finding, however many replicas show it.
func Findings(observations []Observation) []model.Finding {
	templates := map[model.Workload]*Observation{}
	running := map[model.Workload]bool{}
	for i := range observations {
		o := &observations[i]
		if o.Object == o.Workload && o.Object.Kind != "Pod" && (templates[o.Workload] == nil || o.live) {
			templates[o.Workload] = o
		}
		if o.Object.Kind != "" {
			running[unscoped(o.Owner)] = true
		}
	}

	type cause struct {
		workload                     model.Workload
		rule, container, kind, field string
	}
	var findings []model.Finding
	pods := map[cause][]string{}
	add := func(o *Observation, f model.Finding) {
		key := cause{f.Workload, f.Rule, f.Container, f.Probe, f.Field}
		if slices.Contains(o.ignored, f.Rule) {
			return
		}
		if pods[key] == nil {
			findings = append(findings, f)
		}
		pods[key] = append(pods[key], o.Object.Name)
	}
	for i := range observations {
		o := &observations[i]
		template := templates[o.Workload]
		// A workload speaks through its template, else its pods, and a prediction only where there are neither.
		if template == o || (template == nil && o.Object.Kind == "Pod") || (o.Object.Kind == "" && !running[unscoped(o.Owner)]) {
			for _, f := range o.findings {
				add(o, f)
			}
		}
		for _, f := range o.pending {
			add(o, f)
		}
		if template != nil && o.Object.Kind == "Pod" {
			for _, f := range stale(o, template) {
				add(o, f)
			}
		}
	}
	for i := range findings {
		if f := &findings[i]; f.Rule == stalePod.Name || f.Rule == policyPending.Name {
			names := pods[cause{f.Workload, f.Rule, f.Container, f.Probe, f.Field}]
			f.Message = fmt.Sprintf("%s (%s, such as %s)", f.Message, words.Count(len(names), "pod"), names[0])
		}
	}
	return findings
}

// unscoped lets a resource with no namespace meet its pods.
func unscoped(w model.Workload) model.Workload {
	w.Namespace = ""
	return w
}

func stale(pod, template *Observation) (findings []model.Finding) {
	for _, have := range pod.probes {
		// A container that the template lacks was injected.
		i, inTemplate := template.first[have.container]
		if i += int(have.kind); !inTemplate || template.probes[i].values == have.values {
			continue
		}
		want := template.probes[i].values
		for j, field := range comparedFields {
			hidden := template.probes[i].unknown[j] && have.values != values{}
			if want[j] == have.values[j] || hidden || (have.opaque && field == engine.FieldHandler && want != values{}) {
				continue
			}
			f := finding(&stalePod, fmt.Sprintf("%s is %s in the template, and %s in the pod", field, want[j], have.values[j]), want[j], have.values[j])
			f.Position, f.Excerpt = have.position, have.excerpt
			f.Workload, f.Container, f.Probe, f.Field = pod.Workload, have.container, have.kind.String(), string(field)
			if findings = append(findings, f); want == (values{}) || have.values == (values{}) {
				break // the whole probe is missing
			}
		}
	}
	return findings
}
