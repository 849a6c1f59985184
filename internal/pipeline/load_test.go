package pipeline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
)

func load(scope pipeline.Scope, paths ...string) *pipeline.Input {
	return pipeline.Load(formats, paths, strings.NewReader(""), scope)
}

func link(t *testing.T, target, name string) {
	t.Helper()
	err := os.Symlink(target, name)
	if err != nil {
		testkit.Missing(t, err)
	}
}

func TestAWalkLeavesOutWhatIsIgnoredOrExcludedUnlessItIsNamed(t *testing.T) {
	pipelinetest.Files{
		".gitignore":        "build/\n",
		"web.yaml":          deployment("web"),
		"build/out.yaml":    deployment("built"),
		"vendor/their.yaml": deployment("their"),
	}.Enter(t)
	scope := pipeline.Scope{Exclude: []string{"vendor/"}}

	walked, _ := visit(load(scope, "."))
	testkit.Equal(t, "walked", []string{"web"}, walked)
	named, _ := visit(load(scope, "build/out.yaml", "vendor/their.yaml"))
	testkit.Equal(t, "named", []string{"built", "their"}, named)
}

func TestWhatAWalkDoesNotEnterIsUnread(t *testing.T) {
	pipelinetest.Files{
		"apps/web.yaml":  deployment("web"),
		".old/a.yaml":    deployment("a"),
		".old/b.yaml":    deployment("b"),
		".github/x.yaml": "on: push\n",
	}.Enter(t)
	link(t, t.TempDir(), "linked")
	link(t, "apps", "same-apps") // the walk reads this folder anyway

	pods, coverage := pipelinetest.Read(t, load(pipeline.Scope{}, "."))
	testkit.Equal(t, "workloads", []string{"Deployment/shop/web"}, pipelinetest.Workloads(pods))
	want := []string{".old hidden-folder: a hidden folder", "linked linked-folder: a link to a folder"}
	testkit.Equal(t, "unread", want, pipelinetest.Unread(coverage.Unread))
}

func TestWhatCannotBeOpenedIsUnread(t *testing.T) {
	if os.Geteuid() <= 0 {
		t.Skip("root can open anything, and Windows has no such permissions")
	}
	pipelinetest.Files{"closed.yaml": deployment("a"), "closed/b.yaml": deployment("b")}.Enter(t)
	for _, path := range []string{"closed.yaml", "closed"} {
		err := os.Chmod(path, 0)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = os.Chmod(path, 0o700) })
	}
	_, coverage := pipelinetest.Read(t, load(pipeline.Scope{}, "."))
	want := []string{"closed no-access: a folder", "closed.yaml no-access: a file"}
	testkit.Equal(t, "unread", want, pipelinetest.Unread(coverage.Unread))
	testkit.Equal(t, "errors when they are named", 2, len(load(pipeline.Scope{}, "closed.yaml", "closed").Errors))
}

func TestWhatIsNoTextIsAnErrorOnlyIfItMatters(t *testing.T) {
	const notUTF8 = "# caf\xe9\n"
	pipelinetest.Files{
		"other/menu.yaml": notUTF8,
		"apps/web.yaml":   notUTF8 + deployment("web"),
		"docs/README.md":  "Nothing to read",
	}.Enter(t)
	for path, want := range map[string]string{
		"other":           "[]",
		"other/menu.yaml": "[other/menu.yaml:1",
		"apps":            "[apps/web.yaml:1",
		"absent.yaml":     "[absent.yaml: ",
		"docs":            "[docs: the folder has nothing to read]",
	} {
		testkit.Contains(t, fmt.Sprint(load(pipeline.Scope{}, path).Errors), want)
	}
	testkit.Equal(t, "errors as walked", 0, len(load(pipeline.Scope{AsWalked: true}, "other/menu.yaml", "docs").Errors))
}

func TestBlankStandardInputIsNoted(t *testing.T) {
	for text, want := range map[string]bool{"": true, " \n": true, "# a comment": false} {
		in := pipeline.Load(formats, []string{"-"}, strings.NewReader(text), pipeline.Scope{})
		testkit.Equal(t, fmt.Sprintf("%q is empty", text), want, in.EmptyStdin)
	}
}

func TestALinkOutOfTheRepositoryIsEditedOnlyIfItIsNamed(t *testing.T) {
	outside := testkit.Write(t, filepath.Join(t.TempDir(), "web.yaml"), deployment("web"))
	pipelinetest.Files{}.Enter(t)
	link(t, outside, "web.yaml")

	testkit.Contains(t, pipelinetest.OnlyPod(t, load(pipeline.Scope{}, ".")).ReadOnly.Reason, "leads out of the repository")
	testkit.Equal(t, "the obstacle when it is named", nil, pipelinetest.OnlyPod(t, load(pipeline.Scope{}, "web.yaml")).ReadOnly)
}

func TestAWalkWantsWhatAnyFormatDoes(t *testing.T) {
	for name, want := range map[string]bool{"a.yaml": true, "main.tf": true, "README.md": false} {
		testkit.Equal(t, name, want, pipeline.Wants(formats, name))
	}
}
