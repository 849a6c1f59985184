//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

const googleProvider = `terraform {
  required_providers {
    google = {
      source = "registry.terraform.io/hashicorp/google"
    }
  }
}
`

// cloudRunResource takes the blocks that lead to a container. It is formatted as tofu would.
func cloudRunResource(resourceType, name string, blocks []string) string {
	lines := []string{fmt.Sprintf("resource %q %q {", resourceType, name), `  name     = "shop"`, `  location = "europe-west1"`}
	for i, block := range blocks {
		lines = append(lines, strings.Repeat("  ", i+1)+block+" {")
	}
	for _, line := range []string{`image = "shop"`, "startup_probe {", "  http_get {", `    path = "/up"`, "  }", "}"} {
		lines = append(lines, strings.Repeat("  ", len(blocks)+1)+line)
	}
	for i := len(blocks); i >= 0; i-- {
		lines = append(lines, strings.Repeat("  ", i)+"}")
	}
	return "\n" + strings.Join(lines, "\n") + "\n"
}

func TestTheGoogleProviderTakesWhatPatchWrites(t *testing.T) {
	settings := []string{
		"startup.budgetSeconds=300",
		"startup.tcpSocket={}",
		"startup.grpc.service=shop",
		"startup.successThreshold=1",
		"startup.httpGet.scheme=HTTP",
		"startup.httpGet.host=db",
		"startup.exec.command=[check]",
		"liveness.from=startup",
		"readiness.from=startup",
		"readiness.from=startup readiness.successThreshold=3 readiness.initialDelaySeconds=0",
		"readiness.from=startup readiness.initialDelaySeconds=5",
		"liveness.from=startup liveness.tcpSocket.port=80",
		"liveness.from=startup liveness.terminationGracePeriodSeconds=5",
	}
	text := googleProvider
	for resourceType, blocks := range map[string][]string{
		"google_cloud_run_service":        {"template", "spec", "containers"},
		"google_cloud_run_v2_service":     {"template", "containers"},
		"google_cloud_run_v2_job":         {"template", "template", "containers"},
		"google_cloud_run_v2_worker_pool": {"template", "containers"},
	} {
		for i, setting := range settings {
			args := []string{"patch"}
			for each := range strings.FieldsSeq(setting) {
				args = append(args, "--set", each)
			}
			text += testkit.Try(t, cloudRunResource(resourceType, fmt.Sprint("case", i), blocks), "probesmith", args...).Stdout
		}
	}
	// Each type takes five changes to its startup probe, three types take a liveness probe, and two take the two readiness probes.
	testkit.Equal(t, "resources that were patched", 4*5+3+2*2, strings.Count(text, "resource "))
	if out := validate(t, text); out.Code != 0 {
		t.Errorf("%s%s\n%s", out.Stdout, out.Stderr, text)
	}
	testkit.Contains(t, validate(t, strings.Replace(text, "path =", "host =", 1)).Stderr, "Unsupported argument")
}
