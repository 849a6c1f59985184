//go:build e2e

package cluster

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func TestStatusSaysWhatHasNoEffect(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(
		policy("a-shadowed", "livenessProbe: {timeoutSeconds: 2}"),
		policy("b-wins", "livenessProbe: {timeoutSeconds: 3}"),
		policy("c-invalid", "livenessProbe: {tcpSocket: {port: nowhere}}"),
		strings.Replace(policy("d-unmatched", "livenessProbe: {periodSeconds: 2}"), "name: app", "name: ap", 1),
	)
	s.awaitAdmitted(pod("name: p", httpProbe), "c-invalid")
	s.apply(pod("name: p", httpProbe))
	testkit.Contains(t, s.get("pod/p", "{..livenessProbe}"), `"httpGet"`, `"timeoutSeconds":3`)
	const reasons = `^InForce Shadowed \w+ InForce Applied \w+ InForce Refused \w+ InForce Unmatched \w+$`
	s.await("probepolicies", "{..conditions[*].reason}", reasons)
	s.await("events", "{.items[*].message}", "ProbePolicy/b-wins overrides the timeoutSeconds")
	testkit.Contains(t, s.kubectl("get", "probepolicy/c-invalid"), "STALE", "SKIPPED")
	testkit.Contains(t, s.kubectl("explain", "probepolicy.spec.containers.startupProbe.budgetSeconds"), "failureThreshold")
}

func TestForgedAnnotationsChangeNothing(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	const probes = "livenessProbe: {httpGet: {port: 8080, httpHeaders: [{name: Authorization, value: hunter2}]}}"
	const trace = `{"version":1,"policies":["planted"],"containers":{"app":{"liveness":{"original":{"exec":{"command":["planted"]}}}}}}`
	forged := pod("generateName: p-, annotations: {probesmith.dev/trace: '"+trace+"'}", probes)
	if out := s.admitted(forged); strings.Contains(out, "planted") {
		t.Errorf("with no policy, the annotation stays: %s", out)
	}
	s.apply(policy("tcp", "livenessProbe: {tcpSocket: {}}"))
	s.awaitAdmitted(forged, `"tcpSocket":{"port":8080}`)
	if out := s.admitted(forged); strings.Contains(out, "planted") || strings.Contains(out, "hunter2") {
		t.Errorf("the annotation is forged, or holds a header's value: %s", out)
	}
}

func TestTheWorkloadIsFoundHoweverNew(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	const target = "kinds: [Deployment, CronJob, Pod], names: ['w-*'], excludeNames: ['w-[89]']"
	s.apply(withTarget(policy("named", "livenessProbe: {timeoutSeconds: 7}"), target))
	s.awaitAdmitted(pod("generateName: w-", httpProbe), `"timeoutSeconds":7`)
	unscheduled := "schedulerName: none, terminationGracePeriodSeconds"
	objects := []string{`{
		apiVersion: batch/v1, kind: CronJob, metadata: {name: w-cron},
		spec: {schedule: '@yearly', jobTemplate: {spec: ` + jobSpec(httpProbe) + "}}}"}
	for i := range 10 {
		deployment := workload("Deployment", fmt.Sprint("w-", i), "", "", httpProbe)
		objects = append(objects, strings.Replace(deployment, "terminationGracePeriodSeconds", unscheduled, 1))
	}
	s.apply(objects...)
	s.kubectl("create", "job", "by-hand", "--from=cronjob/w-cron")
	s.await("pods", "{..livenessProbe.timeoutSeconds}", "^(7 ){9}1 1$")
	s.await("probepolicy/named", counts, "^9 9 0 0$")
}

func TestTheAPIServerRefusesWhatTheCommandDoes(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	refuses := func(text string) bool {
		return s.try("---\n"+text, "create", "--dry-run=server", "-f", "-").Code != 0
	}
	var policies []string
	for rule := range testkit.BadOverrides {
		policies = append(policies, `
apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata: {name: p}
spec:
  containers:
  - name: app
    livenessProbe: `+rule+"\n")
	}
	good := policy("p", "livenessProbe: {httpGet: {host: ''}}")
	policies = append(policies,
		withTarget(good, "names: ['[a']"),
		withTarget(good, "namespaceSelector: {}"),
		withTarget(good, "selector: {matchLabels: {'a b': c}}"),
		withTarget(good, "selector: {matchExpressions: [{key: a, operator: In}]}"),
		policy("p", ""),
		policy("p", "livenessProbe: {periodSeconds: 1}, startupProbe: null"),
		policy("p", "livenessProbe: {httpGet: {path: null}}"),
		policy("p", "livenessProbe: {httpGet: {host: elsewhere}}"),
		policy("p", "readinessProbe: {terminationGracePeriodSeconds: 1}"),
		clusterWide(good),
	)
	for _, text := range policies {
		// kubectl drops the first of two keys before the API server sees them.
		if !strings.Contains(text, "timeoutSeconds: 1, timeoutSeconds: 2") && !refuses(text) {
			t.Errorf("the API server takes:\n%s", text)
		}
	}
	testkit.Equal(t, "refuses a good one", false, refuses(good))
}

func TestTheWebhookAndPatchAgree(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	const cases = 150
	var policies, pods [cases]string
	for i := range cases {
		name := fmt.Sprint("case-", i)
		p := corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: metav1.ObjectMeta{Name: name}}
		p.Spec.Containers = []corev1.Container{{Name: "app", Image: "app", Ports: testkit.Ports}}
		for k, resolved := range engine.Resolve(nil, rapid.Custom(testkit.Container).Example(i)).Before {
			*engine.Kind(k).In(&p.Spec.Containers[0]) = resolved.Effective()
		}
		spec := v1alpha1.PolicySpec{Target: &v1alpha1.Target{Names: []string{name}}}
		for _, step := range rapid.Custom(func(t *rapid.T) []*engine.Step { return testkit.Steps(t, true) }).Example(i) {
			entry := v1alpha1.ContainerRules{Name: map[bool]string{true: "a*", false: "app"}[step.Pattern]}
			*entry.Rule(step.Kind) = &step.Rule
			spec.Containers = append(spec.Containers, entry)
		}
		pods[i] = encode(t, &p)
		const format = `{"apiVersion":"probesmith.dev/v1alpha1","kind":"ProbePolicy","metadata":{"name":%q},"spec":%s}`
		policies[i] = fmt.Sprintf(format, name, encode(t, &spec))
	}
	s.apply(policies[:]...)
	s.awaitAdmitted(pods[cases-1], fmt.Sprint("ProbePolicy/case-", cases-1))

	admit := func(text string, annotations map[string]string) corev1.Container {
		p := testkit.Decode[corev1.Pod](t, text)
		p.Annotations = annotations
		made, err := s.dryRun(&p)
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		return made.Spec.Containers[0]
	}
	compared := 0
	for i := range cases {
		hooked := admit(pods[i], nil) // never denied, even where patch refuses
		policyFile := testkit.Write(t, t.TempDir()+"/policy.json", policies[i])
		patched := testkit.Try(t, pods[i], "probesmith", "patch", "--allow-unmatched", "-p", policyFile)
		if patched.Code == 0 {
			compared++
			want := admit(patched.Stdout, map[string]string{admission.PingAnnotation: ""}) // the webhook leaves this one alone
			want.VolumeMounts, hooked.VolumeMounts = nil, nil
			testkit.Equal(t, policies[i]+"\n"+pods[i], encode(t, &want), encode(t, &hooked))
		}
	}
	if compared < cases/2 {
		t.Errorf("only %d cases were compared", compared)
	}
}

func encode[T any](t *testing.T, value *T) string {
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAPreviewIsOrderedAmongTheClustersPolicies(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(
		policy("b", "livenessProbe: {timeoutSeconds: 9, periodSeconds: 7}"),
		policy("c", "livenessProbe: {failureThreshold: 8}"),
		policy("d", "livenessProbe: {httpGet: {port: absent}}"),
	)
	s.awaitAdmitted(pod("name: p", httpProbe), `"failureThreshold":8`)
	s.awaitAdmitted(pod("name: p", httpProbe), slowed)
	s.apply(pod("name: p", httpProbe))
	edited := testkit.Write(t, t.TempDir()+"/b.yaml", policy("b", "livenessProbe: {timeoutSeconds: 4, failureThreshold: 5}"))
	testkit.Contains(t, s.probesmith("explain", "--live", "-p", edited, "-o", "json"),
		`"periodSeconds":10,"timeoutSeconds":4,"successThreshold":1,"failureThreshold":8`)
	testkit.Contains(t, s.probesmith("explain", "--live", "-p", edited), "policy c, in the cluster")
}
