package cli_test

import (
	"context"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"github.com/probesmith/probesmith/internal/cli"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"probesmith": func() {
		os.Exit(cli.Main(context.Background(), os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
	}})
}

// TestScripts runs testdata/script. With UPDATE=1 it rewrites the files that "cmp" compares with.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: os.Getenv("UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", testkit.Root("examples"))
			env.Setenv("KUBECONFIG", env.WorkDir+"/no-kubeconfig")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":     exits,
			"resave":    resave,
			"faults":    faults,
			"unchanged": unchanged,
			"bytes":     rawBytes,
		},
	})
}

// exits CODE ARG... runs probesmith and wants that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := "0"
	if err := ts.Exec("probesmith", args[1:]...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if got != args[0] {
		ts.Fatalf("exit code %s, want %s", got, args[0])
	}
}

// resave FORM FROM TO saves a file as another editor would.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[1])
	var err error
	switch args[0] {
	case "crlf":
		text = strings.ReplaceAll(text, "\n", "\r\n")
	case "bom":
		text = "\ufeff" + text
	case "utf16le", "utf16be":
		text, err = unicode.UTF16(args[0] == "utf16le", unicode.UseBOM).NewEncoder().String(text)
	case "unended":
		text = strings.TrimRight(text, "\n")
	default:
		ts.Fatalf("unknown form %s", args[0])
	}
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(text), 0o644))
}

// faults FOLDER copies the files of a folder in testdata/faults into the working folder.
func faults(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv("FAULTS", testkit.Root("internal", "cli", "testdata", "faults", args[0]))
	ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS(ts.Getenv("FAULTS"))))
}

// unchanged PATH... wants each file, and each in a folder, to be as faults copied it.
func unchanged(ts *testscript.TestScript, _ bool, args []string) {
	originals := os.DirFS(ts.Getenv("FAULTS"))
	for _, root := range args {
		ts.Check(fs.WalkDir(originals, root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			original, err := fs.ReadFile(originals, path)
			if ts.ReadFile(path) != string(original) {
				ts.Fatalf("%s has changed:\n%s", path, ts.ReadFile(path))
			}
			return err
		}))
	}
}

// bytes FILE TEXT writes a file whose text has Go's escapes, for what a script cannot hold.
func rawBytes(ts *testscript.TestScript, _ bool, args []string) {
	text, err := strconv.Unquote(`"` + args[1] + `"`)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o644))
}
