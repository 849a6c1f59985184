//go:build e2e

package cluster

// These functions return YAML in flow style, so that a test can put fields into it without minding the indentation.

import (
	"fmt"
	"strings"
)

const (
	httpProbe  = "livenessProbe: {httpGet: {port: 8080}}"
	quickProbe = "readinessProbe: {httpGet: {port: http}, periodSeconds: 1}"
)

// policy returns a ProbePolicy with one entry, for the container "app".
func policy(name, entry string) string {
	return fmt.Sprintf(`{
  apiVersion: probesmith.dev/v1alpha1, kind: ProbePolicy, metadata: {name: %s},
  spec: {containers: [{name: app, %s}]}}`, name, entry)
}

// withTarget gives a policy a target with these fields.
func withTarget(policy, fields string) string {
	return strings.Replace(policy, "spec: {", "spec: {target: {"+fields+"}, ", 1)
}

// clusterWide turns a ProbePolicy into a ClusterProbePolicy.
func clusterWide(policy string) string {
	return strings.Replace(policy, "kind: ProbePolicy", "kind: ClusterProbePolicy", 1)
}

// podFields returns the fields of a pod's spec, without braces. probes are more fields of its container.
func podFields(probes string) string {
	return fmt.Sprintf(`terminationGracePeriodSeconds: 1,
  containers: [{name: app, image: '%s', ports: [{name: http, containerPort: 8080}], %s}]`, serverImage, probes)
}

func pod(metadata, probes string) string {
	return "{apiVersion: v1, kind: Pod, metadata: {" + metadata + "}, spec: {" + podFields(probes) + "}}"
}

func jobSpec(probes string) string {
	return "{template: {spec: {restartPolicy: Never, " + podFields(probes) + "}}}"
}

// workload returns a Deployment, a StatefulSet or a DaemonSet. metadata and spec are more fields, or empty.
func workload(kind, name, metadata, spec, probes string) string {
	return fmt.Sprintf(`{
  apiVersion: apps/v1, kind: %[1]s, metadata: {name: %[2]s, %[3]s},
  spec: {
    selector: {matchLabels: {app: %[2]s}},
    template: {metadata: {labels: {app: %[2]s}}, spec: {%[5]s}},
    %[4]s}}`, kind, name, metadata, spec, podFields(probes))
}
