//go:build e2e

// Package cluster tests the chart and the command in a cluster with a real kubelet. It needs root.
package cluster

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/probesmith/probesmith/internal/testkit"
)

const serverImage = "lab.local/server:1"

var (
	config *rest.Config
	client *kubernetes.Clientset
	chart  = testkit.Root("charts", "probesmith")
)

// TestMain starts a cluster, and runs the tests again on its network, where KUBECONFIG is the cluster's.
func TestMain(m *testing.M) {
	if os.Getenv("PROBESMITH_LAB") == "" {
		if err := runInLab(); err != nil {
			log.Fatal(err)
		}
		return
	}
	var err error
	if config, err = clientcmd.BuildConfigFromFlags("", filepath.Join(os.Getenv("PROBESMITH_LAB"), "kubeconfig")); err != nil {
		log.Fatal(err)
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	client = kubernetes.NewForConfigOrDie(config)
	m.Run()
}

func runInLab() error {
	work, err := os.MkdirTemp("", "probesmith-lab")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	script, lab, root := testkit.Root("hack", "lab-cluster"), filepath.Join(work, "lab"), filepath.Join(work, "root")
	run := func(words ...string) error {
		command := exec.Command(words[0], words[1:]...) //nolint:noctx // it ends with the tests
		command.Stdout, command.Stderr = os.Stdout, os.Stderr
		command.Env = append(os.Environ(), "PROBESMITH_LAB="+lab, "HELM_CACHE_HOME="+work, "HELM_CONFIG_HOME="+work, "HELM_DATA_HOME="+work)
		return command.Run()
	}
	for _, step := range [][]string{
		{"go", "build", "-o", root + "/server", "./server"},
		{"go", "build", "-o", root + "/app", "./testdata/app"},
		{script, "up", lab},
		{script, "image", lab, "lab.local/app:1", root, "/app"},
		{script, "exec", lab, "kubectl", "apply", "-f", "testdata/stand-ins.yaml"},
		{script, "image", lab, serverImage, root, "/server"},
		{script, "load", lab, testkit.Root("bin", "image.tar")},
		{script, "exec", lab, "helm", "install", "probesmith", chart, "-n", "probesmith", "--create-namespace", "--wait"},
		append([]string{script, "exec", lab}, os.Args...),
	} {
		if err = run(step...); err != nil {
			err = fmt.Errorf("%q: %w", step, err)
			break
		}
	}
	return errors.Join(err, run(script, "down", lab))
}

// space is a test's own namespace.
type space struct {
	testing.TB
	name string
}

func newSpace(t testing.TB) space {
	t.Helper()
	name := strings.ToLower(regexp.MustCompile(`\W`).ReplaceAllString(t.Name(), "-"))
	s := space{t, strings.TrimSuffix(name[:min(len(name), 50)], "-")}
	s.kubectl("create", "namespace", s.name)
	s.kubectl("wait", "--for=create", "serviceaccount/default")
	t.Cleanup(func() { s.kubectl("delete", "namespace", s.name, "--wait=false") })
	return s
}

func (s space) try(stdin string, args ...string) testkit.Outcome {
	s.Helper()
	return testkit.Try(s, stdin, "kubectl", append([]string{"-n", s.name}, args...)...)
}

func (s space) kubectl(args ...string) string {
	s.Helper()
	return testkit.Run(s, "", "kubectl", append([]string{"-n", s.name}, args...)...)
}

func (s space) probesmith(command string, args ...string) string {
	s.Helper()
	return testkit.Run(s, "", "probesmith", append([]string{command, "-n", s.name}, args...)...)
}

func (s space) get(object, path string) string {
	s.Helper()
	return s.kubectl("get", object, "-o", "jsonpath="+path)
}

func (s space) apply(objects ...string) {
	s.Helper()
	testkit.Run(s, "---\n"+strings.Join(objects, "\n---\n"), "kubectl", "-n", s.name, "apply", "-f", "-")
}

// await waits until a JSONPath of an object gives a text that matches a regular expression.
func (s space) await(object, path, pattern string) {
	s.Helper()
	testkit.Eventually(s, object+" "+path+" to match "+pattern, func() (string, bool) {
		out := s.try("", "get", object, "-o", "jsonpath="+path)
		return out.Stdout + out.Stderr, regexp.MustCompile(pattern).MatchString(out.Stdout)
	})
}

// condition returns the JSONPath of a field of one of a policy's conditions.
func condition(name, field string) string {
	return `{.status.conditions[?(@.type=="` + name + `")].` + field + "}"
}

// ownedBy returns the metadata that makes an object in the namespace the controller of another.
func (s space) ownedBy(object string) string {
	s.Helper()
	fields := s.get(object, "apiVersion: {.apiVersion}, kind: {.kind}, name: {.metadata.name}, uid: {.metadata.uid}")
	return "ownerReferences: [{" + fields + ", controller: true}]"
}

// counts is a policy's matched, current, stale and skipped pods.
const counts = "{.status['matched','current','stale','skipped']}"

// admitted returns what admission makes of a pod, as JSON.
func (s space) admitted(pod string) string {
	s.Helper()
	return testkit.Run(s, "---\n"+pod, "kubectl", "-n", s.name, "create", "--dry-run=server", "-o", "jsonpath={}", "-f", "-")
}

// awaitAdmitted waits until admission gives a pod some text.
func (s space) awaitAdmitted(pod, text string) {
	s.Helper()
	testkit.Eventually(s, text, func() (string, bool) {
		out := s.admitted(pod)
		return out, strings.Contains(out, text)
	})
}

func policy(name, entry string) string {
	return fmt.Sprintf("{apiVersion: probesmith.dev/v1alpha1, kind: ProbePolicy, metadata: {name: %s}, spec: {containers: [{name: app, %s}]}}", name, entry)
}

const httpProbe = "livenessProbe: {httpGet: {port: 8080}}"

func podSpec(probes string) string {
	return "{terminationGracePeriodSeconds: 1, containers: [{name: app, image: '" + serverImage + "', ports: [{name: http, containerPort: 8080}], " + probes + "}]}"
}

func pod(metadata, probes string) string {
	return "{apiVersion: v1, kind: Pod, metadata: {" + metadata + "}, spec: " + podSpec(probes) + "}"
}

// workload returns a Deployment, a StatefulSet or a DaemonSet. metadata and spec are more fields, or empty.
func workload(kind, name, metadata, spec, probes string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: %s, %s}, spec: {selector: {matchLabels: {app: %[2]s}}, template: {metadata: {labels: {app: %[2]s}}, spec: %[5]s}, %[4]s}}",
		kind, name, metadata, spec, podSpec(probes))
}
