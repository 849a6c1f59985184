//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/kubernetes"

	"github.com/probesmith/probesmith/internal/testkit"
)

// podWriter writes pods as JSON. About half have a mistake.
type podWriter struct{ *rand.Rand }

// pick returns one of the usual values, or now and then an odd one. Both are separated by "|".
func (w podWriter) pick(usual, odd string) string {
	if w.IntN(9) == 0 {
		usual = odd
	}
	values := strings.Split(usual, "|")
	return values[w.IntN(len(values))]
}

// object leaves out a field whose value is empty.
func object(keysAndValues ...string) string {
	var fields []string
	for i := 0; i < len(keysAndValues); i += 2 {
		if value := keysAndValues[i+1]; value != "" {
			fields = append(fields, fmt.Sprintf("%q:%s", keysAndValues[i], value))
		}
	}
	return "{" + strings.Join(fields, ",") + "}"
}

func (w podWriter) handler() (string, string) {
	port := w.pick(
		`80|65535|"http"|"nope"`,
		`|null|0|-1|65536|"80"|""|"HTTP"|"a--b"|"aaaaaaaaaaaaaaaa"|1.5|true|[]|"1a"|4294967376`,
	)
	host := w.pick(`||"example.com"`, `""|null|"localhost"|"not a host"|1`)
	switch w.IntN(4) {
	case 0:
		return "exec", object("command", w.pick(`["true"]|["sh","-c","a"]`, `|[]|null|[""]|[null]|"a"|[1]|[["a"]]|["a b"]|{}`))
	case 1:
		header := object(
			"name", w.pick(`"Host"|"x-1"`, `|""|"a_b"|"a b"|1|null|"é"`),
			"value", w.pick(`"a"|""`, `|null|1|true|"a\nb"`),
			"x", w.pick("", "|1"),
		)
		return "httpGet", object(
			"port", port,
			"host", host,
			"path", w.pick(`|"/"|"a?b"`, `""|null|1|"http://a/"`),
			"scheme", w.pick(`|"HTTP"|"HTTPS"`, `""|null|"https"|"H2C"|1`),
			"httpHeaders", w.pick("|["+header+"]", `[]|null|{}|[null]|["a"]`),
		)
	case 2:
		return "tcpSocket", object("port", port, "host", host, "path", w.pick("", `|"/"|null`))
	}
	return "grpc", object("port", w.pick("80|9000", `|null|0|65536|"http"|"80"`), "service", w.pick(`|"a.B"`, `""|null|1`))
}

func (w podWriter) probe() string {
	if w.IntN(2) == 0 {
		return w.pick("", `|null|null|{}|"a"|[]`)
	}
	kind, handler := w.handler()
	fields := []string{kind, w.pick(handler, handler+"|null|{}|1|")}
	if other, second := w.handler(); other != kind {
		fields = append(fields, other, w.pick("", "|null|{}|"+second))
	}
	for _, name := range []string{"initialDelaySeconds", "periodSeconds", "timeoutSeconds", "failureThreshold"} {
		fields = append(fields, name, w.pick("||0|1|30", `null|2147483647|0|7|-1|2147483648|"5"|1.5|true`))
	}
	fields = append(fields,
		"successThreshold", w.pick("||1|0", "2|-1|null"),
		"terminationGracePeriodSeconds", w.pick("", `1|60|0|-1|null|4294967296|"1"`),
		w.pick("enabled|Exec|$patch", "x"), w.pick("", "||||null|true"),
	)
	return object(fields...)
}

func (w podWriter) pod(name string) string {
	container := func(name, restartPolicy string) string {
		return object(
			"name", `"`+name+`"`,
			"image", `"a"`,
			"restartPolicy", restartPolicy,
			"ports", `[{"name":"http","containerPort":80}]`,
			"livenessProbe", w.probe(),
			"readinessProbe", w.probe(),
			"startupProbe", w.probe(),
			"livenesProbe", w.pick("", "||||{}"),
		)
	}
	spec := object(
		"containers", "["+container("app", "")+"]",
		"initContainers", w.pick("", "["+container("init", w.pick(`"Always"|`, ""))+"]"),
	)
	return object("apiVersion", `"v1"`, "kind", `"Pod"`, "metadata", object("name", `"`+name+`"`), "spec", spec)
}

func TestLintAndExplainAgreeWithTheAPIServer(t *testing.T) {
	w := podWriter{rand.New(rand.NewPCG(1, 2))}
	pods := make([]string, 3000)
	for i := range pods {
		pods[i] = w.pod(fmt.Sprint("p", i))
	}
	stream := strings.Join(pods, "\n")
	rejections := map[string]string{}
	for _, f := range testkit.Decode[testkit.Findings](t, testkit.Try(t, stream, "probesmith", "lint", "-o", "json").Stdout).Rejected() {
		rejections[f.Workload.Name] = f.Message
	}
	effective := map[string]*corev1.Probe{}
	for _, row := range testkit.Decode[testkit.Explanation](t, testkit.Run(t, stream, "probesmith", "explain", "-o", "json")).Probes {
		effective[row.Workload.Name+" "+row.Container+" "+row.Probe] = &row.Effective
	}

	client := kubernetes.NewForConfigOrDie(server).CoreV1().RESTClient()
	accepted := 0
	for i, pod := range pods {
		name := fmt.Sprint("p", i)
		result := client.Post().Namespace("default").Resource("pods").Param("dryRun", "All").Param("fieldValidation", "Strict").
			SetHeader("Content-Type", "application/json").SetHeader("Accept", "application/json").Body([]byte(pod)).Do(t.Context())
		answer, err := result.Raw()
		if err != nil && !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) {
			t.Fatal(err)
		}
		if (err != nil) != (rejections[name] != "") {
			t.Errorf("%s\nthe server says: %v\nlint says: %s", pod, result.Error(), rejections[name])
		}
		if err != nil {
			continue
		}
		accepted++
		var stored corev1.Pod
		if err := json.Unmarshal(answer, &stored); err != nil {
			t.Fatal(err)
		}
		for _, c := range append(stored.Spec.InitContainers, stored.Spec.Containers...) {
			for kind, want := range map[string]*corev1.Probe{
				"liveness":  c.LivenessProbe,
				"readiness": c.ReadinessProbe,
				"startup":   c.StartupProbe,
			} {
				testkit.Equal(t, pod, want, effective[name+" "+c.Name+" "+kind])
			}
		}
	}
	t.Logf("%d of %d accepted", accepted, len(pods))
	if accepted < len(pods)/4 || accepted > len(pods)*3/4 {
		t.Error("the generator is too one-sided to tell much")
	}
}
