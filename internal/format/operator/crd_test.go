package operator_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// probeSchema is the least that counts as a probe.
const probeSchema = "{properties: {periodSeconds: {}, timeoutSeconds: {}}}"

// readCRD reads a CRD for a resource. PROBE in the properties of its spec stands for probeSchema.
func readCRD(t *testing.T, resource, properties string) *operator.CRD {
	t.Helper()
	ref := readObject(t, resource+"{}").Ref
	text := `kind: CustomResourceDefinition
spec:
  group: ` + ref.Group() + `
  names: {kind: ` + ref.Kind + `, plural: things}
  versions:
  - name: ` + ref.Version() + `
    schema:
      openAPIV3Schema:
        properties:
          status: PROBE
          spec: {properties: ` + properties + `}`
	return operator.ReadCRD(readObject(t, strings.ReplaceAll(text, "PROBE", probeSchema)), builtIn)
}

func TestACRDsProbeShapedFieldsAreFound(t *testing.T) {
	crd := readCRD(t, shop, `{liveness: PROBE, scaler: {properties: {periodSeconds: {}}},
            pools: {items: {properties: {check: PROBE}}}, roles: {additionalProperties: {properties: {readyCheck: PROBE}}}}`)
	got := map[string][]engine.Kind{}
	for _, place := range crd.Places {
		got[place.Path] = place.Kinds
	}
	want := map[string][]engine.Kind{
		"spec.liveness":           {engine.Liveness},
		"spec.pools[].check":      {engine.Liveness, engine.Readiness, engine.Startup},
		"spec.roles.*.readyCheck": {engine.Readiness},
	}
	testkit.Equal(t, "places", want, got)
	testkit.Equal(t, "an item by its name", "spec.pools[].check", crd.PlaceAt("v1", "spec.pools[name=a].check").Path)
	testkit.Equal(t, "another version", nil, crd.PlaceAt("v2", "spec.liveness"))
}

func TestADefaultIsReadFromTheSchemaAndFromTheDescription(t *testing.T) {
	for description, want := range map[string]*int64{
		"How often. Defaults to 10. Minimum is 1.": new(int64(10)),
		"Default value is 3 seconds":               new(int64(3)),
		"Defaults to 1.5 times the timeout":        nil,
		"No word of it":                            nil,
	} {
		period := "{default: 7, minimum: 1, description: " + description + "}"
		crd := readCRD(t, shop, "{liveness: {properties: {timeoutSeconds: {}, periodSeconds: "+period+"}}}")
		promise := crd.Places[0].Numbers[engine.FieldPeriod]
		testkit.Equal(t, description, want, promise.Described)
		testkit.Equal(t, "default, minimum and maximum", []*int64{new(int64(7)), new(int64(1)), nil},
			[]*int64{promise.Default, promise.Minimum, promise.Maximum})
	}
}

func TestTheReleaseIsChosenByTheStrongestEvidence(t *testing.T) {
	oldAPI := strings.Replace(redis, "v1beta2", "v1beta1", 1)
	for _, tt := range []struct{ resource, crd, tag, want string }{
		{postgres + "{}", "", "", "v1.26.0 and later, the newest, since nothing shows the version"},
		{redis + "{}", "", "v0.15.1", "v0.12.0 to v0.17, going by the operator's image"},
		{redis + "{}", "{livenessProbe: PROBE}", "", "v0.12.0 to v0.17, going by its CRD"},
		{redis + "{}", "{livenessProbe: PROBE}", "v0.20.0", "v0.18.0 and later, going by the operator's image"},
		{oldAPI + "{}", "", "", "up to v0.11, going by the API version v1beta1"},
		{oldAPI + "{livenessProbe: {periodSeconds: 1}}", "", "", "v0.12.0 to v0.17, going by the fields that the resource sets"},
		{strings.Replace(redis, "v1beta2", "v9", 1) + "{}", "", "", "does not know the API version v9"},
	} {
		object := readObject(t, tt.resource)
		var crd *operator.CRD
		if tt.crd != "" {
			crd = readCRD(t, redis, tt.crd)
		}
		tagOf := func(string) string { return tt.tag }
		findCRD := func() *operator.CRD { return crd }
		in := operator.NewInstance(object.Ref, object, builtIn, operator.Surroundings{FindCRD: findCRD, TagOf: tagOf})
		testkit.Contains(t, strings.Join(in.Notes, "\n"), tt.want)
	}
}
