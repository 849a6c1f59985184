package helm_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/clitest"
)

func TestAnArchiveIsReadAndItsValuesGoElsewhere(t *testing.T) {
	archive := string(testkit.Archive(t, testkit.Shop()))
	pipelinetest.Files{"shop.tgz": archive, "prod.yaml": ""}.Enter(t)
	testkit.Contains(t, clitest.Run(t, "explain", "shop.tgz").Stdout, "check.timeoutSeconds")

	refused := clitest.Run(t, "patch", "shop.tgz", "--set", "liveness.timeoutSeconds=5", "-w")
	testkit.Equal(t, "exit code without -f", 1, refused.Code)
	testkit.Contains(t, refused.Stderr, "-f")

	testkit.Equal(t, "exit code", 0,
		clitest.Run(t, "patch", "shop.tgz", "-f", "prod.yaml", "--set", "liveness.timeoutSeconds=5", "-w").Code)
	testkit.Equal(t, "values", "check:\n  timeoutSeconds: 5\n", testkit.Read(t, "prod.yaml"))
	testkit.Equal(t, "archive", archive, testkit.Read(t, "shop.tgz"))
}

func TestAPackedDependencyIsSetThroughItsParent(t *testing.T) {
	pipelinetest.Files{
		"site/Chart.yaml":            "{apiVersion: v2, name: site, version: 1.0.0, dependencies: [{name: shop, version: 1.0.0}]}\n",
		"site/values.yaml":           "title: home\n",
		"site/charts/shop-1.0.0.tgz": string(testkit.Archive(t, testkit.Shop())),
	}.Enter(t)
	testkit.Equal(t, "exit code", 0, clitest.Run(t, "patch", ".", "--set", "liveness.timeoutSeconds=5", "-w").Code)
	testkit.Equal(t, "values", "title: home\nshop:\n  check:\n    timeoutSeconds: 5\n", testkit.Read(t, "site/values.yaml"))
}

func TestABadArchiveIsRefused(t *testing.T) {
	large := testkit.Shop()
	large["shop/files/zeros"] = strings.Repeat("0", 101<<20)
	for cause, archive := range map[string]string{
		"larger than":             string(testkit.Archive(t, large)),
		"Chart.yaml file is miss": string(testkit.Archive(t, map[string]string{"shop/values.yaml": ""})),
		"gzip":                    "no archive",
	} {
		pipelinetest.Files{"shop.tgz": archive}.Enter(t)
		out := clitest.Run(t, "lint", "shop.tgz")
		testkit.Equal(t, cause+": exit code", 2, out.Code)
		testkit.Contains(t, out.Stderr, "shop.tgz", cause)
	}
}

func TestALinkIsFollowedOnlyInsideTheRepository(t *testing.T) {
	outside := testkit.Write(t, filepath.Join(t.TempDir(), "token"), "hunter2")
	for name, tt := range map[string]struct {
		target string
		code   int
		text   string
	}{
		"inside":  {target: "../shared/note", text: "note: shared"},
		"outside": {target: outside, code: 2, text: "this symbolic link points outside the repository"},
		"a loop":  {target: ".", code: 2, text: "part of a loop"},
	} {
		t.Run(name, func(t *testing.T) {
			files := pipelinetest.Files(testkit.Shop())
			files["shared/note"] = "shared"
			files["shop/templates/note.yaml"] = "apiVersion: v1\nkind: ConfigMap\ndata:\n  note: {{ .Files.Get \"note\" }}\n"
			files.Enter(t)
			if err := os.Symlink(tt.target, "shop/note"); err != nil {
				t.Fatal(err)
			}
			out := clitest.Run(t, "patch", "shop", "--set", "liveness.timeoutSeconds=5")
			testkit.Equal(t, "exit code", tt.code, out.Code)
			testkit.Contains(t, out.Stdout+out.Stderr, tt.text)
			testkit.Equal(t, "a leak", false, strings.Contains(out.Stdout+out.Stderr, "hunter2"))
		})
	}
}

func TestValuesAsPeopleSaveThem(t *testing.T) {
	for name, tt := range map[string]struct{ before, after string }{
		"CRLF":              {"check:\r\n  periodSeconds: 3\r\n", "check:\r\n  periodSeconds: 3\r\n  timeoutSeconds: 5\r\n"},
		"a byte order mark": {"\uFEFFcheck:\n  timeoutSeconds: 3\n", "\uFEFFcheck:\n  timeoutSeconds: 5\n"},
		"no final newline":  {"name: a", "name: a\ncheck:\n  timeoutSeconds: 5"},
		"only a start":      {"---\n", "---\ncheck:\n  timeoutSeconds: 5\n"},
		"only a comment":    {"# prod", "# prod\ncheck:\n  timeoutSeconds: 5\n"},
		"an empty map":      {"{}\n", "check:\n  timeoutSeconds: 5\n"},
		"a null":            {"null\n", "check:\n  timeoutSeconds: 5\n"},
		"JSON":              {`{"check": {"timeoutSeconds": 3}}`, `{"check": {"timeoutSeconds": 5}}`},
		"an unset key":      {"a: 1\n---\nb: 1\n", "a: 1\ncheck:\n  timeoutSeconds: 5\n---\nb: 1\n"},
		"two documents":     {"a: 1\n---\ncheck: {timeoutSeconds: 4}\n", "a: 1\n---\ncheck: {timeoutSeconds: 5}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			files := pipelinetest.Files(testkit.Shop())
			files["prod.yaml"] = tt.before
			files.Enter(t)
			out := clitest.Run(t, "patch", "shop", "-f", "prod.yaml", "--set", "liveness.timeoutSeconds=5", "-w")
			testkit.Equal(t, "values\n"+out.Stderr, tt.after, testkit.Read(t, "prod.yaml"))
		})
	}
}

func TestPrintedKeysAreThoseThatTheChartAsksFor(t *testing.T) {
	files := pipelinetest.Files(testkit.Shop())
	files["shop/templates/tls.yaml"] = `{{ $cert := genSignedCert "shop" nil nil 1 (genCA "ca" 1) }}
apiVersion: v1
kind: Secret
stringData: {key: {{ $cert.Key | quote }}}
`
	files.Enter(t)
	testkit.Contains(t, clitest.Run(t, "patch", "shop", "--set", "liveness.timeoutSeconds=5").Stdout, "BEGIN RSA PRIVATE KEY")
	testkit.Contains(t, clitest.Run(t, "patch", "shop", "--set", "liveness.timeoutSeconds=5", "--diff").Stdout, "+  timeoutSeconds: 5")
	testkit.Contains(t, clitest.Run(t, "lint", "shop").Stderr, "Checked 1 probe")
}

func TestValuesAreEmittedOnlyIfTheyMakeTheWholeChange(t *testing.T) {
	files := pipelinetest.Files(testkit.Shop())
	files["shop/crds/shops.yaml"] = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a.b.c}}\n"
	files["pod.yaml"] = "{apiVersion: v1, kind: Pod, spec: {containers: [{name: a, image: a, livenessProbe: {tcpSocket: {port: 1}}}]}}\n"
	files.Enter(t)
	emit := []string{"patch", "--set", "liveness.timeoutSeconds=2", "--set", "liveness.periodSeconds=7", "--emit", "values"}
	testkit.Equal(t, "values", "check:\n  periodSeconds: 7\n", clitest.Run(t, append(emit, "shop")...).Stdout)
	testkit.Contains(t, clitest.Run(t, append(emit, ".")...).Stderr, "no change outside it")
}

func TestAnEditMayAddNoFaultAgainstTheSchema(t *testing.T) {
	const atMostFour = `{"properties": {"timeoutSeconds": {"maximum": 4}}}`
	for name, tt := range map[string]struct{ schema, setting, refusal string }{
		"beside an old fault": {
			`{"required": ["tag"], "properties": {"check": ` + atMostFour + `}}`,
			"timeoutSeconds=5", "check.timeoutSeconds (maximum)",
		},
		"only the old fault": {`{"required": ["tag"], "properties": {"check": ` + atMostFour + `}}`, "timeoutSeconds=4", ""},
		"one more unknown key": {
			`{"properties": {"check": {"additionalProperties": false}}}`,
			"periodSeconds=5", "check.periodSeconds (additionalProperties)",
		},
		"another file of the same name": {
			`{"$id": "values.schema.json", "properties": {"db": {"$ref": "charts/db/values.schema.json"}, "check": ` + atMostFour + `}}`,
			"timeoutSeconds=5", "check.timeoutSeconds (maximum)",
		},
		"a bundled schema": {
			`{"properties": {"check": {"$ref": "probe.json"}}, "$defs": {"probe": {"$id": "probe.json", ` + atMostFour[1:] + `}}`,
			"timeoutSeconds=5", "check.timeoutSeconds (maximum)",
		},
	} {
		files := pipelinetest.Files(testkit.Shop())
		files["shop/values.schema.json"] = tt.schema
		files.Enter(t)
		out := clitest.Run(t, "patch", "shop", "-w", "--set=liveness."+tt.setting)
		testkit.Equal(t, name+" is refused", tt.refusal != "", out.Code != 0)
		testkit.Contains(t, out.Stderr, tt.refusal)
	}
}

func TestObjectsWithGeneratedNamesAreToldApart(t *testing.T) {
	files := pipelinetest.Files(testkit.Shop())
	pod := strings.Replace(files["shop/templates/pod.yaml"], `name: "{{ .Release.Name }}"`, "generateName: a-", 1)
	files["shop/templates/pod.yaml"] = pod
	files["shop/templates/other.yaml"] = strings.NewReplacer("a-", "b-", ".check", ".other").Replace(pod)
	files["shop/values.yaml"] += "other: {tcpSocket: {port: 1}}\n"
	files.Enter(t)
	out := clitest.Run(t, "patch", "shop", "--emit=values", "--set=liveness.timeoutSeconds=5")
	testkit.Equal(t, "values\n"+out.Stderr, "other:\n  timeoutSeconds: 5\ncheck:\n  timeoutSeconds: 5\n", out.Stdout)
}

func TestATemplateMayStartWithAnIndentedSeparator(t *testing.T) {
	files := pipelinetest.Files(testkit.Shop())
	files["shop/templates/pod.yaml"] = "  ---\n{{- $a := 1 -}}\n" + files["shop/templates/pod.yaml"]
	files.Enter(t)
	testkit.Contains(t, clitest.Run(t, "patch", "shop", "--set=liveness.timeoutSeconds=5").Stdout, "pod.yaml\napiVersion: v1\n")
}
