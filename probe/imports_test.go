package probe_test

import (
	"os/exec"
	"strings"
	"testing"
)

// Operators import this package, and must not be tied to our client-go or controller-runtime.
func TestImportsOnlyTheStandardLibraryAndTheKubernetesTypes(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{join .Imports "\n"}}`, ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	imports := strings.Fields(string(out))
	if len(imports) == 0 {
		t.Fatal("go list found no imports")
	}
	for _, path := range imports {
		host, _, _ := strings.Cut(path, "/")
		if strings.Contains(host, ".") && !strings.HasPrefix(path, "k8s.io/api/") && !strings.HasPrefix(path, "k8s.io/apimachinery/") {
			t.Errorf("probe imports %s", path)
		}
	}
}
