//go:build e2e

// Package e2e tests the built command against a real kube-apiserver and the
// real tools. "make e2e" installs them and puts them on PATH.
package e2e

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// server reaches the API server as an administrator. KUBECONFIG does too, in place of the user's own.
var server *rest.Config

func TestMain(m *testing.M) {
	code, err := runWithServer(m)
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

func runWithServer(m *testing.M) (int, error) {
	apiserver, err := exec.LookPath("kube-apiserver")
	if err != nil {
		return 0, err
	}
	env := &envtest.Environment{BinaryAssetsDirectory: filepath.Dir(apiserver), UseExistingCluster: new(false)}
	server, err = env.Start()
	if err != nil {
		return 0, err
	}
	defer func() { _ = env.Stop() }()
	server.WarningHandler = rest.NoWarnings{}

	home, err := os.MkdirTemp("", "probesmith-e2e")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(home)
	for _, name := range []string{"KUBECONFIG", "KUBECACHEDIR", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"} {
		if err := os.Setenv(name, filepath.Join(home, name)); err != nil {
			return 0, err
		}
	}
	if err := os.WriteFile(os.Getenv("KUBECONFIG"), env.KubeConfig, 0o600); err != nil {
		return 0, err
	}
	return m.Run(), nil
}
