package source

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// ignoreRule is one pattern in the syntax of .gitignore.
type ignoreRule struct {
	// base is the absolute folder that the pattern starts from, ending in a separator.
	base        string
	glob        string
	negated     bool
	foldersOnly bool
	// byName says that the pattern has no slash, and so matches a name at any depth.
	byName bool
}

// ignoreRules are in the order in which they were written. The last one that matches decides.
type ignoreRules []ignoreRule

// Braces are a choice to the glob library, and plain text to git.
var escapeBraces = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)

// with returns the rules and then those of some more lines, which start from an absolute folder.
func (rules ignoreRules) with(folder string, lines []string) ignoreRules {
	rules = slices.Clip(rules)
	for _, line := range lines {
		line = strings.TrimSuffix(line, "\r")
		if !strings.HasSuffix(line, `\ `) {
			line = strings.TrimRight(line, " ")
		}
		if line == "" || line[0] == '#' {
			continue
		}
		rule := ignoreRule{base: withSeparator(folder)}
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.foldersOnly = strings.CutSuffix(line, "/")
		rule.byName = !strings.Contains(line, "/")
		if strings.HasSuffix(line, "/**") {
			line += "/*" // git matches what is inside the folder, and not the folder
		}
		rule.glob = escapeBraces.Replace(strings.TrimPrefix(line, "/"))
		rules = append(rules, rule)
	}
	return rules
}

// withGitignore adds the rules of an absolute folder's own .gitignore, if it has one.
func (rules ignoreRules) withGitignore(folder string) ignoreRules {
	path := filepath.Join(folder, ".gitignore")
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return rules
	}
	text, _ := os.ReadFile(path) // git also passes over a .gitignore that it cannot read
	return rules.with(folder, strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n"))
}

// ignore tests one absolute path, and not the folders above it.
func (rules ignoreRules) ignore(path string, isFolder bool) bool {
	for _, rule := range slices.Backward(rules) {
		relative, below := strings.CutPrefix(path, rule.base)
		if !below || (rule.foldersOnly && !isFolder) {
			continue
		}
		if rule.byName {
			relative = filepath.Base(relative)
		}
		if matched, _ := doublestar.Match(rule.glob, filepath.ToSlash(relative)); matched {
			return !rule.negated
		}
	}
	return false
}

// ignoreWithParents reports whether the rules ignore the absolute path of a file, or a folder above it.
func (rules ignoreRules) ignoreWithParents(path string) bool {
	isFolder := false
	for parent := filepath.Dir(path); parent != path; parent = filepath.Dir(path) {
		if rules.ignore(path, isFolder) {
			return true
		}
		path = parent
		isFolder = true
	}
	return false
}

// gitignoresAbove returns the rules that an absolute folder gets from those above it in its repository.
func gitignoresAbove(folder string) (rules ignoreRules) {
	if RepositoryRoot(folder) == "" {
		return nil
	}
	for _, above := range slices.Backward(FoldersAbove(folder)[1:]) {
		rules = rules.withGitignore(above)
	}
	return rules
}

// Exclusions is patterns in the syntax of .gitignore, each with the folder that it starts from. The zero value has none.
type Exclusions struct{ rules ignoreRules }

// With adds patterns that start from a real folder.
func (e Exclusions) With(folder string, patterns ...string) Exclusions {
	return Exclusions{e.rules.with(folder, patterns)}
}

var escapeGlob = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// WithPath adds one real path.
func (e Exclusions) WithPath(path string) Exclusions {
	return e.With(filepath.Dir(path), "/"+escapeGlob.Replace(filepath.Base(path)))
}

// Has reports whether the patterns match a file's real path, or a folder above it.
func (e Exclusions) Has(path string) bool { return e.rules.ignoreWithParents(path) }

// ValidPattern reports whether a line of .gitignore's syntax is well formed.
func ValidPattern(line string) bool {
	rules := ignoreRules{}.with("", []string{line})
	return len(rules) == 1 && doublestar.ValidatePattern(rules[0].glob)
}
