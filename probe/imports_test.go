package probe_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

// Operators import these packages, and must not be tied to our client-go or controller-runtime.
func TestImportsOnlyTheStandardLibraryAndTheKubernetesTypes(t *testing.T) {
	imports := testkit.Run(t, "", "go", "list", "-f", `{{join .Imports "\n"}}`, ".", "./engine")
	testkit.Contains(t, imports, "k8s.io/api/core/v1")
	for _, path := range strings.Fields(imports) {
		if !isAllowedImport(path) {
			t.Errorf("probe or its engine imports %s", path)
		}
	}

	dependencies := testkit.Run(t, "", "go", "list", "-deps", "./...")
	for _, forbidden := range []string{"k8s.io/client-go", "controller-runtime", "probesmith/internal"} {
		if strings.Contains(dependencies, forbidden) {
			t.Errorf("probe or a package below it depends on %s", forbidden)
		}
	}
}

func isAllowedImport(path string) bool {
	host, _, _ := strings.Cut(path, "/")
	isStandard := !strings.Contains(host, ".")
	return isStandard ||
		strings.HasPrefix(path, "k8s.io/api/") ||
		strings.HasPrefix(path, "k8s.io/apimachinery/") ||
		path == "k8s.io/utils/ptr" ||
		path == "github.com/probesmith/probesmith/probe/engine"
}
