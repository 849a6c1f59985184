package cli_test

import (
	"net/http"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

const podInTerraform = `resource "kubernetes_pod_v1" "a" {
  spec {
    container {
      name = "app"
      port {
        name           = "http"
        container_port = 80
      }
      liveness_probe {
        http_get {
          path = "/healthz"
          port = "http"
          http_header {
            name  = "X-Try"
            value = 1
          }
        }
      }
    }
  }
}`

func TestTrySendsWhatTheKubernetesProviderDeclares(t *testing.T) {
	port := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/healthz" || r.Header.Get("X-Try") != "1" {
			w.WriteHeader(http.StatusBadRequest)
		}
	})
	out := run(t, podInTerraform, "try", "--at=127.0.0.1", port, "-o", "json")
	testkit.Equal(t, "the outcome", "success", firstOutcome(t, out))
}
