package builtin_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

const module = "github.com/probesmith/probesmith/"

// layers lists the folders from the bottom up. A package may import from its own layer and from those below.
// It is in the layer of the longest folder that it is in.
var layers = [][]string{
	{"probe"},
	{"api", "internal/support"},
	{"internal/syntax/source"},
	{"internal/model"},
	{"internal/syntax", "internal/prober", "internal/platform/kubernetes/kinds"},
	{"internal/policy", "internal/platform", "internal/config", "internal/baseline"},
	{"internal/format"},
	{"internal/cluster"},
	{"internal/pipeline"},
	{"internal/report"},
	{"internal/command"},
	{"internal/builtin"},
	{"internal/cli"},
	{"cmd"},
}

// plugIns are the folders that only the lists, and other plug-ins, may import.
var plugIns = []string{
	"internal/format/arm",
	"internal/format/bicep",
	"internal/format/gitops",
	"internal/format/helm",
	"internal/format/terraform",
	"internal/platform/cloudrun",
	"internal/platform/containerapps",
	"internal/platform/knative",
	"internal/platform/kubevirt",
}

func isIn(pkg, folder string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") }

func isPlugIn(pkg string) bool {
	return slices.ContainsFunc(plugIns, func(folder string) bool { return isIn(pkg, folder) })
}

// layerOf returns -1 for a package that is in no layer.
func layerOf(pkg string) int {
	for folder := pkg; folder != "."; folder = path.Dir(folder) {
		if i := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, folder) }); i >= 0 {
			return i
		}
	}
	return -1
}

// faultOf says what is wrong with an import, or returns "".
func faultOf(from, to string) string {
	switch {
	case layerOf(to) < 0 || layerOf(to) > layerOf(from):
		return "imports point down"
	case isPlugIn(to) && !isPlugIn(from) && from != "internal/builtin":
		return "a general package knows no particular format or platform"
	case from == "internal/report" && layerOf(to) >= layerOf("internal/format"):
		return "a renderer reads nothing"
	}
	return ""
}

func TestImportsPointOneWay(t *testing.T) {
	t.Chdir(testkit.Root())
	listing := testkit.Run(t, "", "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`,
		"./api/...", "./cmd/...", "./internal/...", "./probe/...")
	checked := 0
	for line := range strings.Lines(listing) {
		paths := strings.Fields(line)
		from := strings.TrimPrefix(paths[0], module)
		if isIn(from, "internal/testkit") {
			continue
		}
		if layerOf(from) < 0 {
			t.Errorf("%s is in no layer", from)
		}
		for _, imported := range paths[1:] {
			to, isOurs := strings.CutPrefix(imported, module)
			if !isOurs {
				continue
			}
			checked++
			if fault := faultOf(from, to); fault != "" {
				t.Errorf("%s imports %s, and %s", from, to, fault)
			}
		}
	}
	if checked < 100 {
		t.Errorf("only %d imports were checked", checked)
	}
}

func TestTheWrongWayIsNoticed(t *testing.T) {
	for from, to := range map[string]string{
		"internal/model":           "internal/report",
		"internal/format/manifest": "internal/cluster/admission",
		"internal/command/tune":    "internal/platform/containerapps",
		"internal/report":          "internal/pipeline",
		"internal/pipeline":        "internal/testkit",
		"probe/engine":             "internal/support/secret",
	} {
		if faultOf(from, to) == "" {
			t.Errorf("%s may import %s", from, to)
		}
	}
}
