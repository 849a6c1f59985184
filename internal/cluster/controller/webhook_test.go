package controller

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestWhateverGoesWrongThePodIsAllowed(t *testing.T) {
	const create = `{"request":{"uid":"u","kind":{"kind":"Pod"},"operation":"CREATE","object":`
	for name, c := range map[string]struct {
		synced bool
		body   string
	}{
		"not yet synced":  {false, create + `{}}}`},
		"no body":         {true, ``},
		"no JSON":         {true, `<html>`},
		"no request":      {true, `{}`},
		"no pod":          {true, create + `{"spec":{"containers":7}}}}`},
		"too large":       {true, create + `"` + strings.Repeat("x", largestRequest) + `"}}`},
		"a panic (cache)": {true, create + `{}}}`},
	} {
		m := &mutator{view: &view{}, stopping: t.Context()}
		answer := httptest.NewRecorder()
		m.view.synced.Store(c.synced)
		m.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/mutate", strings.NewReader(c.body)))
		response := testkit.Decode[admissionv1.AdmissionReview](t, answer.Body.String()).Response
		if answer.Code != http.StatusOK || !response.Allowed || response.Patch != nil {
			t.Errorf("%s: %d %s", name, answer.Code, answer.Body)
		}
	}
}

func patched(t *testing.T, pod *corev1.Pod) string {
	t.Helper()
	policies, errs := policy.Read(&source.File{Text: []byte(`
apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata: {name: p}
spec: {containers: [{name: app, livenessProbe: {timeoutSeconds: 5}}]}
`)})
	if errs != nil {
		t.Fatal(errs)
	}
	decisions, trace := admission.Admit(admission.Read(pod), policy.NewSet(policies, ""), &model.Subject{})
	patch, err := patchFor(pod, decisions, trace)
	if err != nil {
		t.Fatal(err)
	}
	return string(patch)
}

func TestThePatchTouchesOnlyWhatChanges(t *testing.T) {
	pod := testkit.Decode[corev1.Pod](t, `{"spec": {
		"initContainers": [{"name": "a"}],
		"containers": [{"name": "b"}, {"name": "app", "livenessProbe": {"grpc": {"port": 1}}}]}}`)
	const change = `[{"op":"add","path":"/spec/containers/1/livenessProbe/timeoutSeconds","value":5}`
	const trace = `{"op":"add","path":"/metadata/annotations","value":{"probesmith.dev/trace":"{\"version\":1,`
	testkit.Contains(t, patched(t, &pod), change+","+trace)

	// One more annotation would take the pod over the API server's limit.
	pod.Annotations = map[string]string{"a": strings.Repeat("x", 256<<10-10)}
	testkit.Equal(t, "the patch", change+"]", patched(t, &pod))
}
