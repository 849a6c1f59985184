// Package kustomize restates edits as plain kustomize patches, for tools that run no plugin.
package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/azure"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

type node = document.Node

// isMergeable reports whether kustomize merges an object's containers by name. In any other it would replace the list.
func isMergeable(o *manifest.Object) bool {
	kind := kinds.Find(o.Group(), o.Kind)
	return kind != nil && kind.BuiltIn && o.Version() == "v1"
}

// resource is one that kustomize would see. patch is empty if it does not change.
type resource struct {
	model.Ref
	patch string
	// needsTarget is set for a JSON patch, which cannot name its object.
	needsTarget bool
}

// Patches returns a "patches:" list that does what the edits do.
func Patches(edits []source.Edit) (string, error) {
	var before, after []document.Span
	for _, edit := range edits {
		if isTerraform := azure.IsTerraform(edit.File); isTerraform && edit.Splices != nil {
			return "", source.Errorf(source.Position{File: edit.File.Name}, "kustomize cannot patch Terraform")
		} else if !isTerraform {
			before, after = append(before, document.Split(edit.File)...), append(after, document.Split(&source.File{Name: edit.File.Name, Text: edit.Text()})...)
		}
	}
	found, errs := make([][]resource, len(before)), make([]error, len(before))
	parallel.For(len(before), func(i int) { found[i], errs[i] = compare(&before[i], &after[i]) })
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return "", errs[i]
	}

	resources, namesakes := slices.Concat(found...), map[[2]string]int{}
	for _, r := range resources {
		namesakes[[2]string{r.Kind, r.Name}]++
	}
	var out strings.Builder
	for _, r := range resources {
		if r.patch == "" {
			continue
		}
		// Without a target, kustomize fails if the object is not there. With one, it passes in silence.
		if !r.needsTarget {
			out.WriteString("  - patch: |\n" + indent(r.patch))
			continue
		}
		// A target with no namespace takes the object of that name in every one.
		if r.Namespace == "" && namesakes[[2]string{r.Kind, r.Name}] > 1 {
			r.Namespace = "default"
		}
		target := document.NewMap(nil)
		for _, field := range [][2]string{{"group", r.Group()}, {"kind", r.Kind}, {"name", r.Name}, {"namespace", r.Namespace}} {
			if field[1] != "" {
				target.Set(field[0], document.NewString(regexp.QuoteMeta(field[1])))
			}
		}
		out.WriteString("  - target:\n" + indent(document.YAML(target.Node)) + "    patch: |\n" + indent(r.patch))
	}
	if out.Len() == 0 {
		return "patches: []\n", nil
	}
	return "patches:\n" + out.String(), nil
}

func indent(text string) string {
	return "      " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n      ") + "\n"
}

func compare(before, after *document.Span) (resources []resource, err error) {
	was, err := before.Parse()
	unchanged := string(before.File.Text[before.Start:before.End]) == string(after.File.Text[after.Start:after.End])
	if err != nil && unchanged {
		return nil, nil // patch has read it in another way, as with an ARM template's comments
	}
	now := was
	if err == nil && !unchanged {
		now, err = after.Parse()
	}
	if err != nil {
		return nil, err
	}
	objects := manifest.Objects(was, "")
	if objects == nil && !unchanged {
		return nil, source.Errorf(was.Position(was.Root), "kustomize can patch only Kubernetes objects")
	}
	for _, o := range objects {
		inList := !slices.ContainsFunc(o.Path, func(step document.Step) bool { return !step.InList && step.Key != "items" })
		if !inList || strings.HasSuffix(o.Kind, "List") {
			continue
		}
		r := resource{Ref: o.Ref}
		switch edited, _ := (document.Place{Value: now.Root}).Follow(o.Path); {
		case unchanged || document.Equal(o.Node, edited.Value):
		case document.Get(o.Node, "metadata", "name") == nil:
			return nil, source.Errorf(was.Position(o.Node), "kustomize needs the object to have a name")
		case isMergeable(o) && !changesType(o.Node, edited.Value):
			metadata := document.NewMap(nil).Set("name", document.NewString(o.Name))
			if o.Namespace != "" {
				metadata.Set("namespace", document.NewString(o.Namespace))
			}
			patch := document.NewMap(nil).Set("apiVersion", document.NewString(o.APIVersion)).Set("kind", document.NewString(o.Kind)).Set("metadata", metadata.Node)
			r.patch = document.YAML(merge(patch, o.Node, edited.Value))
		default:
			r.patch, r.needsTarget = document.YAML(document.NewList(operations(nil, o.Node, edited.Value)...)), true
		}
		resources = append(resources, r)
	}
	return resources, nil
}
