package source_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func isYAML(name string) bool { return strings.HasSuffix(name, ".yaml") }

func pathsOf(entries []source.Entry) (paths []string) {
	for _, entry := range entries {
		paths = append(paths, filepath.ToSlash(entry.Path))
	}
	return paths
}

func TestAFileIsFoundOnceAndItsPlaceIsKnown(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{
		"outside/x.yaml",
		"repo/a.yaml",
		"repo/b.txt",
		"repo/.git/c.yaml",
		"repo/.hidden/deep/d.yaml",
		"repo/sub/e.yaml",
	} {
		testkit.Write(t, name, "x")
	}
	for link, target := range map[string]string{
		"again.yaml": "a.yaml",
		"loop":       ".",
		"gone.yaml":  "nowhere",
		"out":        "../outside",
		"x.yaml":     "../outside/x.yaml",
	} {
		must(t, os.Symlink(target, "repo/"+link))
	}
	entries := source.Search{Wants: isYAML}.Find([]string{"repo", "repo/sub/e.yaml", "repo/b.txt"})
	for i := range entries {
		entries[i].Real = ""
	}
	testkit.Equal(t, "entries", []source.Entry{
		{Path: "repo/.hidden/deep/d.yaml", Hidden: "repo/.hidden"},
		{Path: "repo/a.yaml", OtherPaths: []string{"repo/again.yaml"}},
		{Path: "repo/out", Kind: source.LinkedFolder, Escapes: true},
		{Path: "repo/sub/e.yaml", Named: true},
		{Path: "repo/x.yaml", Escapes: true},
		{Path: "repo/b.txt", Named: true},
	}, entries)
}

func TestAWalkLeavesOutWhatGitDoes(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		testkit.Missing(t, err)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Chdir(t.TempDir())
	testkit.Run(t, "", "git", "init", "--quiet")
	for _, folder := range []string{".", "a", "a/a", "a/b", "b", "b/a", "b/a/b"} {
		for _, name := range []string{"x.yaml", "y.yaml", "{x,y}.yaml", "#z.yaml"} {
			testkit.Write(t, filepath.Join(folder, name), "")
		}
	}
	step := rapid.SampledFrom([]string{
		"a",
		"b",
		"*",
		"**",
		"?",
		"[!a]",
		"x.yaml",
		"*.yaml",
		"[x-y].*",
		"{x,y}.yaml",
		`\#z.yaml`,
		"#z.yaml",
	})
	gitignore := rapid.Custom(func(t *rapid.T) (text string) {
		for range rapid.IntRange(0, 4).Draw(t, "lines") {
			text += testkit.OneOf(t, "start", "", "", "!", "/", "!/") + strings.Join(rapid.SliceOfN(step, 1, 3).Draw(t, "steps"), "/") +
				testkit.OneOf(t, "end", "\n", "\n", "/\n", "  \n", "\r\n")
		}
		return text
	})
	for i := range 300 {
		top := gitignore.Example(2 * i)
		inner := gitignore.Example(2*i + 1)
		testkit.Write(t, ".gitignore", top)
		testkit.Write(t, "b/.gitignore", inner)
		want := strings.Fields(testkit.Run(t, "", "git", "ls-files", "--others", "--exclude-standard", "*.yaml"))
		got := pathsOf(source.Search{Wants: isYAML, Gitignore: true}.Find([]string{"."}))
		slices.Sort(got)
		testkit.Equal(t, "with\n"+top+"and in b\n"+inner, strings.Join(want, " "), strings.Join(got, " "))
	}
}

func TestExcludeStartsFromTheWorkingFolderAndFromEachNamedOne(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"apps/a.yaml", "apps/old/b.yaml", "apps/new/old/c.yaml"} {
		testkit.Write(t, name, "")
	}
	for pattern, want := range map[string]string{
		"old/":     "apps/a.yaml",
		"/old":     "apps/a.yaml apps/new/old/c.yaml",
		"apps/old": "apps/a.yaml apps/new/old/c.yaml",
		"apps":     "apps/a.yaml apps/new/old/c.yaml apps/old/b.yaml",
	} {
		found := source.Search{Wants: isYAML, Exclude: []string{pattern}}.Find([]string{"apps"})
		testkit.Equal(t, pattern, want, strings.Join(pathsOf(found), " "))
	}
}

func TestScanSeesAWordAcrossItsStretchesAndInUTF16(t *testing.T) {
	holds := func(text []byte) bool { return strings.Contains(string(text), "word") }
	for text, want := range map[string]bool{
		strings.Repeat(" ", 1<<20-2) + "word": true,
		"w\x00o\x00r\x00d\x00":                true,
		strings.Repeat("wo rd", 1<<19):        false,
	} {
		got, err := source.Scan(testkit.Write(t, t.TempDir()+"/f", text), holds)
		must(t, err)
		testkit.Equal(t, "found", want, got)
	}
}
