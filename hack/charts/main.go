// Command charts measures probesmith on a folder of Helm charts, and prints Markdown tables for the docs.
//
// The suite "rates" edits every probe through a values file, and has the real helm judge each edit. The suite "speed" times
// probesmith beside helm and kube-linter. All three programs come from PATH, and kube-linter may be absent.
// The exit code is 1 if an edit was wrong or a command failed, and 2 if nothing could be measured.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
)

type suite string

const (
	ratesSuite suite = "rates"
	speedSuite suite = "speed"
)

type options struct {
	folder string
	suites []suite
	edits  []editKind
	names  *regexp.Regexp
	list   bool
	runs   int
}

func main() {
	os.Exit(run(os.Args[1:], execute, os.Stdout, os.Stderr))
}

func run(args []string, programs runner, stdout, stderr io.Writer) (exitCode int) {
	opts, err := parseOptions(args, stderr)
	if err != nil {
		fmt.Fprintln(stderr, "charts:", err)
		return 2
	}
	isSound, err := measure(opts, bench{run: programs, progress: stderr}, stdout)
	switch {
	case err != nil:
		fmt.Fprintln(stderr, "charts:", err)
		return 2
	case !isSound:
		return 1
	}
	return 0
}

func parseOptions(args []string, stderr io.Writer) (options, error) {
	opts := options{suites: []suite{ratesSuite, speedSuite}, edits: editKinds, names: regexp.MustCompile("")}
	flags := flag.NewFlagSet("charts [flags] FOLDER", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Func("suites", "what to measure: a `list` of rates and speed (default both)", narrow(&opts.suites))
	flags.Func("edits", "what to try: a `list` of timeout, handler and startup (default all)", narrow(&opts.edits))
	flags.TextVar(opts.names, "charts", opts.names, "take only the charts whose path in the folder matches this `regexp`")
	flags.BoolVar(&opts.list, "list", false, "list each edit that was not set, with its message")
	flags.IntVar(&opts.runs, "runs", 3, "how often each command is timed")
	if err := flags.Parse(args); err != nil {
		return options{}, err
	}
	if flags.NArg() != 1 {
		return options{}, errors.New("give one folder of charts, after the flags")
	}
	if opts.runs < 1 {
		return options{}, errors.New("-runs must be at least 1")
	}
	opts.folder = flags.Arg(0)
	return opts, nil
}

// narrow returns the parser of a flag that picks some of the choices, with commas between them.
func narrow[T ~string](choices *[]T) func(string) error {
	all := *choices
	return func(text string) error {
		var picked []T
		for word := range strings.SplitSeq(text, ",") {
			if !slices.Contains(all, T(word)) {
				return fmt.Errorf("%q is not one of %v", word, all)
			}
			picked = append(picked, T(word))
		}
		*choices = slices.DeleteFunc(slices.Clone(all), func(choice T) bool { return !slices.Contains(picked, choice) })
		return nil
	}
}

// measure runs the suites. A run is sound if no edit was wrong and no command failed.
func measure(opts options, b bench, out io.Writer) (isSound bool, err error) {
	for _, program := range []string{"probesmith", "helm"} {
		if !b.has(program) {
			return false, fmt.Errorf("%s is not on PATH", program)
		}
	}
	b.scratch, err = os.MkdirTemp("", "probesmith-charts")
	if err != nil {
		return false, err
	}
	defer os.RemoveAll(b.scratch)

	found, err := b.survey(opts.folder, opts.names)
	if err != nil {
		return false, err
	}
	printSurvey(out, found, opts.list)
	if len(found.charts) == 0 {
		return false, fmt.Errorf("no chart in %s matches and renders", opts.folder)
	}

	isSound = true
	if slices.Contains(opts.suites, ratesSuite) {
		measured := b.rates(found.charts, opts.edits)
		printRates(out, measured, opts.edits, opts.list)
		isSound = measured.isSound()
	}
	if slices.Contains(opts.suites, speedSuite) {
		measured := b.speed(found, opts.runs)
		printSpeed(out, measured)
		isSound = isSound && len(measured.failures) == 0
	}
	return isSound, nil
}
