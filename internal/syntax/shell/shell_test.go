package shell_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/shell"
	"github.com/probesmith/probesmith/internal/testkit"
)

// files is a container with executable scripts, by their paths, and the variable HOST.
type files map[string]string

func (files) Variables() model.Variables {
	return model.Variables{{Name: "HOST", Value: "db", IsKnown: true}, {Name: "PASSWORD"}}
}

func (f files) File(path string) model.MountedFile {
	if text, found := f[path]; found {
		return model.MountedFile{State: model.FileInSight, Text: text, IsExecutable: true}
	}
	return model.MountedFile{}
}

func read(script string, mounted files) *shell.Run {
	return shell.Read([]string{"sh", "-c", script}, mounted)
}

// callsOfA returns the arguments of each call of the program "a", with "?" for what is unknown.
func callsOfA(run *shell.Run) string {
	var calls []string
	for _, call := range run.Calls {
		if call.Program == "a" {
			calls = append(calls, strings.Join(shell.Texts(call.Args), ","))
		}
	}
	return strings.ReplaceAll(strings.Join(calls, " "), shell.Unknown, "?")
}

func TestArgumentsAreExpandedAsFarAsTheyAreKnown(t *testing.T) {
	mounted := files{"/s/one.sh": `a "$@" ${3:-last}`, "/s/two.sh": `"$(dirname "$0")/one.sh" x`, "/s/env.sh": "PORT=1"}
	for script, want := range map[string]string{
		`a $HOST "$PASSWORD" '$HOST' ${NONE:-x}`: "db,?,$HOST,?",
		`a $(HOST):$(hostname)`:                  "db:?",
		`F="-h x"; a $F "$F"`:                    "-h,x,-h x",
		`if b; then HOST=c; fi; a $HOST`:         "?",
		`for HOST in b c; do a $HOST; done`:      "?",
		`f() { a $1; }; f x; f y`:                "x y",
		`unused() { a; }; b`:                     "",
		`exec timeout -k 1 5 env B=c /bin/a x`:   "x",
		`/s/one.sh x y`:                          "x,y,last",
		`bash /s/two.sh`:                         "x,last",
		`. /s/env.sh; a $PORT`:                   "1",
		`[[ $(a x) == ok ]]`:                     "x",
	} {
		testkit.Equal(t, script, want, callsOfA(read(script, mounted)))
	}
}

func TestOnlyACommandThatIsSureToPassCannotFail(t *testing.T) {
	for _, script := range []string{"a; true", "a || echo no", "a | tee log", "if a; then echo; fi", "export B=$(a)", "a; exit 0"} {
		testkit.Equal(t, script, false, read(script, nil).CanFail)
	}
	for _, script := range []string{
		"a", "set -e; a; true", "set -o pipefail; a | wc", "a && echo ok", "a; exit $?", "B=$(a)", "! true", "exec a; true",
		"echo >/dev/tcp/localhost/1", ". /lib.sh; true", "trap a EXIT; true", "a || { echo no; exit 1; }; echo ok", "[[ -f a ]]",
		"case $(a) in ok) true;; *) false;; esac", "echo 'cut short",
	} {
		testkit.Equal(t, script, true, read(script, nil).CanFail)
	}
}

func TestInsertAfterEditsOnlyWhatTheCommandHolds(t *testing.T) {
	inserted := func(command ...string) []string {
		return shell.Read(command, files{"/a.sh": "a x"}).Calls[0].Name.InsertAfter(command, "-f")
	}
	testkit.Equal(t, "a list", []string{"timeout", "1", "a", "-f", "x"}, inserted("timeout", "1", "a", "x"))
	testkit.Equal(t, "a script", []string{"sh", "-ec", "exec  a -f 'x'"}, inserted("sh", "-ec", "exec  a 'x'"))
	testkit.Equal(t, "a file", nil, inserted("/a.sh"))
}

func TestScriptsThatNeverEndAreCutShort(t *testing.T) {
	mounted := files{"/a.sh": strings.Repeat("/a.sh\n", 1000)}
	doubling := "B=x" + strings.Repeat("; B=$B$B", 100) + "; a $B"
	for _, script := range []string{"/a.sh x", "f() { f; f; f; f; }; f", doubling, strings.Repeat("(", 30000) + " a"} {
		if run := read(script, mounted); !run.CanFail || len(run.Calls) > 10000 {
			t.Errorf("%.20s: it can fail: %v, with %d calls", script, run.CanFail, len(run.Calls))
		}
	}
}

func TestAWordThatIsUsedOftenCostsLittleMemory(t *testing.T) {
	script := "B='" + strings.Repeat("x ", 10000) + "'; f() { " + strings.Repeat(`a $B "$@";`, 3000) + " }; f $B"
	words := 0
	for _, call := range read(script, nil).Calls {
		words += len(call.Args)
	}
	if words == 0 || words > 300_000 {
		t.Errorf("it keeps %d words", words)
	}
}

func FuzzAWordCanBeAddedAfterAnyCall(f *testing.F) {
	f.Add(`f() { a "$@" | b; }; for x in 1; do f ${x:-$(c)} <<E\nE\n; done; . /a.sh`, "g")
	f.Add("a `b \\`c\\` d` && timeout", "")
	f.Add(` \`, "")
	f.Add(". /a.sh; check", "# declared further on than the command is long\ncheck() { curl localhost; }")
	f.Fuzz(func(t *testing.T, script, mounted string) {
		command := []string{"sh", "-c", script}
		for _, call := range shell.Read(command, files{"/a.sh": mounted}).Calls {
			edited := call.Name.InsertAfter(command, "--added")
			if edited == nil {
				continue
			}
			hasWord := func(again *shell.Call) bool { return len(again.Args) > 0 && again.Args[0].Text == "--added" }
			if !slices.ContainsFunc(shell.Read(edited, files{"/a.sh": mounted}).Calls, hasWord) {
				t.Errorf("%q becomes %q, in which no call has the word", script, edited[2])
			}
		}
	})
}
