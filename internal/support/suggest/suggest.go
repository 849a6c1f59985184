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
	best, fewest := "", maxEdits+1
	for _, candidate := range candidates {
		folded := fold(candidate)
		if max(len(folded)-len(word), len(word)-len(folded)) >= fewest {
			continue
		}
		if edits := levenshtein.ComputeDistance(word, folded); edits < fewest {
			best, fewest = candidate, edits
		}
	}
	return best, best != ""
}

// Hint says what to write in place of word: a near candidate, one that word is
// the start of, or else all of them.
func Hint(word string, candidates []string) string {
	near, found := Nearest(word, candidates, 1+len(word)/4)
	for _, candidate := range candidates {
		if !found && len(word) >= 3 && (strings.HasPrefix(fold(candidate), fold(word)) || strings.HasPrefix(fold(word), fold(candidate))) {
			near, found = candidate, true
		}
	}
	if found {
		return "did you mean " + near + "?"
	}
	return "known here: " + strings.Join(candidates, ", ")
}

var separators = strings.NewReplacer("_", "", "-", "")

func fold(word string) string { return separators.Replace(strings.ToLower(word)) }

// Near says which name was meant, if one is within two edits, and is otherwise empty.
func Near(name string, names []string) string {
	if near, found := Nearest(name, names, 2); found {
		return "did you mean " + near + "?"
	}
	return ""
}
