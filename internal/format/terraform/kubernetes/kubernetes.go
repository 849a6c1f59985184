// Package kubernetes has the resource types of Terraform's Kubernetes provider.
package kubernetes

import (
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/format/terraform"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
)

type node = evaluated.Node

// Types returns them all. profiles tells which custom resources lead to pods, and may be nil.
func Types(profiles *profile.Catalog) terraform.Types {
	return terraform.Types{
		workloadType{name: "kubernetes_deployment", kind: "Deployment"},
		workloadType{name: "kubernetes_deployment_v1", kind: "Deployment"},
		workloadType{name: "kubernetes_stateful_set", kind: "StatefulSet"},
		workloadType{name: "kubernetes_stateful_set_v1", kind: "StatefulSet"},
		workloadType{name: "kubernetes_daemonset", kind: "DaemonSet"},
		workloadType{name: "kubernetes_daemon_set_v1", kind: "DaemonSet"},
		workloadType{name: "kubernetes_replication_controller", kind: "ReplicationController"},
		workloadType{name: "kubernetes_replication_controller_v1", kind: "ReplicationController"},
		workloadType{name: "kubernetes_cron_job", kind: "CronJob"},
		workloadType{name: "kubernetes_cron_job_v1", kind: "CronJob"},
		workloadType{name: "kubernetes_job", kind: "Job"},
		workloadType{name: "kubernetes_job_v1", kind: "Job"},
		workloadType{name: "kubernetes_pod", kind: "Pod"},
		workloadType{name: "kubernetes_pod_v1", kind: "Pod"},
		manifestType{profiles: profiles},
	}
}

// workloadType is a type for one kind of workload, which is written in blocks.
type workloadType struct{ name, kind string }

func (t workloadType) Name() string { return t.name }

func (t workloadType) Pod(instance *terraform.Instance) *shape.Pod {
	w := &workload{
		instance: instance,
		dialect:  blocks{},
		kind:     kinds.Named(t.kind),
		root:     instance.Values(bearingOnProbes.Wants),
	}
	return w.pod()
}

var bearingOnProbes = terraform.PartsOfBlocks{
	"resource":     {"metadata", "spec"},
	"metadata":     {"name", "generate_name", "namespace", "labels", "annotations"},
	"job_template": {"spec"},
	"template":     {"metadata", "spec"},
	"spec": {
		"job_template", "template", "progress_deadline_seconds",
		"container", "init_container", "host_network", "termination_grace_period_seconds",
	},
	"container":      wantedInContainer,
	"init_container": wantedInContainer,
	"port":           {"name", "container_port"},
	"resources":      {"limits"},
	"value_from":     {},
}

var wantedInContainer = []string{"name", "image", "command", "args", "env", "port", "resources", "restart_policy"}
