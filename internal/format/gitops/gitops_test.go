package gitops_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/clitest"
)

type files = pipelinetest.Files

// withShop adds the chart shop, whose liveness timeout is 2 s by default.
func withShop(others files) files {
	all := files(testkit.Shop())
	maps.Copy(all, others)
	return all
}

// withRemote makes the repository a clone of one named fleet.
func withRemote(others files) files {
	others[".git/config"] = "[remote \"origin\"]\n\turl = git@example.com:team/fleet.git\n"
	return others
}

// timeoutOfWeb returns the liveness timeout of the release web and its source, as in "2 shop/values.yaml:3".
// It returns "unknown" for a hidden value, and "none" if the release is not rendered.
func timeoutOfWeb(t *testing.T, args ...string) string {
	t.Helper()
	for _, p := range clitest.Explain(t, append([]string{"."}, args...)...).Probes {
		if p.Workload.Kind != "Pod" || p.Workload.Name != "web" {
			continue
		}
		source := p.Sources["timeoutSeconds"]
		if source.Layer == "unknown" {
			return "unknown"
		}
		return fmt.Sprintf("%v %s:%d", p.Effective["timeoutSeconds"], source.File, source.Line)
	}
	return "none"
}

// releaseCase is a repository with the chart shop and a release in web.yaml.
type releaseCase struct {
	release string
	others  files
	// timeout is as [timeoutOfWeb] returns it. unread is a part of what lint says was not read, or is empty if all is read.
	timeout, unread string
}

func checkReleases(t *testing.T, cases map[string]releaseCase) {
	t.Helper()
	for name, tt := range cases {
		t.Run(name, func(t *testing.T) {
			repository := withShop(tt.others)
			repository["web.yaml"] = tt.release
			repository.Enter(t)
			testkit.Equal(t, "the timeout", tt.timeout, timeoutOfWeb(t))
			report := clitest.Run(t, "lint", ".").Stderr
			testkit.Contains(t, report, tt.unread)
			testkit.Equal(t, "something is unread:\n"+report, tt.unread != "", strings.Contains(report, "not read"))
		})
	}
}

func timeout(seconds int) string { return fmt.Sprintf("check: {timeoutSeconds: %d}\n", seconds) }

func TestAWalkDoesNotSkipAReleaseThatDoesNotParse(t *testing.T) {
	const broken = "status: {\n"
	for name, text := range map[string]string{
		"a HelmRelease":               fromGit + broken,
		"an Application":              withHelm("releaseName: web") + broken,
		"a document beside a release": fromGit + "---\nkind: Other\n" + broken,
	} {
		t.Run(name, func(t *testing.T) {
			withShop(files{"web.yaml": text}).Enter(t)
			for _, command := range [][]string{{"lint", "."}, {"patch", "-w", "--set=liveness.timeoutSeconds=7", "."}} {
				outcome := clitest.Run(t, command...)
				testkit.Equal(t, "the exit code of "+command[0], 2, outcome.Code)
				testkit.Contains(t, outcome.Stderr, "web.yaml:")
			}
			testkit.Equal(t, "the file", text, testkit.Read(t, "web.yaml"))
		})
	}
}

func TestAWalkSkipsTheTemplateOfARelease(t *testing.T) {
	withShop(files{"web.yaml": "{{ if .on }}\n" + fromGit + "{{ end }}\n"}).Enter(t)
	testkit.Equal(t, "the exit code", 0, clitest.Run(t, "lint", ".").Code)
}
