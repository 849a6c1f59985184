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

// write returns a value as it follows a colon or a dash.
func (w *typist) write(value any, indent string, flow bool) string {
	if name, seen := w.anchors[toJSON(value)]; seen && rapid.Bool().Draw(w.t, "alias") {
		return " *" + name
	}
	var entries []string
	flow = flow || testkit.Sometimes(w.t, 5)
	open, closer := "{", "}"
	switch v := value.(type) {
	case map[string]any:
		rest := maps.Clone(v)
		for _, base := range w.maps {
			if len(entries) == 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(base)), func(k string) bool { return v[k] == nil }) && rapid.Bool().Draw(w.t, "merge") {
				entries = append(entries, "<<: *"+w.anchors[toJSON(base)])
				maps.DeleteFunc(rest, func(k string, own any) bool { return toJSON(base[k]) == toJSON(own) })
			}
		}
		for _, key := range rapid.Permutation(slices.Sorted(maps.Keys(rest))).Draw(w.t, "keys") {
			entries = append(entries, key+":"+w.write(rest[key], indent+w.step, flow))
		}
	case []any:
		open, closer = "[", "]"
		for _, item := range v {
			text := w.write(item, indent+"  ", flow)
			if flow {
				entries = append(entries, text)
			} else if compact, ok := strings.CutPrefix(text, "\n"+indent+"  "); ok {
				entries = append(entries, "- "+compact)
			} else {
				entries = append(entries, "-"+text)
			}
		}
	case string:
		if line, ok := strings.CutSuffix(v, "\n"); ok && !flow {
			return " |\n" + indent + strings.ReplaceAll(line, "\n", "\n"+indent) + "\n"
		}
		return " " + toJSON(v)
	default:
		return " " + toJSON(v)
	}

	anchor := ""
	if _, seen := w.anchors[toJSON(value)]; !seen && w.anchors != nil && len(entries) > 0 && rapid.Bool().Draw(w.t, "anchor") {
		w.anchors[toJSON(value)] = fmt.Sprint("a", len(w.anchors))
		anchor = " &" + w.anchors[toJSON(value)]
		if m, ok := value.(map[string]any); ok {
			w.maps = append(w.maps, m)
		}
	}
	if !flow && len(entries) > 0 {
		text := anchor
		for _, entry := range entries {
			if text += "\n" + indent + entry; !strings.Contains(entry, "\n") {
				text += w.comment()
			}
		}
		return text
	}
	if len(entries) > 0 && testkit.Sometimes(w.t, 3) {
		line := "\n" + indent + " "
		return anchor + " " + open + line + strings.Join(entries, ","+w.comment()+line) + testkit.OneOf(w.t, "comma", "", ",") + w.comment() + line + closer
	}
	return anchor + " " + open + strings.Join(entries, ", ") + closer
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
			refused = refused || slices.ContainsFunc(r.Diagnostics, func(d engine.Diagnostic) bool { return d.Severity == engine.SeverityError })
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
