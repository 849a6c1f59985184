// Package schema writes an operator's declared defaults into its CRD and its
// docs, so that neither can promise what the code does not do.
package schema

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/probe/engine"
)

// Binding ties a field of a resource to the declaration that governs it.
type Binding struct {
	// Path leads to a TimingSet or an OverrideSet, as in "spec.cache.probes". A list on the way needs no index.
	Path     string
	Defaults *engine.Defaults
	// Only says that Path leads to a single Timing or Override, for this kind of probe.
	Only *engine.Kind
}

// declared is one number of one probe, with what the docs say of it.
type declared struct {
	// path leads to the probe.
	path      []string
	field     engine.Field
	setting   engine.Setting
	low, high int64
	def       string
}

// numbers lists the numbers of each probe that the declaration says something about.
func (b Binding) numbers() []declared {
	var all []declared
	platform := &engine.Kubernetes().Defaults
	for _, k := range engine.Kinds() {
		path := strings.Split(b.Path, ".")
		if b.Only == nil {
			path = append(path, k.Key())
		} else if *b.Only != k {
			continue
		}
		var numbers []declared
		mentioned := b.Only != nil
		for _, f := range engine.NumberFields() {
			d := declared{path: path, field: f, setting: b.Defaults.Setting(k, f)}
			mentioned = mentioned || d.setting != engine.Setting{}
			d.low, d.high = b.Defaults.Range(k, f)
			d.def = describeDefault(f, d.setting, platform.Setting(k, f))
			if !platform.Setting(k, f).Unsupported {
				numbers = append(numbers, d)
			}
		}
		if mentioned {
			all = append(all, numbers...)
		}
	}
	return all
}

func describeDefault(f engine.Field, own, platform engine.Setting) string {
	fixed := strconv.FormatInt(platform.Default, 10)
	if own.Default != 0 {
		fixed = strconv.FormatInt(own.Default, 10)
	} else if f == engine.FieldGracePeriod {
		fixed = "the pod's"
	}
	switch derive := own.Derive; {
	case derive.From == "":
		return fixed
	case derive.Default != 0:
		return fmt.Sprintf("a value worked out from %s (%d s if that is not set)", derive.From, derive.Default)
	default:
		return fmt.Sprintf("a value worked out from %s (%s if that is not set)", derive.From, fixed)
	}
}

func (d *declared) bounded() bool { return d.high < math.MaxInt32 }

func (d *declared) describeRange() string {
	switch {
	case d.low == d.high:
		return fmt.Sprintf("only %d", d.low)
	case d.bounded():
		return fmt.Sprintf("%d to %d", d.low, d.high)
	}
	return fmt.Sprintf("%d or more", d.low)
}

func validate(bindings []Binding) error {
	for _, b := range bindings {
		if errs := b.Defaults.Validate(); len(errs) > 0 {
			return fmt.Errorf("the defaults of %s: %w", b.Path, errs.ToAggregate())
		}
	}
	return nil
}

// Annotate gives each number, in every version of a CRD that has the path, its
// declared bounds and a description that ends in its real default.
//
// It removes any "default:" there. The API server applies one only where the
// parent object is present, and then stores it, so it outlives a change of mind.
func Annotate(crd *apiextensionsv1.CustomResourceDefinition, bindings ...Binding) (*apiextensionsv1.CustomResourceDefinition, error) {
	if crd == nil {
		return nil, errors.New("no CRD")
	}
	if err := validate(bindings); err != nil {
		return nil, err
	}
	crd = crd.DeepCopy()
	for _, b := range bindings {
		for _, d := range b.numbers() {
			found := false
			for _, version := range crd.Spec.Versions {
				found = (version.Schema != nil && version.Schema.OpenAPIV3Schema != nil && d.annotate(version.Schema.OpenAPIV3Schema, d.path)) || found
			}
			if !found {
				return nil, fmt.Errorf("%s has no field %s.%s", crd.Name, strings.Join(d.path, "."), d.field)
			}
		}
	}
	return crd, nil
}

const defaultsTo = " Defaults to "

// annotate reports whether the number is at the end of the path.
func (d *declared) annotate(s *apiextensionsv1.JSONSchemaProps, path []string) bool {
	if s.Items != nil && s.Items.Schema != nil {
		return d.annotate(s.Items.Schema, path)
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		return d.annotate(s.AdditionalProperties.Schema, path)
	}
	if len(path) > 0 {
		child, ok := s.Properties[path[0]]
		return ok && d.annotate(&child, path[1:]) // the copy shares its Properties
	}
	if d.setting.Unsupported {
		delete(s.Properties, string(d.field))
		return true
	}
	number, ok := s.Properties[string(d.field)]
	if !ok {
		return false
	}
	meaning, _, _ := strings.Cut(" "+number.Description, defaultsTo)
	number.Description = strings.TrimSpace(meaning + defaultsTo + d.def + ". Allowed: " + d.describeRange() + ".")
	number.Default, number.Minimum, number.Maximum = nil, new(float64(d.low)), nil
	if d.bounded() {
		number.Maximum = new(float64(d.high))
	}
	s.Properties[string(d.field)] = number
	return true
}

// AnnotateYAML is [Annotate] for the text of one CRD, as controller-gen writes it.
func AnnotateYAML(text []byte, bindings ...Binding) ([]byte, error) {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.UnmarshalStrict(text, &crd); err != nil {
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
	text, _, _ = bytes.Cut(text, []byte("\nstatus:\n"))
	return []byte("---\n" + string(text) + "\n"), err
}
