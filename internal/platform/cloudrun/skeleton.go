package cloudrun

import (
	"strings"

	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// longestName is that of a service.
const longestName = 49

// The annotation has its default value. It tells the service from one for Knative.
const serviceHead = `apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: %q
  annotations:
    run.googleapis.com/ingress: all`

const jobHead = `apiVersion: run.googleapis.com/v1
kind: Job
metadata:
  name: %q`

// alwaysWrites is true for the one default that differs from Kubernetes'.
func alwaysWrites(k engine.Kind, f engine.Field) bool {
	return k == engine.Readiness && f == engine.FieldSuccessThreshold
}

// skeleton returns a service or a job for each app.
func skeleton(apps []platform.App) string {
	var documents []string
	names := platform.NewNames(longestName)
	for _, app := range apps {
		head, specPath := serviceHead, kinds.TemplateSpecPath
		if app.RunsToEnd {
			head, specPath = jobHead, "spec.template."+kinds.TemplateSpecPath
		}
		workload := platform.Draft(head, names.Take(app.Name))
		workload.Open(document.ParsePath(specPath)).Set("containers", containers(&app))
		documents = append(documents, document.YAML(workload.Root()))
	}
	return strings.Join(documents, "---\n")
}

func containers(app *platform.App) *document.Node {
	var list []*document.Node
	names := platform.NewNames(longestName)
	// One container of a service gets the requests, at its only port.
	needsPort := !app.RunsToEnd
	for _, c := range app.Containers {
		container := c.Start(names)
		if needsPort && c.Role == engine.RoleApp {
			port := document.NewMap(nil).Set("containerPort", document.NewInt(int64(requestPort(&c))))
			container.Set("ports", document.NewList(port.Node))
			needsPort = false
		}
		c.AddProbes(container)
		list = append(list, container.Node)
	}
	return document.NewList(list...)
}

// requestPort returns the container's first port, or else one that it is probed on.
func requestPort(c *platform.Container) int32 {
	for _, probe := range c.Probes {
		if len(c.Ports) == 0 && probe != nil && probe.Actions[0].Port != nil {
			return probe.Actions[0].Port.IntVal
		}
	}
	return portOf(&c.Container)
}
