// Package words holds the small pieces of wording that messages and names share.
package words

import (
	"strconv"
	"strings"
)

// Count returns "1 probe" or "2 probes".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Slug returns the words of a text in lower case, joined by hyphens, which any kind of name may hold.
func Slug(text string) string {
	isSeparator := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), isSeparator), "-")
}

// Command joins words into a command line. It quotes each word that a shell would take for more than text.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.ContainsFunc(word, needsQuotes) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func needsQuotes(r rune) bool {
	isAlphanumeric := (r >= 'a' && r <= 'z') || (r >= 'A' && r <= 'Z') || (r >= '0' && r <= '9')
	return !isAlphanumeric && !strings.ContainsRune("_./=-", r)
}
