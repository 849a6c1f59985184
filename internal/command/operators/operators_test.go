package operators_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/command/operators"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestGeneratedTableOfOperators(t *testing.T) {
	const header = "| Operator | Kinds | Takes | Verified | Take care |\n|---|---|---|---|---|\n"
	catalog, _ := profile.NewCatalog(true, nil)
	table := header
	for _, o := range operators.List(catalog) {
		table += fmt.Sprintf("| [%s](https://github.com/%s) | %s | %s | %s | %s |\n",
			o.Name, o.Repository, strings.Join(o.KindNames(), ", "), o.Takes, o.Verification(), o.Care)
	}
	page := testkit.Root("docs", "operators.md")
	before, rest, _ := strings.Cut(testkit.Read(t, page), header)
	_, after, _ := strings.Cut("\n"+rest, "\n\n")
	testkit.Generated(t, page, before+table+"\n"+after)
}

func TestAKindIsListedUnderTheProfileThatIsUsedForIt(t *testing.T) {
	const mine = `{apiVersion: probesmith.dev/v1alpha1, kind: OperatorProfile, name: mine, group: postgresql.cnpg.io,
  releases: [{resources: [{kind: Pooler, plural: poolers}]}]}`
	catalog, _ := profile.NewCatalog(true, []*source.File{{Name: "mine.yaml", Text: []byte("---\n" + mine)}})
	got := map[string]string{}
	for _, o := range operators.List(catalog) {
		got[o.Name] = fmt.Sprint(o.KindNames(), " ", o.Takes, ", ", o.Verification())
	}
	testkit.Equal(t, "the user's", "[Pooler] nothing, not said", got["mine"])
	testkit.Contains(t, got["cloudnative-pg"], "[Cluster] timings, run at")
}
