// Package suggest finds the word that the user most likely meant.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate nearest to word, if it is within maxEdits of it.
// Letter case, hyphens and underscores do not count.
func Nearest(word string, candidates []string, maxEdits int) (string, bool) {
	word = fold(word)
	best := ""
	fewest := maxEdits + 1
	for _, candidate := range candidates {
		folded := fold(candidate)
		lengthsDiffer := max(len(folded)-len(word), len(word)-len(folded))
		if lengthsDiffer >= fewest {
			continue
		}
		if edits := levenshtein.ComputeDistance(word, folded); edits < fewest {
			best = candidate
			fewest = edits
		}
	}
	return best, best != ""
}

// Hint says what to write in place of word. It names a near candidate, or a
// candidate that starts as word does, or else lists all the candidates.
func Hint(word string, candidates []string) string {
	near, found := Nearest(word, candidates, 1+len(word)/4)
	if !found {
		near, found = withSameStart(word, candidates)
	}
	if found {
		return "did you mean " + near + "?"
	}
	return "known here: " + strings.Join(candidates, ", ")
}

// withSameStart returns the first candidate that starts with word, or that word starts with.
func withSameStart(word string, candidates []string) (string, bool) {
	const shortestStart = 3
	if len(word) < shortestStart {
		return "", false
	}
	word = fold(word)
	for _, candidate := range candidates {
		folded := fold(candidate)
		if strings.HasPrefix(folded, word) || strings.HasPrefix(word, folded) {
			return candidate, true
		}
	}
	return "", false
}

var separators = strings.NewReplacer("_", "", "-", "")

func fold(word string) string { return separators.Replace(strings.ToLower(word)) }

// Near returns "did you mean …?" if one of the names is within two edits, and otherwise "".
func Near(name string, names []string) string {
	if near, found := Nearest(name, names, 2); found {
		return "did you mean " + near + "?"
	}
	return ""
}
