package engine_test

import (
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

// Operators import this package, and must not be tied to our client-go or controller-runtime.
func TestImportsOnlyTheStandardLibraryAndTheKubernetesTypes(t *testing.T) {
	imports := strings.Fields(testkit.Run(t, "", "go", "list", "-f", `{{join .Imports "\n"}}`, "."))
	if len(imports) == 0 {
		t.Fatal("go list found no imports")
	}
	for _, path := range imports {
		host, _, _ := strings.Cut(path, "/")
		if strings.Contains(host, ".") && !strings.HasPrefix(path, "k8s.io/api/") && !strings.HasPrefix(path, "k8s.io/apimachinery/") {
			t.Errorf("probe imports %s", path)
		}
	}
	all := testkit.Run(t, "", "go", "list", "-deps", "./...")
	if strings.Contains(all, "k8s.io/client-go") || strings.Contains(all, "controller-runtime") || strings.Contains(all, "probesmith/internal") {
		t.Errorf("probe or a subpackage depends on too much:\n%s", all)
	}
}
