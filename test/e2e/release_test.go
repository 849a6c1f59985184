//go:build e2e

package e2e

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

func TestThePreCommitHook(t *testing.T) {
	t.Setenv("GOMODCACHE", strings.TrimSpace(testkit.Run(t, "", "go", "env", "GOMODCACHE")))
	t.Setenv("PRE_COMMIT_HOME", t.TempDir())
	project := t.TempDir()
	testkit.Write(t, project+"/shop.yaml", testkit.Read(t, testkit.Root("examples", "explain-and-lint", "shop.yaml")))
	testkit.Write(t, project+"/tsconfig.json", "{ // no manifest\n}")
	testkit.Write(t, project+"/chart/templates/pod.yaml", "{{- if .Values.on }}")
	testkit.Write(t, project+"/chart/Chart.yaml", "{apiVersion: v2, name: chart}")
	testkit.Write(t, project+"/database.yml", `pool: <%= ENV.fetch("THREADS") { 5 } ? a : b %>`)
	testkit.Write(t, project+"/values.yaml", "livenessProbe: {timeoutSeconds: 5}")
	testkit.Write(t, project+"/kustomization.yaml", "resources: [shop.yaml]")
	revision := strings.TrimSpace(testkit.Run(t, "", "git", "-C", testkit.Root(), "rev-parse", "HEAD"))
	hooks := fmt.Sprintf("repos: [{repo: %q, rev: %q, hooks: [{id: probesmith}]}]", testkit.Root(), revision)
	testkit.Write(t, project+"/.pre-commit-config.yaml", hooks)
	t.Chdir(project)
	testkit.Run(t, "", "git", "init", "--quiet")
	testkit.Run(t, "", "git", "add", ".")
	testkit.Contains(t, testkit.Try(t, "", front("pre-commit"), "run", "--all-files").Stdout, "exit code: 1", "shop.yaml:17:21", "1 error")
	testkit.Run(t, "", "probesmith", "lint", "--fix", "shop.yaml")
	testkit.Contains(t, testkit.Run(t, "", front("pre-commit"), "run", "--all-files"), "Passed")
	for _, file := range []string{"chart/Chart.yaml", "chart/templates/pod.yaml", "database.yml", "values.yaml", "kustomization.yaml"} {
		testkit.Contains(t, testkit.Run(t, "", front("pre-commit"), "run", "--files", file), "Passed")
	}
}

func TestTheWorkflowOfTheDocs(t *testing.T) {
	_, workflow, _ := strings.Cut(testkit.Read(t, testkit.Root("docs", "integrations.md")), "```yaml\non:")
	workflow, _, _ = strings.Cut("on:"+workflow, "```")
	testkit.Contains(t, workflow, "probesmith lint -o sarif")
	testkit.Run(t, workflow, front("actionlint"), "-")
}

func TestTheMainJobRunsOutsideTheCheckout(t *testing.T) {
	work := t.TempDir()
	testkit.Run(t, "", "git", "clone", "--quiet", "file://"+testkit.Root(), work+"/clone")
	t.Chdir(work + "/clone")
	t.Setenv("GOBIN", work+"/installed")
	testkit.Run(t, "", "go", "install", "./cmd/probesmith")
	const ldflags = "-X github.com/probesmith/probesmith/internal/support/version.release=1.2.3"
	testkit.Run(t, "", "hack/dist", "1.2.3", ldflags, runtime.GOOS+"/"+runtime.GOARCH)
	t.Chdir("dist")
	checked := testkit.Run(t, "", "sha256sum", "--check", "checksums.txt")
	testkit.Contains(t, checked, "probesmith.yaml", ".oci.tar", "probesmith-0.2.0.tgz", "helm-plugin")
	archive := fmt.Sprintf("probesmith_1.2.3_%s_%s.tar.gz", runtime.GOOS, runtime.GOARCH)
	testkit.Contains(t, testkit.Read(t, "probesmith.yaml"), strings.Fields(testkit.Run(t, "", "sha256sum", archive))[0])
	testkit.Run(t, "", "tar", "-xf", archive, "-C", work)
	t.Setenv("KREW_ROOT", work+"/krew")
	t.Setenv("KREW_NO_UPGRADE_CHECK", "1")
	testkit.Run(t, "", "krew", "install", "--manifest=probesmith.yaml", "--archive="+archive)
	t.Setenv("HELM_DATA_HOME", work+"/helm")
	t.Setenv("HELM_PLUGINS", work+"/helm/plugins")
	testkit.Run(t, "", "helm", "plugin", "install", "--verify=false", "./probesmith-0.2.0-helm-plugin.tgz")
	rendered := testkit.Run(t, "", "helm", "template", "probesmith-0.2.0.tgz",
		"--set=serviceMonitor.enabled=true,prometheusRule.enabled=true",
		"--post-renderer=probesmith", "--post-renderer-args=--set=liveness.timeoutSeconds=77")
	testkit.Contains(t, rendered, "timeoutSeconds: 77", "kind: ServiceMonitor", "alert: ProbePolicyPodsUnhealthy")
	testkit.Contains(t, testkit.Run(t, "", "tar", "-tf", "probesmith-controller_1.2.3.oci.tar"), "index.json")

	t.Chdir(work)
	testkit.Run(t, "", "rm", "-rf", "clone")
	testkit.Equal(t, "version", "probesmith 1.2.3\n", testkit.Run(t, "", "./probesmith", "--version"))
	for _, binary := range []string{"./probesmith", "installed/probesmith", "krew/bin/kubectl-probesmith"} {
		testkit.Contains(t, testkit.Run(t, "", binary, "patch", "-p", case1Policy, case1Manifest), "grpc:")
	}
}
