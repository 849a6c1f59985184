package profile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/format/operator/profiles"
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
		{"- name: any", "- settings: {odd: 1}", `p.yaml:6:16: a profile has no field "odd" here`},
		{"kind: Deployment", "kind: ''", "a workload needs a kind and a name"},
		{"Evict", "Reboot", "p.yaml:15:23: the method must be Evict"},
		{"Evict", "AnnotatePod", "this method needs an annotation"},
		{"Evict", "Evict, unready: Wait", "unready must be Delete or Leave"},
		{"Evict", "Evict, reaches: [a]", "reaches needs the method AnnotateResource"},
		{"Evict", "Evict, keepsPrimaryWhen: [a]", "keepsPrimaryWhen needs primary, the labels of the primary pod"},
		{"name: web", "name: ''", "a container needs a name"},
		{"{liveness:", "{livenessProbe:", "p.yaml:18:17: the probes are liveness, readiness and startup"},
		{"settings: {}", "settings: {fields: [port]}", "take the names of a probe's numbers"},
		{"settings: {}", "settings: {handler: Swaps}", "the mode must be Whole"},
		{"settings: {}", "defaults: {liveness: {periodSeconds: {default: -1}}}", "periodSeconds"},
		{"{probe}", "probe", "a path needs {probe}"},
		{
			"spec.{probe}", "spec.pools[].{probe}",
			"p.yaml:19:25: a path must lead to one field; to cover a list, set the workload's each",
		},
		{"spec.{probe}", "spec.pools[*].{probe}", "a path must lead to one field"},
		{"spec.{probe}", "spec.roles.*.{probe}", "a path must lead to one field"},
		{"spec.{probe}", "spec.pools[role=a].{probe}", "an item is picked as [name=x]"},
		{"spec.{probe}", "spec.pools[-1].{probe}", "an index counts from 0"},
		{"spec.{probe}", "spec..{probe}", "a path has keys between dots"},
		{"spec.{probe}", "spec.pools[name=a.{probe}", "a path has keys between dots"},
		{"spec.{probe}", "spec.{role}.{probe}", "{role} is not a placeholder"},
		{"spec.{probe}", "{item}.{probe}", "{item} can be used only in a workload that has the field each"},
		{"settings: {}", "when: 'spec.pools[].on'", "a path must lead to one field"},
		{"settings: {}", "settings: {excludes: 'a[]'}", "a path must lead to one field"},
		{"settings: {}", "places: [{fallback: true}]", "a place needs exactly one of path, keys and patch"},
		{"settings: {}", "places: [{patch: spec.patch}]", "a patch needs the JSON pointer of the container"},
		{"settings: {}", "places: [{keys: {port: 'spec.{probe}Port'}}]", "keys takes the names of a probe's numbers"},
		{"settings: {}", "settings: {stacks: [udp]}", "take exec, httpGet, tcpSocket and grpc"},
		{"settings: {}", "settings: {cel: spec.x}", "this field cannot be an expression"},
		{"port: 80", "port: {cel: 'spec.port +'}", "p.yaml:18:58: in the expression: Syntax error"},
		{"port: 80", "port: {cel: spek.port}", "in the expression: undeclared reference to 'spek'"},
		{"plural: shops", "plural: shops\n        verified: Maybe", "verified must be Run or Read"},
	} {
		text := strings.Replace(shopProfile, tt.old, tt.replacement, 1)
		_, errs := profile.NewCatalog(false, []*source.File{{Name: "p.yaml", Text: []byte(text)}})
		testkit.Contains(t, fmt.Sprint(errs), tt.want)
	}
}

// catalogWith returns the built-in profiles and the profile given.
func catalogWith(t *testing.T, text string) *profile.Catalog {
	t.Helper()
	catalog, errs := profile.NewCatalog(true, []*source.File{{Name: "p.yaml", Text: []byte(text)}})
	if errs != nil {
		t.Fatal(errs)
	}
	return catalog
}

func TestEveryMarkerLeadsToItsResource(t *testing.T) {
	markers := catalogWith(t, shopProfile).Markers()
	for i := range markers {
		m := &markers[i]
		labels := map[string]string{}
		isTelling := false
		for _, label := range m.Labels {
			labels[label.Key] = strings.ReplaceAll(label.Value, "{name}", "demo")
			hasOwnDomain := strings.Contains(label.Key, "/") && !strings.HasPrefix(label.Key, "app.kubernetes.io/")
			isTelling = isTelling || hasOwnDomain || labels[label.Key] == label.Value
		}
		if !isTelling && m.Kind != "Shop" {
			t.Errorf("any chart could have the labels %v of %s", m.Labels, m.Kind)
		}
		if ref, _ := markers.Recognise("dev", labels, false); m.HasName() {
			testkit.Equal(t, fmt.Sprint(labels), m.Ref("dev", "demo"), ref)
		}
	}
}

func TestLabelsThatOnlyPartlyFitAreNotRecognised(t *testing.T) {
	markers := catalogWith(t, shopProfile).Markers()
	for _, labels := range []map[string]string{
		{"shop": "a"},
		{"shop": "a", "part": "b-web"},
		{"shop": "", "part": "-web"},
		{"cnpg.io/cluster": "db", "cnpg.io/podRole": "other"},
	} {
		_, recognised := markers.Recognise("dev", labels, false)
		testkit.Equal(t, fmt.Sprint(labels), false, recognised)
	}
}

func TestAUsersProfileReplacesABuiltInOneOnlyForItsOwnKinds(t *testing.T) {
	catalog := catalogWith(t, strings.NewReplacer("example.com", "postgresql.cnpg.io", "Shop", "Pooler").Replace(shopProfile))
	testkit.Equal(t, "the user's kind", "shop-operator", catalog.Profile("postgresql.cnpg.io", "Pooler").Name)
	testkit.Equal(t, "the other kind", "cloudnative-pg", catalog.Profile("postgresql.cnpg.io", "Cluster").Name)
	_, recognised := catalog.Markers().Recognise("", map[string]string{"cnpg.io/poolerName": "p"}, false)
	testkit.Equal(t, "the labels of the profile that is replaced count", false, recognised)
}

func TestTwoFilesForOneGroupDoNotHideEachOther(t *testing.T) {
	shops := &source.File{Name: "shops.yaml", Text: []byte(shopProfile)}
	carts := &source.File{Name: "carts.yaml", Text: []byte(strings.Replace(shopProfile, "kind: Shop", "kind: Cart", 1))}
	catalog, errs := profile.NewCatalog(false, []*source.File{shops, carts, {Name: "again.yaml", Text: shops.Text}})
	testkit.Equal(t, "both kinds", true, catalog.Has("example.com", "Shop") && catalog.Has("example.com", "Cart"))
	testkit.Contains(t, fmt.Sprint(errs), "again.yaml: shops.yaml describes Shop.example.com too")
}

func TestALabelNamedCELIsNoExpression(t *testing.T) {
	catalog := catalogWith(t, strings.Replace(shopProfile, `{shop: "{name}", part: "{name}-web"}`, `{cel: "{name}"}`, 1))
	ref, _ := catalog.Markers().Recognise("", map[string]string{"cel": "a"}, false)
	testkit.Equal(t, "the resource", "Shop/a", ref.String())
}

func TestEveryBuiltInProfileSaysHowItWasVerified(t *testing.T) {
	testkit.Equal(t, "profiles", 35, len(profiles.Files()))
	for _, name := range profiles.Files() {
		p := readBuiltIn(t, name)
		testkit.Equal(t, "the file's name", p.Name+".yaml", name)
		if p.Source.Repository == "" || len(p.Source.Commit) < 7 || p.Source.Verified == "" || p.Care == "" {
			t.Errorf("%s has the source %+v and the advice %q", name, p.Source, p.Care)
		}
	}
}
