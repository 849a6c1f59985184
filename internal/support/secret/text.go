package secret

import (
	"regexp"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/support/lazy"
)

// textRule finds one kind of secret in any text. Each group of its expression that matches is a secret.
type textRule struct {
	// needs holds characters of which every match has one, and needsWord says that every
	// match has one of the secretWords. Most texts are thus spared the expression.
	needs      string
	needsWord  bool
	expression func() *regexp.Regexp
}

// quotedValue is a value in quotes, which may be escaped themselves.
const quotedValue = `\\?"((?:[^"\\]|\\[^"])*)|'([^']*)`

var textRules = []textRule{
	// All of a URL's user information, up to the last "@": a password may have one too.
	{needs: "@", expression: lazy.Regexp(`://([^\s"']*)@`)},
	// The same with no scheme, as in "user:password@tcp(db)" and Oracle's "user/password@db".
	{needs: "@", expression: lazy.Regexp(`(?:^|[\s"'=])([\w.-]*:[^\s"'/][^\s"']*|[\w.-]+/[^\s"'/]+)@`)},
	// Each value of a query, and a query that is only a value.
	{needs: "?&;", expression: lazy.Regexp(`[?&;][\w.%\[\]-]+=([^\s"'&]+)|[\w/]\?([^\s"'&=]+)(?:[\s"'&]|$)`)},
	// A secret that is assigned.
	{
		needs:      "=",
		needsWord:  true,
		expression: lazy.Regexp(`(?i)` + secretName + `\s?=\s?(?:` + quotedValue + `|(\$\([^)]*\)[^\s"'&;]*)|([^\s"'&=][^\s"'&]*))`),
	},
	// A header or a JSON key. After the colon a digit or a slash is more likely the rest of an address.
	{
		needs:      ":",
		needsWord:  true,
		expression: lazy.Regexp(`(?i)` + secretName + `\\?["']?:(?:\s*(?:` + quotedValue + `)|\s+([^"'\n]+)|([^\s\d/"'][^"'\n]*))`),
	},
	// A call that logs in, as in a database's shell.
	{needs: "(", needsWord: true, expression: lazy.Regexp(`(?i)\b(?:auth|authenticate|login)\(([^)]+)`)},
	// A call that connects, with its credentials in a row.
	{needs: "(", expression: lazy.Regexp(`\bconnect\(\s*\\?["'][^,()]*,\s*\\?["'][^,()]*,([^)]+)`)},
	// The command that logs in, as it is sent to Redis and the like.
	{needs: " ", needsWord: true, expression: lazy.Regexp(`(?i)(?:^|["'\n]|\\n|echo )auth +([^"'\\|\n]*[^\s"'\\|])`)},
	{needs: " ", needsWord: true, expression: lazy.Regexp(`\b(?:Bearer|Basic) ([\w.~+/=-]+)`)},
}

// secretWords are pieces of all the names that the rules look for.
var secretWords = strings.Fields("pass pw secret token credential cookie key auth sig bearer basic jwt login")

func hasSecretWord(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(text, word) })
}

// findInText returns the secrets that show by their own form. offset is added to each.
func findInText(text string, offset int) (secrets []span) {
	if !strings.ContainsAny(text, "@?&;=:( ") {
		return nil
	}
	for _, rule := range textRules {
		if !strings.ContainsAny(text, rule.needs) || (rule.needsWord && !hasSecretWord(text)) {
			continue
		}
		for _, match := range rule.expression().FindAllStringSubmatchIndex(text, -1) {
			for i := 2; i < len(match); i += 2 {
				if match[i] >= 0 && !isReference(text[match[i]:match[i+1]]) {
					secrets = append(secrets, span{offset + match[i], offset + match[i+1]})
				}
			}
		}
	}
	return secrets
}

var reference = lazy.Regexp(`^(?:(?:Bearer|Basic) )?["']?(?:` +
	`\$[A-Z_][A-Z0-9_]*` + // $NAME
	`|\$\{\w+\}` + // ${NAME}
	`|\$\([A-Z_][A-Z0-9_]*\)` + // $(NAME)
	`|\$\((?:cat |< ?)["']?[/$][\w/.{}$-]+["']?\)` + // $(cat /file) and $(< /file)
	`)["']?$`)

// isReference reports whether a value only says where the secret is, as "$PASSWORD" and "$(cat /run/token)" do.
func isReference(value string) bool {
	return strings.Contains(value, "$") && reference().MatchString(value)
}

// InText masks the secrets in a URL, a path or a sentence.
func InText(text string) string {
	secrets := findInText(text, 0)
	if secrets == nil {
		return text
	}
	return masked(text, span{0, len(text)}, sorted(secrets))
}
