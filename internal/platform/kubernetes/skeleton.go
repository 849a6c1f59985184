package kubernetes

import (
	"strings"

	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// longestName is that of a label's value, which a workload's name must fit.
const longestName = 63

const deploymentHead = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: %[1]q
spec:
  selector:
    matchLabels: {app: %[1]q}
  template:
    metadata:
      labels: {app: %[1]q}`

const jobHead = `apiVersion: batch/v1
kind: Job
metadata:
  name: %q
spec:
  template:
    spec:
      restartPolicy: Never`

// skeleton returns a Deployment or a Job for each app.
func skeleton(apps []platform.App) string {
	var documents []string
	names := platform.NewNames(longestName)
	for _, app := range apps {
		head := deploymentHead
		if app.RunsToEnd {
			head = jobHead
		}
		workload := platform.Draft(head, names.Take(app.Name))
		addContainers(workload.Open(document.ParsePath(kinds.TemplateSpecPath)), app.Containers)
		documents = append(documents, document.YAML(workload.Root()))
	}
	return strings.Join(documents, "---\n")
}

func addContainers(spec document.MapBuilder, containers []platform.Container) {
	names := platform.NewNames(longestName)
	for _, c := range containers {
		container := c.Start(names)
		list := "containers"
		if c.Role == engine.RoleSidecar {
			list = "initContainers"
			container.Set("restartPolicy", document.NewString("Always"))
		}
		c.AddProbes(container)
		earlier := document.Items(document.Get(spec.Node, list))
		spec.Set(list, document.NewList(append(earlier, container.Node)...))
	}
}
