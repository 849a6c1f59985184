package operators

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

const draftHeader = `# A draft. Pods do not show how the operator merges a stanza, so each place has "handler: Unknown": patch
# writes the complete probe there, and changes no handler. Set the real mode once you have read or tried it.
# Then compare with other resources and their workloads: probesmith profile check FILE PATH...
`

// Draft returns the text of a profile for the custom resources of an input, from the first of each kind that owns pods.
// The input must have been given [format.Options.Discover], and no profile.
func Draft(in *pipeline.Input) (string, *pipeline.Coverage, error) {
	owners, coverage, err := pipeline.Visit(in, "Reading", func(unit *format.Unit) (chosen []model.Workload) {
		for _, pod := range unit.Pods {
			chosen = append(chosen, model.Workload{Kind: pod.Owner.Kind, Name: pod.Owner.Name})
		}
		return chosen
	})
	if err != nil || coverage.Unreadable != nil {
		return "", coverage, err
	}
	chosen := sets.New(slices.Concat(owners...)...)
	var d drafter
	for _, sample := range documents.Among(in.Readings()).Samples() {
		if chosen.Has(model.Workload{Kind: sample.Ref.Kind, Name: sample.Ref.Name}) {
			if err := d.add(sample); err != nil {
				return "", coverage, err
			}
		}
	}
	text, err := d.text()
	return text, coverage, err
}

type drafter struct {
	group     string
	kinds     []string
	resources []*document.Node
	open      []string
}

func (d *drafter) add(sample documents.Sample) error {
	ref := sample.Ref
	if slices.Contains(d.kinds, ref.Kind) {
		return nil
	}
	if sample.CRD() == nil {
		return &source.Error{Message: "the input lacks the CRD of " + ref.Kind, Hint: "add its file, or read the cluster with --live"}
	}
	if d.group != "" && d.group != ref.Group() {
		return &source.Error{
			Message: "the input has resources of " + d.group + " and of " + ref.Group(),
			Hint:    "a profile is for one operator; give only its resources",
		}
	}
	d.group = ref.Group()
	d.kinds = append(d.kinds, ref.Kind)
	workloads, open := sample.Draft(sample.Pods)
	d.open = append(d.open, open...)
	resource, err := nodeOf(profile.Resource{Kind: ref.Kind, Plural: sample.CRD().Plural, APIVersions: []string{ref.Version()}})
	if err != nil {
		return err
	}
	described, err := nodeOf(workloads)
	d.resources = append(d.resources, document.NewMap(resource).Set("workloads", d.withoutSecrets(described)).Node)
	return err
}

func nodeOf[T any](value T) (*document.Node, error) {
	text, err := json.Marshal(value, json.Deterministic(true), json.OmitZeroStructFields(true))
	if err != nil {
		return nil, err
	}
	n, err := document.ParseValue(string(text))
	return document.Plain(n), err
}

// withoutSecrets replaces each handler that holds a secret with "{}", which stands for an unknown handler.
func (d *drafter) withoutSecrets(n *document.Node) *document.Node {
	if !document.TypeOf(n).IsCollection() {
		return n
	}
	return document.MapChildren(n, func(key string, child *document.Node) *document.Node {
		if key != "handlers" {
			return d.withoutSecrets(child)
		}
		return document.MapChildren(child, func(probe string, handler *document.Node) *document.Node {
			if !document.HoldsSecret(handler) {
				return handler
			}
			d.open = append(d.open, "a "+probe+" handler is left as {}, since it seems to hold a secret")
			return document.NewMap(nil).Node
		})
	})
}

func (d *drafter) text() (string, error) {
	if d.resources == nil {
		return "", &source.Error{
			Message: "the input has no custom resource that owns a workload or a pod",
			Hint:    "give a CRD, one of its resources, and what the operator has made from that, as kubectl get -o yaml prints them",
		}
	}
	name, _, _ := strings.Cut(d.group, ".")
	top, err := nodeOf(profile.Profile{APIVersion: profile.APIVersion, Kind: profile.Kind, Name: name + "-operator", Group: d.group})
	if err != nil {
		return "", err
	}
	release := document.NewMap(nil).Set("resources", document.NewList(d.resources...))
	text := draftHeader
	for _, question := range d.open {
		text += "# To settle: " + strings.ReplaceAll(term.Safe(secret.InText(question)), "\n", " ") + "\n"
	}
	text += document.YAML(document.NewMap(top).Set("releases", document.NewList(release.Node)).Node)
	if _, err := profile.Read(&source.File{Name: "the draft", Text: []byte(text)}); err != nil {
		return "", fmt.Errorf("the pods give no valid profile: %w", err)
	}
	return text, nil
}
