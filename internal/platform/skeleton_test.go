package platform_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func TestNamesAreValidAndGivenOutOnce(t *testing.T) {
	for name, tt := range map[string]struct{ wanted, want []string }{
		"a valid name stays":         {[]string{"web"}, []string{"web"}},
		"other characters go":        {[]string{"My_Web.App"}, []string{"my-web-app"}},
		"a letter comes first":       {[]string{"3scale", ""}, []string{"app3scale", "app"}},
		"a repeat gets a number":     {[]string{"web", "web", "Web"}, []string{"web", "web-2", "web-3"}},
		"a number may be taken":      {[]string{"web-2", "web", "web"}, []string{"web-2", "web", "web-3"}},
		"the number fits in":         {[]string{"recommendation", "recommendations"}, []string{"recommenda", "recommen-2"}},
		"a cut leaves no end hyphen": {[]string{"inventory-api"}, []string{"inventory"}},
	} {
		names := platform.NewNames(10)
		var got []string
		for _, wanted := range tt.wanted {
			got = append(got, names.Take(wanted))
		}
		testkit.Equal(t, name, tt.want, got)
	}
}

func TestAContainerWithNoImageGetsOneToReplace(t *testing.T) {
	container := platform.Container{Container: engine.Container{Name: "Web"}}
	names := platform.NewNames(10)
	testkit.Equal(t, "with none", "name: web\nimage: replace-me\n", document.YAML(container.Start(names).Node))

	container.Image = "nginx"
	testkit.Equal(t, "with one", "name: web-2\nimage: nginx\n", document.YAML(container.Start(names).Node))
}

func TestADraftTakesItsArguments(t *testing.T) {
	draft := platform.Draft("metadata: {name: %q}", "web")
	testkit.Equal(t, "the name", "web", document.TextAt(draft.Root(), "metadata", "name"))
}
