package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

func TestAProfileIsOnlyOfInputThatCanBeRead(t *testing.T) {
	path := t.TempDir() + "/default.pgo"
	testkit.Equal(t, "the error", nil, writeProfile(path, []string{testkit.Root("examples", "1-replace-handler", "deployment.yaml")}))
	testkit.Equal(t, "it is a gzip file, as pprof writes", true, strings.HasPrefix(testkit.Read(t, path), "\x1f\x8b"))
	testkit.Contains(t, fmt.Sprint(writeProfile(path, []string{"absent.yaml"})), "lint cannot read absent.yaml")
}
