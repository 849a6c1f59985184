package foreign_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/foreign"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/testkit"
)

var formats = []format.Format{documents.Format{}, foreign.Format{}}

var repository = pipelinetest.Files{
	"pod.yaml.j2": "kind: Pod\nmetadata: {name: web}\nspec:\n  containers:\n    - {name: app, image: app}\n",
	"motd.tmpl":   "Welcome to {{ .Host }}\n",
}

func TestAWalkListsTheFilesThatBearOnProbes(t *testing.T) {
	pods, coverage := pipelinetest.Read(t, repository.Load(t, formats))
	testkit.Equal(t, "pods", 0, len(pods))
	testkit.Equal(t, "unread", []string{
		"pod.yaml.j2:4 template: a template",
	}, pipelinetest.Unread(coverage.Unread))
}

func TestANamedTemplateIsReadAsItStands(t *testing.T) {
	pods, coverage := pipelinetest.Read(t, repository.Load(t, formats, "pod.yaml.j2"))
	testkit.Equal(t, "pods", []string{"Pod/web"}, pipelinetest.Workloads(pods))
	testkit.Equal(t, "unread", nil, coverage.Unread)
}

func TestHealthChecksOfComposeAndECSAreRecognised(t *testing.T) {
	compose := []string{"a.yaml:1 compose: a Compose file"}
	ecs := []string{"a.yaml:1 ecs: an ECS task"}
	for text, want := range map[string][]string{
		"services: {web: {image: nginx}}":                             compose,
		"services: {web: {build: .}}":                                 compose,
		"services: {web: {healthcheck: {}}}":                          compose,
		"services: {web: {port: 80}}":                                 nil,
		"containerDefinitions: []":                                    ecs,
		"taskDefinition: {containerDefinitions: []}":                  ecs,
		"Resources: {Task: {Properties: {ContainerDefinitions: []}}}": ecs,
		"Resources: {Bucket: {Properties: {}}}":                       nil,
	} {
		doc, err := document.Split(pipelinetest.File("a.yaml", text))[0].Parse()
		if err != nil {
			t.Fatal(err)
		}
		testkit.Equal(t, text, want, pipelinetest.Unread(foreign.HealthChecks(doc)))
	}
}
