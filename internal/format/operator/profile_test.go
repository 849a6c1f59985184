package operator_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

const shopProfile = `apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: shop-operator
group: example.com
releases:
  - name: any
    apiVersions: [v1]
    resources:
      - kind: Shop
        plural: shops
        workloads:
          - kind: Deployment
            name: "{name}-web"
            labels: {shop: "{name}", part: "{name}-web"}
            restart: {method: Evict}
            containers:
              - name: web
                handlers: {liveness: {tcpSocket: {port: 80}}}
                paths: ["spec.{probe}"]
                settings: {}
`

func TestAFaultInAProfileIsNamedWithItsPlace(t *testing.T) {
	for _, tt := range []struct{ old, replacement, want string }{
		{shopProfile, "", "p.yaml: the file holds no profile"},
		{"settings: {}\n", "settings: {}\n---\na: b", "p.yaml:22:1: a file holds one profile"},
		{"kind: OperatorProfile", "kind: Other", "p.yaml:2:1: a profile has apiVersion"},
		{"group: example.com", "", "needs a name, a group and at least one release"},
		{"plural: shops", "plurals: shops", `p.yaml:10:9: a profile has no field "plurals" here`},
		{"plural: shops", "plural: [shops]", "p.yaml:10:9: plural has the wrong type"},
		{"plural: shops", "", "p.yaml:9:9: a resource needs a kind and a plural"},
		{"- name: any", "- settings: {odd: 1}", "in the release's handlers, defaults or settings"},
		{"kind: Deployment", "kind: ''", "a workload needs a kind and a name"},
		{"Evict", "Reboot", "p.yaml:15:23: the method must be Evict"},
		{"Evict", "AnnotatePod", "this method needs an annotation"},
		{"Evict", "Evict, unready: Wait", "it must be Delete or Leave"},
		{"Evict", "Evict, reaches: [a]", "it goes with the method AnnotateResource"},
		{"Evict", "Evict, keepsPrimaryWhen: [a]", "it needs the labels of the primary"},
		{"name: web", "name: ''", "a container needs a name"},
		{"{liveness:", "{livenessProbe:", "p.yaml:18:17: the probes are liveness, readiness and startup"},
		{"settings: {}", "settings: {fields: [port]}", "take the names of a probe's numbers"},
		{"settings: {}", "settings: {handler: Swaps}", "the mode must be Whole"},
		{"settings: {}", "defaults: {liveness: {periodSeconds: {default: -1}}}", "periodSeconds"},
		{"{probe}", "probe", "a path needs {probe}"},
	} {
		text := strings.Replace(shopProfile, tt.old, tt.replacement, 1)
		_, errs := operator.NewCatalog(false, []*source.File{{Name: "p.yaml", Text: []byte(text)}})
		testkit.Contains(t, fmt.Sprint(errs), tt.want)
	}
}

// catalogWith returns the built-in profiles and the profile given.
func catalogWith(t *testing.T, profile string) *operator.Catalog {
	t.Helper()
	catalog, errs := operator.NewCatalog(true, []*source.File{{Name: "p.yaml", Text: []byte(profile)}})
	if errs != nil {
		t.Fatal(errs)
	}
	return catalog
}

// labelsFor returns the labels of the pods of a resource named "demo", and whether they have that name in them.
func labelsFor(w operator.Workload) (labels map[string]string, hasName bool) {
	labels = map[string]string{}
	for key, pattern := range w.Labels {
		labels[key] = strings.ReplaceAll(pattern, "{name}", "demo")
		hasName = hasName || labels[key] != pattern
	}
	return labels, hasName
}

func TestEveryProfileKnowsItsPodsByTheirLabels(t *testing.T) {
	catalog := catalogWith(t, shopProfile)
	for _, group := range catalog.Groups() {
		profile := catalog.Profile(group, "")
		testkit.Equal(t, "the group of "+group+".yaml", group, profile.Group)
		for _, resource := range profile.Releases[0].Resources {
			for _, w := range resource.Workloads {
				labels, hasName := labelsFor(w)
				if !hasName {
					continue
				}
				ref, _ := catalog.Recognise("dev", labels)
				want := model.Workload{Kind: resource.Kind, Namespace: "dev", Name: "demo"}
				testkit.Equal(t, group+" "+w.Name+" needs one of its labels in builtInMarkers", want, ref.Workload)
			}
		}
	}
}

func TestLabelsThatOnlyPartlyFitAreNotRecognised(t *testing.T) {
	catalog := catalogWith(t, shopProfile)
	for _, labels := range []map[string]string{
		{"shop": "a"},
		{"shop": "a", "part": "b-web"},
		{"shop": "", "part": "-web"},
		{"cnpg.io/cluster": "db", "cnpg.io/podRole": "other"},
	} {
		_, recognised := catalog.Recognise("dev", labels)
		testkit.Equal(t, fmt.Sprint(labels), false, recognised)
	}
}

func TestAUsersProfileReplacesTheBuiltInOne(t *testing.T) {
	catalog := catalogWith(t, strings.Replace(shopProfile, "example.com", "temporal.io", 1))
	testkit.Equal(t, "the user's kind", "shop-operator", catalog.Profile("temporal.io", "Shop").Name)
	testkit.Equal(t, "the built-in kind", nil, catalog.Profile("temporal.io", "TemporalCluster"))
}

func TestResourcesBehind(t *testing.T) {
	shop := model.Ref{Workload: model.Workload{Kind: "Shop", Name: "a"}, APIVersion: "example.com/v1"}
	pooler := model.Workload{Kind: "Pooler", Name: "p"}
	labels := map[string]string{"cnpg.io/poolerName": "p"}
	for _, tt := range []struct {
		kind  string
		owner model.Ref
		want  []model.Workload
	}{
		{"Deployment", shop, []model.Workload{shop.Workload, pooler}},
		{"Deployment", model.Ref{}, nil},
		{"Job", shop, nil},
		{"StrimziPodSet", model.Ref{}, []model.Workload{pooler}},
	} {
		testkit.Equal(t, tt.kind, tt.want, operator.ResourcesBehind(model.Workload{Kind: tt.kind}, tt.owner, labels))
	}
}
