// Command cover prints the share of statements that a coverage profile shows as reached, for each package and for the module.
// It leaves out generated files, and nothing else. Run it in the module's root.
//
//	cover [-at-least PERCENT] PROFILE
package main

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"log"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

const modulePrefix = "github.com/probesmith/probesmith/"

func main() {
	atLeast := flag.Float64("at-least", 0, "fail if the module's figure is below this `PERCENT`")
	flag.Parse()
	if err := report(os.Stdout, flag.Arg(0), *atLeast); err != nil {
		log.Fatal(err)
	}
}

// block is a run of statements. Its file is relative to the module's root.
type block struct {
	file       string
	span       string
	statements int
}

// tally counts statements.
type tally struct{ reached, all int }

func (t tally) percent() float64 { return 100 * float64(t.reached) / float64(max(t.all, 1)) }

func (t tally) plus(other tally) tally {
	return tally{reached: t.reached + other.reached, all: t.all + other.all}
}

func (t tally) String() string {
	return fmt.Sprintf("%6.2f%% %6d of %-6d", t.percent(), t.reached, t.all)
}

func report(out io.Writer, profile string, atLeast float64) error {
	blocks, err := readProfile(profile)
	if err != nil {
		return err
	}
	packages, err := tallyPackages(blocks)
	if err != nil {
		return err
	}
	var module tally
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		fmt.Fprintln(out, packages[name], name)
		module = module.plus(packages[name])
	}
	fmt.Fprintln(out, module, "statements of the module")
	if module.percent() < atLeast {
		return fmt.Errorf("the tests reach %.2f%% of the statements, and must reach %g%%", module.percent(), atLeast)
	}
	return nil
}

// readProfile returns whether each block was reached. With -coverpkg, a profile lists a block once for each package's tests.
func readProfile(name string) (map[block]bool, error) {
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	reached := map[block]bool{}
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "mode:") {
			continue
		}
		file, rest, _ := strings.Cut(line, ":")
		b := block{file: strings.TrimPrefix(file, modulePrefix)}
		var runs int
		if _, err := fmt.Sscan(rest, &b.span, &b.statements, &runs); err != nil {
			return nil, fmt.Errorf("%s has the line %q: %w", name, line, err)
		}
		reached[b] = reached[b] || runs > 0
	}
	return reached, nil
}

// tallyPackages returns a tally for each folder.
func tallyPackages(blocks map[block]bool) (map[string]tally, error) {
	files := map[string]tally{}
	for b, reached := range blocks {
		count := tally{all: b.statements}
		if reached {
			count.reached = b.statements
		}
		files[b.file] = files[b.file].plus(count)
	}
	packages := map[string]tally{}
	for name, count := range files {
		header, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.PackageClauseOnly|parser.ParseComments)
		if err != nil {
			return nil, err
		}
		if !ast.IsGenerated(header) {
			folder := path.Dir(name)
			packages[folder] = packages[folder].plus(count)
		}
	}
	return packages, nil
}
