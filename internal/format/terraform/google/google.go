// Package google has the Terraform resource types that declare Cloud Run's services, jobs and worker pools.
package google

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/format/terraform"
	"github.com/probesmith/probesmith/internal/format/terraform/notation"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/cloudrun"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/probe/engine"
)

// Types returns them all.
func Types() terraform.Types {
	return terraform.Types{
		resource{name: "google_cloud_run_service", kind: cloudrun.Service, path: "template.spec.containers"},
		resource{name: "google_cloud_run_v2_service", kind: cloudrun.Service, path: "template.containers"},
		resource{name: "google_cloud_run_v2_job", kind: cloudrun.Job, path: "template.template.containers"},
		resource{name: "google_cloud_run_v2_worker_pool", kind: cloudrun.WorkerPool, path: "template.containers"},
	}
}

type resource struct {
	name string
	kind cloudrun.Kind
	// path leads through the blocks to the containers.
	path string
}

// workloadKinds are those of Cloud Run's YAML, so that one policy fits both.
var workloadKinds = map[cloudrun.Kind]string{cloudrun.Service: "Service", cloudrun.Job: "Job", cloudrun.WorkerPool: "WorkerPool"}

func (t resource) Name() string { return t.name }

func (t resource) Pod(instance *terraform.Instance) *shape.Pod {
	instance.Workload.Kind = workloadKinds[t.kind]
	values := instance.Values(bearingOnProbes.Wants)
	list := notation.ValueAt(blocks{}, values, strings.Split(t.path, ".")...)
	containers := &shape.Containers{List: list, Path: t.path, Shape: newProbeShape()}
	pod := instance.Read(cloudrun.New(), containers)

	annotations := evaluated.Get(notation.ObjectAt(blocks{}, values, "template", "metadata"), "annotations")
	workload := &cloudrun.Workload{Kind: t.kind, Dependencies: cloudrun.DependenciesIn(annotations), LacksReadinessHeaders: true}
	workload.RevisionName = revisionName(values)
	for _, site := range pod.Sites {
		if document.TypeOf(evaluated.Get(site.Node, "name")) == document.Null {
			site.Container.Name = "" // Cloud Run makes one up
		}
		readPort(site)
		limits := notation.ValueAt(blocks{}, site.Node, "resources", "limits")
		// Where the limits are unknown, the wider bounds refuse nothing that Cloud Run might take.
		workload.HasGPU = workload.HasGPU || document.TypeOf(evaluated.Get(limits, cloudrun.GPULimit)) != document.Null
		for _, name := range document.Items(evaluated.Get(site.Node, "depends_on")) {
			workload.Dependencies = append(workload.Dependencies, evaluated.Text(name))
		}
		site.Warn = func(r *engine.Resolution, k engine.Kind, _, _ *evaluated.Node) []engine.Diagnostic {
			return t.warnings(site.Container.Name, r, k)
		}
	}
	workload.Take(pod.Pod)
	for _, c := range pod.Containers {
		useBlockNames(c)
	}
	pod.AddRemarks(func() []model.Finding { return remarks(pod, instance.Source) })
	return pod
}

// revisionName returns the name that a template gives its revision, in either version of the API. It is empty if that is unknown.
func revisionName(values *evaluated.Node) string {
	v1 := notation.ValueAt(blocks{}, values, "template", "metadata", "name")
	v2 := notation.ValueAt(blocks{}, values, "template", "revision")
	for _, name := range [...]*evaluated.Node{v1, v2} {
		if !evaluated.IsUnknown(name) && document.TypeOf(name) == document.String {
			return evaluated.Text(name)
		}
	}
	return ""
}

func readPort(site *shape.Site) {
	block := notation.ObjectAt(blocks{}, site.Node, "ports")
	if block == nil {
		return
	}
	written := evaluated.Get(block, "container_port")
	number, _ := document.Int(evaluated.AsNumber(written))
	site.Container.Ports = []corev1.ContainerPort{{ContainerPort: int32(number)}}
	site.Container.PortsUnknown = evaluated.IsUnknown(written)
}

// warnings is for a change that the provider takes, and that may not arrive.
func (t resource) warnings(container string, r *engine.Resolution, k engine.Kind) []engine.Diagnostic {
	d := engine.Diagnostic{Code: "may-not-apply", Severity: engine.SeverityWarning, Container: container, Kind: k, Cause: r.Cause(k, "")}
	switch after := r.After[k]; {
	case after == nil && k == engine.Startup && t.kind != cloudrun.WorkerPool:
		d.Message = "the provider computes a startup_probe that is absent, so the old probe may stay in force"
		d.Hint = "check the plan; to get Cloud Run's default probe back, declare it explicitly"
	case after != nil && t.kind == cloudrun.WorkerPool && after.Source(engine.FieldHeaders).Step != nil:
		d.Message = "before version 8, the provider takes no header name on a worker pool"
		d.Hint = "check with terraform validate"
	default:
		return nil
	}
	return []engine.Diagnostic{d}
}

var bearingOnProbes = terraform.PartsOfBlocks{
	"resource":   {"template"},
	"template":   {"template", "spec", "metadata", "containers", "revision"},
	"spec":       {"containers"},
	"metadata":   {"annotations", "name"},
	"containers": {"name", "image", "ports", "resources", "depends_on"},
	"resources":  {"limits"},
}
