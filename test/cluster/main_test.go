//go:build e2e

// Package cluster tests the chart and the command in a cluster with a real kubelet. Run it with "make e2e-kubelet".
//
// By default the tests start hack/lab-cluster, which needs root and cgroup v1. They use another cluster only if two variables name it:
//
//	PROBESMITH_TEST_KUBECONFIG  a kubeconfig file that is for this cluster alone
//	PROBESMITH_TEST_LOAD_IMAGE  a shell command that loads an image archive into the node; the archive's path is added to it
//
// That cluster must have one node, and must be one to throw away: the tests install CRDs, roles and webhooks, and break them on purpose.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/probesmith/probesmith/internal/testkit"
)

const (
	kubeconfigVariable = "PROBESMITH_TEST_KUBECONFIG"
	loadVariable       = "PROBESMITH_TEST_LOAD_IMAGE"
	// labVariable holds the lab cluster's folder, once the tests run on its network.
	labVariable = "PROBESMITH_LAB"
)

var (
	chart     = testkit.Root("charts", "probesmith")
	labScript = testkit.Root("hack", "lab-cluster")
)

// These are set before the first test.
var (
	config *rest.Config
	client *kubernetes.Clientset
	node   corev1.Node
	// loadCommand takes an image archive as one more argument, and loads it into the node.
	loadCommand []string
)

func TestMain(m *testing.M) {
	var err error
	lab := os.Getenv(labVariable)
	switch {
	case lab != "":
		err = runTests(m, filepath.Join(lab, "kubeconfig"), []string{labScript, "load", lab})
	case os.Getenv(kubeconfigVariable) != "":
		err = runInNamedCluster(m)
	default:
		err = runInLab()
	}
	if err != nil {
		log.Fatal(err)
	}
}

// needsLab skips a test that cannot work in a cluster which the contributor has named.
func needsLab(t testing.TB, because string) {
	t.Helper()
	if os.Getenv(labVariable) == "" {
		t.Skip("this needs hack/lab-cluster, since " + because)
	}
}

// runInLab starts a cluster, and runs this test binary again on its network.
func runInLab() error {
	if os.Geteuid() != 0 {
		return fmt.Errorf("hack/lab-cluster needs root; or name a throw-away cluster in %s and %s", kubeconfigVariable, loadVariable)
	}
	work, err := os.MkdirTemp("", "probesmith-lab")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	lab := filepath.Join(work, "lab")
	err = runEach(
		[]string{labScript, "up", lab},
		append([]string{labScript, "exec", lab, "env", labVariable + "=" + lab}, os.Args...),
	)
	return errors.Join(err, runEach([]string{labScript, "down", lab}))
}

func runInNamedCluster(m *testing.M) error {
	kubeconfig := os.Getenv(kubeconfigVariable)
	if !filepath.IsAbs(kubeconfig) {
		return fmt.Errorf("%s must be an absolute path", kubeconfigVariable)
	}
	named, err := os.Stat(kubeconfig)
	if err != nil {
		return err
	}
	usual, err := os.Stat(clientcmd.RecommendedHomeFile)
	if err == nil && os.SameFile(named, usual) {
		return fmt.Errorf("%s is your default kubeconfig; give the throw-away cluster a file of its own", kubeconfig)
	}
	load := os.Getenv(loadVariable)
	if load == "" {
		return fmt.Errorf("set %s too, for example to: kind load image-archive --name probesmith", loadVariable)
	}
	return runTests(m, kubeconfig, []string{"sh", "-c", load + ` "$1"`, "sh"})
}

// runTests installs what the tests need, and runs them. load becomes the loadCommand.
func runTests(m *testing.M, kubeconfig string, load []string) error {
	work, err := os.MkdirTemp("", "probesmith-cluster")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := pointToolsAt(kubeconfig, work); err != nil {
		return err
	}
	if err := connect(kubeconfig); err != nil {
		return err
	}
	loadCommand = load
	if err := loadImages(work); err != nil {
		return err
	}
	err = runEach(
		[]string{"helm", "install", "probesmith", chart, "-n", "probesmith", "--create-namespace", "--wait"},
		[]string{"kubectl", "apply", "-f", "testdata/stand-ins.yaml"},
	)
	if err != nil {
		return err
	}
	m.Run() // the testing package takes the exit code from this
	// The next run in the same cluster must start the controller from its own image.
	return runEach([]string{"helm", "uninstall", "probesmith", "-n", "probesmith", "--wait", "--ignore-not-found"})
}

// pointToolsAt makes kubectl, Helm and probesmith use one kubeconfig, and keep their files in a folder.
func pointToolsAt(kubeconfig, folder string) error {
	errs := []error{os.Setenv("KUBECONFIG", kubeconfig)}
	for _, name := range []string{"KUBECACHEDIR", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"} {
		errs = append(errs, os.Setenv(name, folder))
	}
	// These would win over the kubeconfig.
	for _, name := range []string{"HELM_KUBEAPISERVER", "HELM_KUBECONTEXT", "HELM_KUBETOKEN"} {
		errs = append(errs, os.Unsetenv(name))
	}
	return errors.Join(errs...)
}

// connect sets config, client and node.
func connect(kubeconfig string) (err error) {
	config, err = clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	client, err = kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	nodes, err := client.CoreV1().Nodes().List(context.Background(), metav1.ListOptions{})
	if err != nil {
		return err
	}
	if len(nodes.Items) != 1 {
		return fmt.Errorf("the cluster has %d nodes, and the tests count on one", len(nodes.Items))
	}
	node = nodes.Items[0]
	return nil
}

// runEach runs commands in turn, until one fails.
func runEach(commands ...[]string) error {
	for _, words := range commands {
		command := exec.CommandContext(context.Background(), words[0], words[1:]...)
		command.Stdout = os.Stdout
		command.Stderr = os.Stderr
		if err := command.Run(); err != nil {
			return fmt.Errorf("%q: %w", words, err)
		}
	}
	return nil
}
