//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// workloadTypes has each of the provider's types but kubernetes_cron_job, whose API no server has had since 1.25.
var workloadTypes = []string{
	"deployment", "deployment_v1", "stateful_set", "stateful_set_v1", "daemonset", "daemon_set_v1",
	"replication_controller", "replication_controller_v1", "cron_job_v1", "job", "job_v1", "pod", "pod_v1",
}

// resourceWriter writes resources of the Kubernetes provider. About half have a mistake.
type resourceWriter struct{ podWriter }

func newResourceWriter(seed uint64) resourceWriter {
	return resourceWriter{podWriter{rand.New(rand.NewPCG(seed, 19))}}
}

// hclBody leaves out an attribute whose value is empty.
func hclBody(namesAndValues ...string) string {
	var text strings.Builder
	for i := 0; i < len(namesAndValues); i += 2 {
		if value := namesAndValues[i+1]; value != "" {
			fmt.Fprintf(&text, "%s = %s\n", namesAndValues[i], value)
		}
	}
	return text.String()
}

func hclBlock(blockType string, parts ...string) string {
	return blockType + " {\n" + strings.Join(parts, "") + "}\n"
}

func (w resourceWriter) handlerBlock() string {
	port := w.pick(`80|"8080"|"http"|"nope"`, `|null|0|65536|""|"HTTP"|"aaaaaaaaaaaaaaaa"|1.5|"080"`)
	switch w.IntN(4) {
	case 0:
		return hclBlock("exec", hclBody("command", w.pick(`["true"]|["sleep", 1]|["a", ""]`, `|[]|null|"a"|[["a"]]`)))
	case 1:
		header := hclBlock("http_header", hclBody("name", w.pick(`"Host"|"x-1"`, `"a b"|1|"é"`), "value", w.pick(`"a"|""|1`, `|null|true`)))
		return hclBlock("http_get", hclBody(
			"port", port,
			"host", w.pick(`||"example.com"`, `""|null`),
			"path", w.pick(`|"/"|"a?b"`, `""|null|1`),
			"scheme", w.pick(`|"HTTP"|"HTTPS"`, `""|null|"https"`),
		), w.pick("|"+header, header+header))
	case 2:
		return hclBlock("tcp_socket", hclBody("port", port, "host", w.pick("", `||"a"`)))
	}
	return hclBlock("grpc", hclBody("port", w.pick(`80|"9000"`, `|0|65536|"http"`), "service", w.pick(`|"a.B"`, `""|null|1`)))
}

func (w resourceWriter) probeBlock(blockType string) string {
	if w.IntN(2) == 0 {
		return w.pick("", "|||"+hclBlock(blockType)+"|"+hclBlock("livenes_probe"))
	}
	timing := func() string { return w.pick(`||1|30|"5"`, `null|2147483647|7|0|-1|1.5|2147483648`) }
	timings := hclBody(
		"initial_delay_seconds", w.pick(`||0|5|"5"`, `null|-1|-5`),
		"period_seconds", timing(),
		"timeout_seconds", timing(),
		"failure_threshold", timing(),
		"success_threshold", w.pick("||1", "2|2|0|null"),
		w.pick("termination_grace_period_seconds", "periodSeconds"), w.pick("", "|||5"),
	)
	handler := w.handlerBlock()
	return hclBlock(blockType, timings, w.pick(handler, "|"+handler+w.handlerBlock()))
}

func (w resourceWriter) containerBlock(blockType, restartPolicy string) string {
	return hclBlock(blockType,
		hclBody("name", `"`+strings.ReplaceAll(blockType, "_", "-")+`"`, "image", `"a"`, "restart_policy", restartPolicy),
		hclBlock("port", hclBody("name", `"http"`, "container_port", "80")),
		w.probeBlock("liveness_probe"), w.probeBlock("readiness_probe"), w.probeBlock("startup_probe"),
	)
}

// inBlocks returns a resource of a random type.
func (w resourceWriter) inBlocks(name string) string {
	containers := w.containerBlock("container", "") + w.pick("", w.containerBlock("init_container", w.pick(`"Always"|`, "")))
	return workloadResource(workloadTypes[w.IntN(len(workloadTypes))], name, containers)
}

// workloadResource returns a resource that waits for nothing, since no controller runs. Its object has its name.
func workloadResource(resourceType, name, containers string) string {
	labels := `{ app = "` + name + `" }`
	template := func(restartPolicy string) string {
		spec := hclBlock("spec", hclBody("restart_policy", restartPolicy), containers)
		return hclBlock("template", hclBlock("metadata", hclBody("labels", labels)), spec)
	}
	selector := hclBlock("selector", hclBody("match_labels", labels))
	const noRollout = "wait_for_rollout = false\n"
	var rest string
	switch strings.TrimSuffix(resourceType, "_v1") {
	case "deployment", "daemonset", "daemon_set":
		rest = noRollout + hclBlock("spec", selector, template(""))
	case "stateful_set":
		rest = noRollout + hclBlock("spec", hclBody("service_name", `"a"`), selector, template(""))
	case "replication_controller":
		rest = hclBlock("spec", hclBody("replicas", "0", "selector", labels), template(""))
	case "cron_job":
		job := hclBlock("job_template", hclBlock("metadata"), hclBlock("spec", template(`"Never"`)))
		rest = hclBlock("spec", hclBody("schedule", `"0 0 * * *"`), job)
	case "job":
		rest = "wait_for_completion = false\n" + hclBlock("spec", template(`"Never"`))
	default:
		rest = `target_state = ["Pending"]` + "\n" + hclBlock("spec", containers)
	}
	metadata := hclBlock("metadata", hclBody("name", `"`+name+`"`, "namespace", `"`+tofuNamespace+`"`))
	return hclBlock(fmt.Sprintf(`resource "kubernetes_%s" %q`, resourceType, name), metadata, rest)
}

func (w resourceWriter) probeObject() string {
	if w.IntN(2) == 0 {
		return w.pick("", "||null|{}")
	}
	port := w.pick(`80|"8080"|"http"`, `|0|65536|"HTTP"`)
	headers := w.pick(`|[{name: "A", value: 1}]|[{name: "A", value: ""}]`, `[]|null`)
	handlers := [][]string{
		{"exec", object("command", w.pick(`["sleep", 1]`, "|[]"))},
		{"httpGet", object(
			"port", port,
			"path", w.pick(`|"/a"`, `""|null`),
			"scheme", w.pick(`|"HTTPS"`, `""|"http"`),
			"httpHeaders", headers,
		)},
		{"tcpSocket", object("port", port, "host", w.pick(`|"example.com"`, `""`), "path", w.pick("", `"/"`))},
		{"grpc", object("port", w.pick(`80|"80"`, "|0"), "service", w.pick(`|"a"`, `""`))},
	}
	chosen := w.IntN(len(handlers))
	return object(append(handlers[chosen],
		handlers[(chosen+1)%len(handlers)][0], w.pick("", "||null"),
		"initialDelaySeconds", w.pick(`|5|"5"`, "0|null|-1"),
		"periodSeconds", w.pick(`|5|"5"`, "0|null|7"),
		"successThreshold", w.pick("|1", "2"),
		"terminationGracePeriodSeconds", w.pick("", "5|0"),
		"timeoutSecond", w.pick("", "5"),
	)...)
}

// asManifest returns a kubernetes_manifest with a Deployment. JSON is HCL too.
func (w resourceWriter) asManifest(name string) string {
	container := object(
		"name", `"container"`,
		"image", `"a"`,
		"ports", `[{name: "http", containerPort: 80, protocol: "TCP"}]`,
		"livenessProbe", w.probeObject(),
		"readinessProbe", w.probeObject(),
		"startupProbe", w.probeObject(),
	)
	return manifestResource("apps/v1", "Deployment", name, object(
		"selector", `{matchLabels: {app: "a"}}`,
		"template", `{metadata: {labels: {app: "a"}}, spec: {containers: [`+container+`]}}`,
	))
}

func manifestResource(apiVersion, kind, name, spec string) string {
	metadata := object("name", `"`+name+`"`, "namespace", `"`+tofuNamespace+`"`)
	manifest := object("apiVersion", `"`+apiVersion+`"`, "kind", `"`+kind+`"`, "metadata", metadata, "spec", spec)
	return hclBlock(fmt.Sprintf(`resource "kubernetes_manifest" %q`, name), hclBody("manifest", manifest))
}
