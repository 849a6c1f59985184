package patch_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/builtin"
	"github.com/probesmith/probesmith/internal/command/patch"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/apply"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// These types read and write a pod with kubectl's YAML library, so that the
// editor is checked by a parser that it does not use.
type (
	plainProbe struct {
		engine.Timing
		engine.Handler
	}
	plainContainer struct {
		Name      string                 `json:"name"`
		Image     string                 `json:"image"`
		Ports     []corev1.ContainerPort `json:"ports"`
		Liveness  *plainProbe            `json:"livenessProbe,omitempty"`
		Readiness *plainProbe            `json:"readinessProbe,omitempty"`
		Startup   *plainProbe            `json:"startupProbe,omitempty"`
	}
	plainPod struct {
		Kind string `json:"kind"`
		Spec struct {
			Containers []plainContainer `json:"containers"`
		} `json:"spec"`
	}
)

func plain(name string, probes [3]*engine.Written) plainContainer {
	c := plainContainer{Name: name, Image: "app", Ports: testkit.Ports}
	for k, slot := range []**plainProbe{&c.Liveness, &c.Readiness, &c.Startup} {
		if p := probes[k]; p != nil {
			*slot = &plainProbe{p.Timing, engine.HandlerOf(p.Actions...)}
		}
	}
	return c
}

// typist writes a tree in a random mix of the styles that people use.
type typist struct {
	t       *rapid.T
	step    string
	anchors map[string]string // by the JSON of the value
	maps    []map[string]any  // those with an anchor, in order
}

func toJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func (w *typist) comment() string {
	if testkit.Sometimes(w.t, 5) {
		return " # é: [note"
	}
	return ""
}

// write returns a value as it follows a colon or a dash. flow says that it stands inside brackets.
func (w *typist) write(value any, indent string, flow bool) string {
	if name, hasAnchor := w.anchors[toJSON(value)]; hasAnchor && rapid.Bool().Draw(w.t, "alias") {
		return " *" + name
	}
	flow = flow || testkit.Sometimes(w.t, 5)
	var entries []string
	var brackets string
	switch v := value.(type) {
	case map[string]any:
		entries = w.entriesOfMap(v, indent, flow)
		brackets = "{}"
	case []any:
		entries = w.entriesOfList(v, indent, flow)
		brackets = "[]"
	case string:
		if lines, endsLine := strings.CutSuffix(v, "\n"); endsLine && !flow {
			return " |\n" + indent + strings.ReplaceAll(lines, "\n", "\n"+indent) + "\n"
		}
		return " " + toJSON(v)
	default:
		return " " + toJSON(v)
	}

	if len(entries) == 0 {
		return " " + brackets
	}
	anchor := w.maybeAnchor(value)
	if flow {
		return anchor + " " + brackets[:1] + w.inFlowStyle(entries, indent) + brackets[1:]
	}
	return anchor + w.inBlockStyle(entries, indent)
}

// entriesOfMap may merge in an earlier map that has no other keys.
func (w *typist) entriesOfMap(m map[string]any, indent string, flow bool) (entries []string) {
	toWrite := maps.Clone(m)
	isOtherKey := func(key string) bool { return m[key] == nil }
	for _, base := range w.maps {
		hasOtherKeys := slices.ContainsFunc(slices.Collect(maps.Keys(base)), isOtherKey)
		if !hasOtherKeys && rapid.Bool().Draw(w.t, "merge") {
			entries = append(entries, "<<: *"+w.anchors[toJSON(base)])
			maps.DeleteFunc(toWrite, func(key string, own any) bool { return toJSON(base[key]) == toJSON(own) })
			break
		}
	}
	for _, key := range rapid.Permutation(slices.Sorted(maps.Keys(toWrite))).Draw(w.t, "keys") {
		entries = append(entries, key+":"+w.write(toWrite[key], indent+w.step, flow))
	}
	return entries
}

func (w *typist) entriesOfList(items []any, indent string, flow bool) (entries []string) {
	for _, item := range items {
		text := w.write(item, indent+"  ", flow)
		withoutBreak, startsOnNextLine := strings.CutPrefix(text, "\n"+indent+"  ")
		switch {
		case flow:
			entries = append(entries, text)
		case startsOnNextLine:
			entries = append(entries, "- "+withoutBreak)
		default:
			entries = append(entries, "-"+text)
		}
	}
	return entries
}

// maybeAnchor returns a new anchor for a map or a list, or "".
func (w *typist) maybeAnchor(value any) string {
	_, hasAnchor := w.anchors[toJSON(value)]
	if hasAnchor || w.anchors == nil || !rapid.Bool().Draw(w.t, "anchor") {
		return ""
	}
	name := fmt.Sprint("a", len(w.anchors))
	w.anchors[toJSON(value)] = name
	if m, isMap := value.(map[string]any); isMap {
		w.maps = append(w.maps, m)
	}
	return " &" + name
}

func (w *typist) inBlockStyle(entries []string, indent string) (text string) {
	for _, entry := range entries {
		text += "\n" + indent + entry
		if !strings.Contains(entry, "\n") {
			text += w.comment()
		}
	}
	return text
}

// inFlowStyle returns what stands between the brackets, on one line or on several.
func (w *typist) inFlowStyle(entries []string, indent string) string {
	if !testkit.Sometimes(w.t, 3) {
		return strings.Join(entries, ", ")
	}
	lineBreak := "\n" + indent + " "
	text := lineBreak + strings.Join(entries, ","+w.comment()+lineBreak)
	return text + testkit.OneOf(w.t, "last comma", "", ",") + w.comment() + lineBreak
}

func typeOut(t *rapid.T, pod plainPod) string {
	var tree any
	if err := json.Unmarshal([]byte(toJSON(pod)), &tree); err != nil {
		t.Fatal(err)
	}
	var text string
	switch form := testkit.OneOf(t, "form", "anchors", "anchors", "yaml", "json", "compact"); form {
	case "json":
		indented, _ := json.MarshalIndent(tree, "", testkit.OneOf(t, "indent", "\t", "  "))
		text = string(indented)
	case "compact":
		text = toJSON(tree)
	default:
		w := typist{t: t, step: testkit.OneOf(t, "step", "  ", "    ")}
		if form == "anchors" {
			w.anchors = map[string]string{}
		}
		text = "---" + w.write(tree, "", false)
	}
	return strings.ReplaceAll(text+testkit.OneOf(t, "end", "\n", ""), "\n", testkit.OneOf(t, "break", "\n", "\r\n"))
}

func patched(t rapid.TB, text string, policies *policy.Set) (string, *patch.Result) {
	file, err := source.New("f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	result, err := patch.Run(pipeline.New(builtin.All().Formats(nil), file), apply.New(policies, true), patch.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if result.Unreadable != nil {
		t.Fatalf("%v\n%s", result.Unreadable, text)
	}
	return string(result.Edits[0].Text()), result
}

func TestTheEditedTextMeansWhatTheEngineReturned(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		containers := []*engine.Container{testkit.Container(t), testkit.Container(t)}
		if rapid.Bool().Draw(t, "twins") { // so that there is something to alias
			containers[0].Probes[engine.Startup] = containers[0].Probes[engine.Liveness]
			containers[1].Probes = containers[0].Probes
		}
		containers[1].Name = "other"
		p := &policy.Policy{Name: "p"}
		for _, step := range testkit.Steps(t, false) {
			entry := v1alpha1.ContainerRules{Name: testkit.OneOf(t, "container", "app", "other", "*")}
			*entry.Rule(step.Kind) = &step.Rule
			p.Spec.Containers = append(p.Spec.Containers, entry)
		}
		policies := policy.NewSet([]*policy.Policy{p}, "")

		before, want, refused := plainPod{Kind: "Pod"}, plainPod{Kind: "Pod"}, false
		for _, c := range containers {
			r := engine.Resolve(nil, c, policy.Steps(policies.Entries(), c)...)
			var after [3]*engine.Written
			for k, resolved := range r.After {
				if resolved != nil {
					after[k] = &resolved.Written
				}
			}
			isRefusal := func(d engine.Diagnostic) bool { return d.Severity == engine.SeverityError }
			refused = refused || slices.ContainsFunc(r.Diagnostics, isRefusal)
			before.Spec.Containers = append(before.Spec.Containers, plain(c.Name, c.Probes))
			want.Spec.Containers = append(want.Spec.Containers, plain(c.Name, after))
		}

		text := typeOut(t, before)
		once, result := patched(t, text, policies)
		if result.Refused() != refused {
			t.Fatalf("refused = %v, and the engine says %v: %+v\n%s", result.Refused(), refused, result.Findings, text)
		}
		if refused {
			return
		}
		var got plainPod
		asJSON, err := yaml.YAMLToJSON([]byte(once))
		if err == nil {
			err = json.Unmarshal(asJSON, &got)
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("%s\nbecame\n%s\n%v (-want +got):\n%s", text, once, err, diff)
		}
		if cmp.Equal(before, want) && once != text {
			t.Fatalf("an empty change altered the text:\n%s", cmp.Diff(text, once))
		}
		if twice, _ := patched(t, once, policies); twice != once {
			t.Fatalf("twice differs from once:\n%s", cmp.Diff(once, twice))
		}
		if strings.Contains(text, "\r\n") && strings.Count(once, "\n") != strings.Count(once, "\r\n") {
			t.Fatalf("line ends are mixed: %q", once)
		}
	})
}
