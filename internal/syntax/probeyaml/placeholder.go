package probeyaml

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/probe/engine"
)

// placeholder matches ${NAME} and ${NAME:=30} of envsubst and Flux, ${{NAME}} of OpenShift, and a template's {{ action }}.
var placeholder = lazy.Regexp(`\$\{\w[^}]*\}|\{\{.*\}\}`)

// HasPlaceholder reports whether something will be put into a text before it is applied.
func HasPlaceholder(text string) bool {
	return strings.Contains(text, "{") && placeholder().MatchString(text)
}

// IsEncrypted reports whether SOPS has put a text in the place of a value.
func IsEncrypted(text string) bool { return strings.HasPrefix(text, "ENC[AES256_GCM,") }

// IsFilledInLater is a [Reader.IsExpression] for files that people keep. A command, a path
// or a header may well mean "${NAME}" to the letter, so a placeholder does not count there.
func IsFilledInLater(f engine.Field, text string) bool {
	switch f {
	case engine.FieldCommand, engine.FieldPath, engine.FieldHeaders, engine.FieldHost, engine.FieldService:
		return IsEncrypted(text)
	}
	isBareVariable := strings.HasPrefix(text, "$") && bareVariable().MatchString(text)
	return isBareVariable || IsEncrypted(text) || HasPlaceholder(text)
}

// bareVariable matches $NAME, which envsubst fills in too.
var bareVariable = lazy.Regexp(`^\$[A-Z_][A-Z0-9_]*$`)

// Overwritten returns an expression in before that after no longer has. after is nil for a probe that is removed.
func Overwritten(before, after *engine.Written) (lost engine.Gap, found bool) {
	if before == nil {
		return lost, false
	}
	for _, gap := range before.Gaps {
		if !isExpression(gap) {
			continue
		}
		// A new handler may inherit the expression, at another path.
		isKept := func(g engine.Gap) bool { return isExpression(g) && g.Field == gap.Field }
		if after == nil || !slices.ContainsFunc(after.Gaps, isKept) {
			return gap, true
		}
	}
	return lost, false
}

// isExpression tells a value that is filled in later from a fault, which has a code.
func isExpression(gap engine.Gap) bool { return gap.Code == "" && !gap.IsForeign }
