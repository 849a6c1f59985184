// Package testkit holds what the tests of several packages share.
package testkit

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"pgregory.net/rapid"
)

// Root returns the path of a file in the repository.
func Root(parts ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", ".."}, parts...)...)
}

// Corpus returns a path among other projects' files, which are kept outside the
// repository: in $PROBESMITH_SHARED, or else in ../shared. If it is absent,
// the test ends as [Missing] says.
func Corpus(t testing.TB, parts ...string) string {
	t.Helper()
	shared := os.Getenv("PROBESMITH_SHARED")
	if shared == "" {
		shared = Root("..", "shared")
	}
	path := filepath.Join(append([]string{shared}, parts...)...)
	if _, err := os.Stat(path); err != nil {
		Missing(t, err)
	}
	return path
}

// Missing skips a test that lacks something it needs. With PROBESMITH_NO_SKIP set, as in .ci/run, it fails the test.
func Missing(t testing.TB, err error) {
	t.Helper()
	if os.Getenv("PROBESMITH_NO_SKIP") != "" {
		t.Fatal(err)
	}
	t.Skip(err)
}

// Read returns the text of a file.
func Read(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// Write makes a file, and the folders above it, and returns its path.
func Write(t testing.TB, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// Check runs a property on the same cases every time. The flags -rapid.seed and -rapid.checks choose others.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000", "rapid.nofailfile": "true"} {
		if !given[name] {
			if err := flag.Set(name, value); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, property)
}
