package probe_test

import (
	"fmt"
	"testing"

	"github.com/probesmith/probesmith/probe"
	"github.com/probesmith/probesmith/probe/internal/expect"
)

func TestAPatchThatIsNestedWronglyIsAnError(t *testing.T) {
	const server = "{name: server, livenessProbe: {periodSeconds: 5}}"
	const nearest = ": Forbidden: unknown field here; the nearest field of that name is "
	tests := []struct {
		name  string
		patch string
		want  string
	}{
		{
			name:  "a patch of the pod's spec",
			patch: "containers: [" + server + "]",
			want:  "containers" + nearest + "spec.containers",
		},
		{
			name:  "a patch of the container",
			patch: "name: server\nlivenessProbe: {periodSeconds: 5}",
			want:  "livenessProbe" + nearest + "spec.containers[*].livenessProbe",
		},
		{
			name:  "a patch of a Deployment",
			patch: "spec: {template: {spec: {containers: [" + server + "]}}}",
			want:  "spec.template: Forbidden: this is a field of a workload",
		},
		{
			name:  "a patch of a Deployment's spec",
			patch: "template: {metadata: {labels: {a: b}}}",
			want:  "template: Forbidden: this is a field of a workload",
		},
		{
			name:  "a field of the Deployment",
			patch: "spec: {replicas: 3}",
			want:  "spec.replicas: Forbidden: this is a field of a workload",
		},
		{
			name:  "a key of the operator's own resource",
			patch: "deployment: {spec: {}}",
			want:  "deployment: Forbidden: unknown field; the patch starts at the pod template",
		},
		{
			name:  "spec twice",
			patch: "spec: {spec: {containers: [" + server + "]}}",
			want:  "spec.spec" + nearest + "spec",
		},
		{
			name:  "metadata inside spec",
			patch: "spec: {metadata: {labels: {a: b}}}",
			want:  "spec.metadata" + nearest + "metadata",
		},
		{
			name:  "annotations without metadata",
			patch: "annotations: {a: b}",
			want:  "annotations" + nearest + "metadata.annotations",
		},
		{
			name:  "a probe on the pod's spec",
			patch: "spec: {readinessProbe: {periodSeconds: 5}}",
			want:  "spec.readinessProbe" + nearest + "spec.containers[*].readinessProbe",
		},
		{
			name:  "the removal of a probe on the pod's spec",
			patch: "spec: {livenessProbe: null}",
			want:  "spec.livenessProbe" + nearest,
		},
		{
			name:  "a probe's field that is not indented, which would remove the probe",
			patch: string(serverPatch("livenessProbe: null, timeoutSeconds: 5")),
			want:  "spec.containers[0].timeoutSeconds" + nearest + "spec.containers[0].livenessProbe.timeoutSeconds",
		},
		{
			name:  "a handler on the container",
			patch: string(serverPatch("grpc: {port: 1}")),
			want:  "spec.containers[0].grpc" + nearest + "spec.containers[0].livenessProbe.grpc",
		},
		{
			name:  "a probe that is indented into a port",
			patch: string(serverPatch("ports: [{containerPort: 1, livenessProbe: {periodSeconds: 5}}]")),
			want:  "spec.containers[0].ports[0].livenessProbe" + nearest + "spec.containers[0].livenessProbe",
		},
		{
			name:  "a probe that is indented into a map",
			patch: string(serverPatch("resources: {limits: {livenessProbe: {periodSeconds: 5}}}")),
			want:  "spec.containers[0].resources.limits.livenessProbe" + nearest + "spec.containers[0].livenessProbe",
		},
		{
			name:  "volumes on the container",
			patch: string(serverPatch("volumes: [{name: extra}]")),
			want:  "spec.containers[0].volumes" + nearest + "spec.volumes",
		},
		{
			name:  "mounts on the pod",
			patch: "spec: {volumeMounts: [{name: extra}]}",
			want:  "spec.volumeMounts" + nearest + "spec.containers[*].volumeMounts",
		},
		{
			name:  "limits without resources",
			patch: string(serverPatch("limits: {cpu: 1}")),
			want:  "spec.containers[0].limits" + nearest + "spec.containers[0].resources.limits",
		},
		{
			name:  "a misspelt list of containers",
			patch: "spec: {container: [" + server + "]}",
			want:  "spec.container: Forbidden: unknown field, so the containers or probes below it would have no effect",
		},
		{
			name:  "probes as a Helm chart has them",
			patch: string(serverPatch("probes: {liveness: {periodSeconds: 5}}")),
			want:  "spec.containers[0].probes: Forbidden: unknown field, so the containers or probes",
		},
		{
			name:  "a dash too few",
			patch: "spec: {containers: " + server + "}",
			want:  "spec.containers: Invalid value: must be a list, not an object",
		},
		{
			name:  "a dash too many before a probe",
			patch: "spec: {containers: [{name: server}, {livenessProbe: {periodSeconds: 5}}]}",
			want:  "spec.containers[1].name: Required value",
		},
		{
			name:  "a dash too many before the containers",
			patch: "spec: [{containers: [" + server + "]}]",
			want:  "spec: Invalid value: must be an object, not a list",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			expectRefusal(t, []byte(tt.patch), tt.want)
		})
	}
}

func TestEveryMisplacedFieldIsReportedInOrder(t *testing.T) {
	_, err := probe.MergePodTemplate(realisticTemplate(t), []byte("tolerations: []\naffinity: {}"))
	want := "[affinity: Forbidden: unknown field here; the nearest field of that name is spec.affinity, " +
		"tolerations: Forbidden: unknown field here; the nearest field of that name is spec.tolerations]"
	expect.Equal(t, "the error", want, fmt.Sprint(err))
}

func TestWhatOnlyLooksMisplacedIsMerged(t *testing.T) {
	patches := []string{
		"apiVersion: v1\nkind: Pod\nmetadata: {creationTimestamp: null}",
		"metadata: {labels: {containers: two, livenessProbe: null, template: a}}",
		"spec: {nodeSelector: {replicas: many}}",
		"spec: {fieldOfANewerKubernetes: {enabled: true}}",
		"spec: {$setElementOrder/containers: [{name: exporter}, {name: server}]}",
		"spec: {volumes: [{name: config, $retainKeys: [name, emptyDir], emptyDir: {sizeLimit: 1Gi}}]}",
		"spec: {volumes: [{name: claim, ephemeral: {volumeClaimTemplate: {spec: {selector: {}}}}}]}",
		"spec: {containers: [{name: exporter, $patch: delete, livenessProbe: {periodSeconds: 5}}]}",
		"spec: {ephemeralContainers: [{name: debug, image: a, targetContainerName: server}]}",
		string(serverPatch("envFrom: [{secretRef: {name: a}}], lifecycle: {preStop: {httpGet: {port: 1}}}")),
	}
	for _, patch := range patches {
		got, err := probe.MergePodTemplate(realisticTemplate(t), []byte(patch))
		expect.NoError(t, err)
		want, err := mergeWithApimachinery(realisticTemplate(t), toJSON(t, patch))
		expect.NoError(t, err)
		expect.Equal(t, patch, want, got)
	}
}
