package assembled_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/format/assembled"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func pod(containers string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: [" + containers + "]}\n"
}

func withProbe(fields string) string {
	return pod("{name: app, livenessProbe: {tcpSocket: {port: 80}, " + fields + "}}")
}

func TestCompare(t *testing.T) {
	const (
		theProbe = "the liveness probe of container app in Pod/web"
		resource = "apiVersion: example.com/v1\nkind: Shop\nmetadata: {name: web}\nspec:\n"
	)
	for name, tt := range map[string]struct {
		meant, got string
		want       []string
	}{
		"another layout":           {meant: withProbe("timeoutSeconds: 5"), got: withProbe(`"timeoutSeconds":   5`)},
		"a default that is stated": {meant: withProbe(""), got: withProbe("timeoutSeconds: 1")},
		"a null":                   {meant: withProbe(""), got: withProbe("httpGet: null")},
		"another timing":           {withProbe("timeoutSeconds: 5"), withProbe("timeoutSeconds: 4"), []string{theProbe}},
		"a second handler":         {withProbe(""), withProbe("exec: {command: [a]}"), []string{theProbe}},
		"a repeated key":           {withProbe("periodSeconds: 5"), withProbe("periodSeconds: 4, periodSeconds: 5"), []string{theProbe}},
		"another field": {
			pod("{name: app, image: a}"), pod("{name: app, image: b}"), []string{"spec.containers[name=app].image in Pod/web"},
		},
		"one more object":          {pod(""), pod("") + "---\n" + pod(""), []string{"the list of objects"}},
		"text that does not parse": {pod(""), "a: [", []string{"the list of objects"}},
		"an operator has defaults of its own": {
			resource + "  livenessProbe: {}\n",
			resource + "  livenessProbe: {timeoutSeconds: 1}\n",
			[]string{"spec.livenessProbe in Shop/web"},
		},
	} {
		var described []string
		for _, mismatch := range assembled.Compare([]byte(tt.meant), []byte(tt.got)) {
			described = append(described, mismatch.Describe())
		}
		testkit.Equal(t, name, tt.want, described)
	}
}

func parse(t *testing.T, text string) []*assembled.Object {
	t.Helper()
	objects, err := assembled.Parse(&source.File{Text: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func TestAFieldIsFoundByItsContainersName(t *testing.T) {
	first := parse(t, pod("{name: app, image: a}, {name: proxy, image: b}"))
	image := assembled.Field{Object: first[0], Path: document.ParsePath("spec.containers[1].image")}
	testkit.Equal(t, "container", "proxy", image.Container())

	moved, found := image.In(parse(t, pod("{name: proxy, image: c}")))
	testkit.Equal(t, "found", true, found)
	testkit.Equal(t, "value", "c", document.Text(moved.Value()))
	testkit.Equal(t, "address", image.Address(), moved.Address())

	gone, _ := image.In(parse(t, pod("{name: app, image: a}, {name: other, image: b}")))
	testkit.Equal(t, "a container that is gone has no value", true, gone.Value() == nil)

	_, found = image.In(nil)
	testkit.Equal(t, "found without the object", false, found)
}
