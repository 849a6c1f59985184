// Package schema writes an operator's declared defaults into its CRD and its
// docs, so that neither can promise what the code does not do.
package schema

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/probe"
	"github.com/probesmith/probesmith/probe/engine"
)

// Binding ties a field of a resource to the declaration that governs it.
type Binding struct {
	// Path leads to a TimingSet or an OverrideSet, as in "spec.cache.probes". A list on the way needs no index.
	Path     string
	Defaults *probe.Defaults
	// Only says that Path leads to a single Timing or Override, for this kind of probe.
	Only *probe.Kind
}

func validate(bindings []Binding) error {
	for _, b := range bindings {
		errs := b.Defaults.Validate()
		if len(errs) > 0 {
			return fmt.Errorf("the defaults of %s: %w", b.Path, errs.ToAggregate())
		}
	}
	return nil
}

// Annotate gives each number, in every version of a CRD that has the path, its
// declared bounds and a description that ends in its real default. It also limits
// the length of a port's name, and repairs the CEL rules that controller-gen v0.14
// and v0.15 write for an OverrideSet.
//
// It removes any "default:" on a number. The API server applies one only where the
// parent object is present, and then stores it, so it outlives a change of mind.
func Annotate(crd *apiextensionsv1.CustomResourceDefinition, bindings ...Binding) (*apiextensionsv1.CustomResourceDefinition, error) {
	if crd == nil {
		return nil, errors.New("no CRD")
	}
	err := validate(bindings)
	if err != nil {
		return nil, err
	}
	crd = crd.DeepCopy()
	for _, b := range bindings {
		for _, k := range engine.Kinds() {
			editInVersions(crd, b.pathTo(k), limitPortNames)
			editInVersions(crd, b.pathTo(k), liftRulesOutOfAllOf)
		}
		for _, n := range b.numbers() {
			found := false
			editInVersions(crd, n.probePath, func(override *props) {
				annotated := n.annotate(override.Properties)
				found = found || annotated
			})
			if !found {
				return nil, fmt.Errorf("%s has no field %s", crd.Name, n.fullPath())
			}
		}
	}
	return crd, nil
}

// defaultsTo starts the part of a description that this package writes.
const defaultsTo = " Defaults to "

// annotate changes the number among the properties of a probe. It reports false if the number should be there and is not.
func (n *number) annotate(properties map[string]props) bool {
	key := string(n.field)
	if n.setting.Unsupported {
		delete(properties, key)
		return true
	}
	property, exists := properties[key]
	if !exists {
		return false
	}
	meaning, _, _ := strings.Cut(" "+property.Description, defaultsTo)
	property.Description = strings.TrimSpace(meaning + defaultsTo + n.defaultText + ". Allowed: " + n.describeRange() + ".")
	property.Default = nil
	property.Minimum = ptr.To(float64(n.low))
	property.Maximum = nil
	if n.hasMaximum() {
		property.Maximum = ptr.To(float64(n.high))
	}
	properties[key] = property
	return true
}

// AnnotateYAML is [Annotate] for the text of one CRD, as controller-gen writes it.
func AnnotateYAML(text []byte, bindings ...Binding) ([]byte, error) {
	var crd apiextensionsv1.CustomResourceDefinition
	err := yaml.UnmarshalStrict(text, &crd)
	if err != nil {
		return nil, err
	}
	annotated, err := Annotate(&crd, bindings...)
	if err != nil {
		return nil, err
	}
	return Marshal(annotated)
}

// Marshal returns a CRD as controller-gen would write it, without a status.
func Marshal(crd *apiextensionsv1.CustomResourceDefinition) ([]byte, error) {
	text, err := yaml.Marshal(crd)
	if err != nil {
		return nil, err
	}
	// The keys are sorted, so the status comes last.
	withoutStatus, _, _ := bytes.Cut(text, []byte("\nstatus:\n"))
	return []byte("---\n" + string(withoutStatus) + "\n"), nil
}
