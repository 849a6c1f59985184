package convert

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/probesmith/probesmith/internal/azure"
	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/probe/engine"
)

// names gives out names that all three platforms take, each once. It counts how often each was wanted.
type names map[string]int

func (taken names) take(wanted string, longest int) string {
	base := words.Slug(wanted)
	if base == "" || base[0] < 'a' {
		base = "app" + base
	}
	fit := func(suffix string) string {
		return strings.TrimRight(base[:min(len(base), longest-len(suffix))], "-") + suffix
	}
	first := fit("")
	name := first
	for taken[name] > 0 {
		taken[first]++
		name = fit(fmt.Sprint("-", taken[first]))
	}
	taken[name]++
	return name
}

// The longest names that Container Apps take, and that Kubernetes does.
const (
	appNameLength       = 32
	containerNameLength = 46
	labelLength         = 63
)

// parse takes the fixed part of a skeleton, in YAML.
func parse(format string, args ...any) *document.Draft {
	n, err := document.ParseValue(fmt.Sprintf(format, args...))
	if err != nil {
		panic(err) // the texts are constants, and the arguments are plain names
	}
	return document.NewDraft(n)
}

func (c *Container) start(taken names, longest int) document.MapBuilder {
	return document.NewMap(nil).Set("name", document.NewString(taken.take(c.Name, longest))).Set("image", document.NewString(cmp.Or(c.Image, "replace-me")))
}

const (
	deploymentHead = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: %[1]q\nspec:\n  selector:\n    matchLabels: {app: %[1]q}\n  template:\n    metadata:\n      labels: {app: %[1]q}"
	jobHead        = "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: %q\nspec:\n  template:\n    spec:\n      restartPolicy: Never"
)

func manifests(apps []App) string {
	var documents []string
	taken := names{}
	for _, app := range apps {
		head := deploymentHead
		if app.Job {
			head = jobHead
		}
		skeleton := parse(head, taken.take(app.Name, labelLength))
		spec, containerNames := skeleton.Open(document.ParsePath("spec.template.spec")), names{}
		for _, c := range app.Containers {
			container, list := c.start(containerNames, labelLength), "containers"
			if c.Role == engine.RoleSidecar {
				container, list = container.Set("restartPolicy", document.NewString("Always")), "initContainers"
			}
			for k, written := range c.Probes {
				if written != nil {
					container.Set(engine.Kind(k).Key(), probeyaml.Write(nil, nil, written))
				}
			}
			spec.Set(list, document.NewList(append(document.Items(document.Get(spec.Node, list)), container.Node)...))
		}
		documents = append(documents, document.YAML(skeleton.Root()))
	}
	return strings.Join(documents, "---\n")
}

func template(apps []App) string {
	var resources []*document.Node
	taken := names{}
	for _, app := range apps {
		var containers []*document.Node
		containerNames := names{}
		for _, c := range app.Containers {
			var probes []*document.Node
			for k, written := range c.Probes {
				if written != nil {
					probes = append(probes, azure.NewARMProbe(engine.Kind(k), written))
				}
			}
			containers = append(containers, c.start(containerNames, containerNameLength).Set("probes", document.NewList(probes...)).Node)
		}
		kind, configuration := "containerApps", ""
		if app.Job {
			kind, configuration = "jobs", ", configuration: {triggerType: Manual, replicaTimeout: 1800, manualTriggerConfig: {parallelism: 1}}"
		}
		resource := parse(`{type: Microsoft.App/%s, apiVersion: "2025-01-01", name: %q, location: "[resourceGroup().location]",
			properties: {environmentId: "[parameters('environmentId')]"%s}}`, kind, taken.take(app.Name, appNameLength), configuration)
		resource.Open(document.ParsePath("properties.template")).Set("containers", azure.Escape(document.NewList(containers...)))
		resources = append(resources, resource.Root())
	}
	root := parse(`{$schema: "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#", contentVersion: "1.0.0.0", parameters: {environmentId: {type: string}}}`).Open(nil)
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(document.JSON(root.Set("resources", document.NewList(resources...)).Node)), "", "  ")
	return out.String() + "\n"
}
