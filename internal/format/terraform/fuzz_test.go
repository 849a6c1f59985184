package terraform_test

import (
	"slices"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/terraform"
	"github.com/probesmith/probesmith/internal/format/terraform/azure"
	"github.com/probesmith/probesmith/internal/format/terraform/google"
	"github.com/probesmith/probesmith/internal/format/terraform/kubernetes"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
)

var everyProvider = []format.Format{terraform.Format{Types: slices.Concat(azure.Types(), google.Types(), kubernetes.Types(nil))}}

var otherProviders = []string{
	`resource "kubernetes_deployment_v1" "a" {
  spec {
    template {
      spec {
        container {
          name = "web"
          liveness_probe {
            timeout_seconds = var.t
            exec {
              command = ["check"]
            }
          }
        }
      }
    }
  }
}
`,
	`resource "kubernetes_manifest" "a" {
  manifest = { apiVersion = "v1", kind = "Pod", spec = { containers = [
    { name = "web", livenessProbe = { tcpSocket = { port = 80 } } },
  ] } }
}
`,
	`resource "google_cloud_run_v2_service" "a" {
  template {
    containers {
      liveness_probe {
        timeout_seconds = yamldecode("a: 2").a
        grpc {}
      }
    }
  }
}
`,
}

// FuzzAnEditThatIsMadeIsComplete checks that what a patch has written can be read, and that the same patch has nothing left to change.
// A case is a root module, a variable file, and a module that it may call as "./app".
func FuzzAnEditThatIsMadeIsComplete(f *testing.F) {
	for change := range uint8(len(pipelinetest.FuzzedSettings)) {
		for _, expression := range []string{"var.t", "try(local.a.t, 1)", "one([for n in [2] : n])", `lookup(merge(local.a, {}), "t", 2)`} {
			f.Add(shopTaking(expression)+timeoutVariable+"locals {\n  a = { b = 1 }\n}\n", "t = 3\n", "", false, change)
		}
		for _, text := range otherProviders {
			f.Add(text+timeoutVariable, "", "", false, change)
		}
		f.Add(testkit.Read(f, "testdata/patch-action/main.tf"), "", "", false, change)
		f.Add(testkit.Read(f, "testdata/dynamic-switch/main.tf"), "", "", false, change)
		const call = "variable \"p\" {}\nmodule \"a\" {\n  source = \"./app\"\n  probe  = var.p\n}\n"
		f.Add(call, `p = { transport = "TCP", port = 80 }`, probeModule, false, change)
		f.Add(`{"locals": {"t": 2}, "resource": {"azurerm_container_app": {"a": {"template": {"container":
  {"liveness_probe": {"transport": "TCP", "port": 1, "timeout": "${local.t}"}}}}}}}`, "", "", true, change)
	}
	f.Fuzz(func(t *testing.T, root, variables, module string, isJSON bool, change uint8) {
		rootName := "absent/main.tf"
		if isJSON {
			rootName += ".json"
		}
		all := files{rootName: root, pipelinetest.VarFile: variables, "absent/app/main.tf": module}
		pipelinetest.CheckPatchIsComplete(t, everyProvider, all, change)
	})
}
