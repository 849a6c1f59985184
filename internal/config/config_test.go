package config_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"

	"github.com/probesmith/probesmith/internal/config"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/schema"
)

const head = "apiVersion: probesmith.dev/v1alpha1\nkind: Config\n"

const everything = head + `exclude: [vendor/, ./gen.yaml]
policies: [policies/]
profiles: [profiles/]
charts: [{path: charts/shop, values: [envs/prod.yaml], release: shop, namespace: prod}]
rules: {slow: warning, fast: off}
ignore: [{rule: slow, workload: StatefulSet/db, container: "a*", probe: liveness, path: apps/, reason: measured}]
baseline: known.json
allowUnread: true
`

func rules() []string { return []string{"slow", "fast"} }

// find reads a text as the config of a new working folder.
func find(t *testing.T, text string) (*config.Config, error) {
	t.Chdir(t.TempDir())
	testkit.Write(t, config.FileName, text)
	return config.Find(rules)
}

func TestAConfigMeansTheSameHoweverItIsSaved(t *testing.T) {
	for name, text := range map[string]string{
		"plain":         everything,
		"from Windows":  "\ufeff" + strings.ReplaceAll(everything, "\n", "\r\n"),
		"with markers":  "# ours\n---\n" + everything + "...\n",
		"off in quotes": strings.Replace(everything, "off", `"off"`, 1),
		"off as false":  strings.Replace(everything, "off", "false", 1),
	} {
		c, err := find(t, text)
		if err != nil {
			t.Fatal(name, err)
		}
		testkit.Equal(t, name, map[string]config.Level{"slow": "warning", "fast": config.Off}, c.Rules)
		testkit.Equal(t, name, "known.json", c.Baseline.Name)
		testkit.Equal(t, name, source.RealPath("envs/prod.yaml"), c.Charts[0].Values[0].Real)
		for path, want := range map[string]bool{"a/vendor/b.yaml": true, "gen.yaml": true, "a/gen.yaml": false, "known.json": true} {
			testkit.Equal(t, name+" excludes "+path, want, c.Exclusions().Has(source.RealPath(path)))
		}
	}
}

func TestAFaultIsAnErrorAtItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"":            "the file holds no config",
		"- a":         ":1:1: a config is a list, and must be a map",
		"exclude: []": ":1:1: a config needs apiVersion and kind",
		strings.Replace(head, "v1alpha1", "v2", 1):  `:1:13: apiVersion is "probesmith.dev/v2", and this release reads`,
		strings.Replace(head, "Config", "Other", 1): `:2:7: kind is "Other"`,
		head + "---\n" + head:                       ":4:1: a file holds one config",
		head + "excludes: []":                       `:3:1: a config has no field "excludes"`,
		head + "exclude: vendor/":                   ":3:10: exclude is a string, and must be a list",
		head + "exclude: ['[a']":                    `:3:11: "[a" is not a valid pattern`,
		head + "exclude: []\nexclude: []":           ":4:1: exclude is written twice",
		head + "policies: [7]":                      ":3:12: policies[0] is a number",
		head + "charts: [{values: []}]":             ":3:10: charts[0] needs path",
		head + "rules: {slwo: error}":               `:3:9: there is no rule "slwo"`,
		head + "rules: {slow: on}":                  ":3:15: slow must be error, warning, info or off",
		head + "ignore: [{workload: db}]":           ":3:10: ignore[0] needs rule",
		head + "ignore: [{rule: slow, probe: up}]":  `:3:30: probe is "up"`,
		head + "ignore: [{rule: slow, workload: }]": "workload is null",
		head + "baseline: ../known.json":            ":3:11: ../known.json leads out of the repository",
	} {
		_, err := find(t, text)
		if err == nil {
			t.Fatalf("this passes:\n%s", text)
		}
		testkit.Contains(t, err.Error(), want)
	}
}

func TestTheOtherExtensionIsFoundButNotBesideTheUsualOne(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Write(t, ".probesmith.yml", everything)
	c, err := config.Find(rules)
	testkit.Equal(t, "found", true, err == nil && len(c.Ignore) == 1)
	testkit.Write(t, config.FileName, everything)
	_, err = config.Find(rules)
	testkit.Contains(t, model.FindingFromError(err).Message, "exists too")
}

func TestAnIgnoreHidesOnlyWhatMeetsEveryCondition(t *testing.T) {
	c, err := find(t, everything)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir("apps", 0o700); err != nil {
		t.Fatal(err)
	}
	hidden := model.Finding{
		Rule:      "slow",
		Workload:  model.Workload{Kind: "StatefulSet", Namespace: "shop", Name: "db"},
		Container: "app",
		Probe:     "liveness",
		Position:  source.Position{File: testkit.Write(t, "apps/db.yaml", "")},
	}
	hides := func(f *model.Finding) bool { return config.NewIgnoreList(c.Ignore).Hiding(f) != nil }
	testkit.Equal(t, "all met", true, hides(&hidden))
	for name, change := range map[string]func(*model.Finding){
		"rule":      func(f *model.Finding) { f.Rule = "fast" },
		"kind":      func(f *model.Finding) { f.Workload.Kind = "Deployment" },
		"container": func(f *model.Finding) { f.Container = "proxy" },
		"probe":     func(f *model.Finding) { f.Probe = "startup" },
		"file":      func(f *model.Finding) { f.Position.File = testkit.Write(t, "db.yaml", "") },
	} {
		other := hidden
		change(&other)
		testkit.Equal(t, "another "+name, false, hides(&other))
	}
	for pattern, want := range map[string]bool{"d*": true, "statefulset/shop/db": true, "StatefulSet/other/db": false} {
		c.Ignore[0].Workload = pattern
		testkit.Equal(t, pattern, want, hides(&hidden))
	}
}

var schemaFile = testkit.Root("docs", "config.schema.json")

func TestAnIgnoresPathMayBeAFileAFolderOrAPattern(t *testing.T) {
	const withTrailingSpace = "web.yaml "
	for pattern, want := range map[string]bool{
		"Apps/db/web.yaml": true,
		"./Apps/db/":       true,
		"Apps":             true,
		"Apps/**":          true,
		"*.yaml":           true,
		withTrailingSpace:  true,
		"/db":              false,
		"apps":             false,
	} {
		c, err := find(t, head+"ignore: [{rule: slow, path: '"+pattern+"'}]")
		if err != nil {
			t.Fatal(pattern, err)
		}
		f := model.Finding{Rule: "slow", Position: source.Position{File: testkit.Write(t, "Apps/db/web.yaml", "")}}
		testkit.Equal(t, pattern, want, config.NewIgnoreList(c.Ignore).Hiding(&f) != nil)
	}
}

// FuzzConfig checks that a config is either refused with a place, or names nothing outside its repository.
func FuzzConfig(f *testing.F) {
	f.Add(everything)
	f.Add(head + "exclude: ['!../a/**']\npolicies: [a/../../b, .git/c]\nignore: [&a {rule: fast, path: ./x}, {<<: *a, workload: '[a]*'}]")
	folder := source.RealPath(f.TempDir())
	f.Fuzz(func(t *testing.T, text string) {
		c, err := config.Open(testkit.Write(t, filepath.Join(folder, config.FileName), text), rules())
		if err != nil {
			for _, fault := range model.FindingsFromErrors(err) {
				testkit.Contains(t, fault.Position.File, config.FileName)
			}
			return
		}
		paths := slices.Concat(c.Policies, c.Profiles, []config.Path{c.Baseline})
		for _, chart := range c.Charts {
			paths = append(append(paths, chart.Path), chart.Values...)
		}
		for _, path := range paths {
			if path.Real != "" && (!source.IsWithin(path.Real, folder) || source.IsWithin(path.Real, filepath.Join(folder, ".git"))) {
				t.Errorf("the config names %s", path.Real)
			}
		}
		testkit.Equal(t, "the config is left out of a walk", true, c.Exclusions().Has(c.File.Real))
		finding := model.Finding{Rule: "slow", Position: source.Position{File: c.File.Real}}
		for _, entry := range config.NewIgnoreList(c.Ignore).Hiding(&finding) {
			testkit.Equal(t, "the rule of an entry that hides a finding", "slow", entry.Rule)
		}
	})
}

func customSchema(t reflect.Type) *jsonschema.Schema {
	switch t {
	case reflect.TypeFor[config.Path]():
		return &jsonschema.Schema{Type: "string", Pattern: "^[^/]"}
	case reflect.TypeFor[config.Level]():
		levels := &jsonschema.Schema{}
		for _, level := range config.Levels() {
			levels.Enum = append(levels.Enum, string(level))
		}
		levels.Enum = append(levels.Enum, false) // what YAML 1.1 makes of off
		return levels
	}
	return nil
}

func TestGeneratedSchema(t *testing.T) {
	root := schema.Of[config.Config](t, customSchema, "internal/config")
	root.Properties.Value("apiVersion").Const = config.APIVersion
	root.Properties.Value("kind").Const = config.Kind
	root.Definitions["Ignore"].Properties.Value("probe").Pattern = "^(liveness|readiness|startup)(Probe)?$"
	testkit.Generated(t, schemaFile, schema.Text(t, root))
}

func TestTheSchemaTakesAWholeConfigAndFindsMistakes(t *testing.T) {
	validate := schema.Validator(t, schemaFile)
	testkit.Equal(t, "every field", nil, validate(everything))
	for old, wrong := range map[string]string{
		"exclude:":        "fetch:",
		"warning":         "warn",
		"rule: slow, ":    "",
		"probe: liveness": "probe: up",
		"known.json":      "/known.json",
		"v1alpha1":        "v2",
	} {
		testkit.Equal(t, old+" as "+wrong+" is refused", true, validate(strings.Replace(everything, old, wrong, 1)) != nil)
	}
}
