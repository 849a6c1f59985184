package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/apiserver"
)

const (
	podsPerWorkload = 10
	namespaces      = 200
	// One workload in statefulEvery is a StatefulSet, whose pods differ in their labels. The others are Deployments.
	statefulEvery = 10
	// One pod in unreadyEvery becomes unready when the cluster's outage begins.
	unreadyEvery = 5
)

// namespaceAndPolicy takes the namespace's name.
const namespaceAndPolicy = `
apiVersion: v1
kind: Namespace
metadata: {name: %[1]s}
---
apiVersion: probesmith.dev/v1alpha1
kind: ProbePolicy
metadata: {name: slow, namespace: %[1]s}
spec: {containers: [{name: app, livenessProbe: {timeoutSeconds: 5}}]}
`

// largeCluster makes each pod as it is asked for, and sends it in protobuf as a real API server does.
type largeCluster struct {
	api  *apiserver.Server
	pods int
	// streams says that a watch may start with the existing pods. Otherwise the client lists them in pages.
	streams bool
	// outage is closed to make some pods unready.
	outage chan struct{}

	example corev1.Pod
	codec   runtime.Encoder
}

func newLargeCluster(t testing.TB, pods int, streams bool) *largeCluster {
	text, err := os.ReadFile("testdata/pod.yaml")
	if err != nil {
		t.Fatal(err)
	}
	c := &largeCluster{
		api:     apiserver.New(t, apiserver.PolicyCRDs, installed, fmt.Sprintf(endpoints, true)),
		pods:    pods,
		streams: streams,
		outage:  make(chan struct{}),
		example: testkit.DecodeYAML[corev1.Pod](t, string(text)),
		codec:   protobuf.NewSerializer(scheme.Scheme, scheme.Scheme),
	}
	// The managed fields are about as long as what they describe. The controller does not read them.
	for _, part := range []any{c.example.Spec, c.example.Status} {
		fields, _ := json.Marshal(part)
		entry := metav1.ManagedFieldsEntry{Manager: "kubelet", FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(string(fields))}
		c.example.ManagedFields = append(c.example.ManagedFields, entry)
	}
	for workload := range pods / podsPerWorkload {
		if workload < namespaces {
			c.api.Apply(fmt.Sprintf(namespaceAndPolicy, workloadMeta(workload).Namespace))
		}
		c.addWorkload(workload)
	}
	c.api.Handle("GET /api/v1/pods", c.servePods)
	return c
}

func uid(name string) types.UID { return types.UID(fmt.Sprintf("%036s", name)) }

func ownedBy(kind, name string) []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: kind, Name: name, UID: uid(name), Controller: new(true)}}
}

func workloadMeta(workload int) metav1.ObjectMeta {
	name := fmt.Sprint("checkout-", workload)
	return metav1.ObjectMeta{
		Name:      name,
		Namespace: fmt.Sprint("team-", workload%namespaces),
		UID:       uid(name),
		Labels: map[string]string{
			"app.kubernetes.io/name":       name,
			"app.kubernetes.io/instance":   name,
			"app.kubernetes.io/version":    "1.24.3",
			"app.kubernetes.io/managed-by": "Helm",
			"helm.sh/chart":                "service-4.2.0",
		},
	}
}

// revisions are the hashes of each Deployment's ReplicaSets. The first has the pods.
var revisions = [...]string{"7d4b9c6f58", "5c8f7b9d64"}

func (c *largeCluster) addWorkload(workload int) {
	add := func(kind string, meta metav1.ObjectMeta) {
		text, _ := json.Marshal(map[string]any{"apiVersion": "apps/v1", "kind": kind, "metadata": meta})
		c.api.Apply(string(text))
	}
	if workload%statefulEvery == 0 {
		add("StatefulSet", workloadMeta(workload))
		return
	}
	add("Deployment", workloadMeta(workload))
	for _, revision := range revisions {
		meta := workloadMeta(workload)
		meta.OwnerReferences = ownedBy("Deployment", meta.Name)
		meta.Name += "-" + revision
		meta.UID = uid(meta.Name)
		meta.Labels["pod-template-hash"] = revision
		add("ReplicaSet", meta)
	}
}

// pod returns a pod that shares its spec and its status with the example.
func (c *largeCluster) pod(i int) *corev1.Pod {
	workload := i / podsPerWorkload
	owner := workloadMeta(workload)
	pod := c.example
	pod.Namespace = owner.Namespace
	pod.UID = uid(strconv.Itoa(i))
	pod.ResourceVersion = "1"
	pod.Labels = owner.Labels
	if workload%statefulEvery == 0 {
		pod.Name = fmt.Sprint(owner.Name, "-", i%podsPerWorkload)
		pod.OwnerReferences = ownedBy("StatefulSet", owner.Name)
		pod.Labels["statefulset.kubernetes.io/pod-name"] = pod.Name
	} else {
		pod.Name = fmt.Sprintf("%s-%s-%05d", owner.Name, revisions[0], i%podsPerWorkload)
		pod.OwnerReferences = ownedBy("ReplicaSet", owner.Name+"-"+revisions[0])
		pod.Labels["pod-template-hash"] = revisions[0]
	}
	return &pod
}

func (c *largeCluster) servePods(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	switch {
	case !query.Has("watch"):
		c.listPods(w, r)
	case query.Has("sendInitialEvents") && !c.streams:
		http.Error(w, "the WatchList feature is off", http.StatusBadRequest)
	default:
		c.watchPods(w, r)
	}
}

func (c *largeCluster) listPods(w http.ResponseWriter, r *http.Request) {
	first, _ := strconv.Atoi(r.URL.Query().Get("continue"))
	limit, _ := strconv.Atoi(r.URL.Query().Get("limit"))
	page := &corev1.PodList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PodList"}, ListMeta: metav1.ListMeta{ResourceVersion: "1"}}
	end := c.pods
	if limit > 0 && first+limit < c.pods {
		end = first + limit
		page.Continue = strconv.Itoa(end)
	}
	for i := first; i < end; i++ {
		page.Items = append(page.Items, *c.pod(i))
	}
	w.Header().Set("Content-Type", runtime.ContentTypeProtobuf)
	_ = c.codec.Encode(page, w) // it fails only if the client has gone
}

func (c *largeCluster) watchPods(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", runtime.ContentTypeProtobuf+";stream=watch")
	send := func(kind watch.EventType, pod *corev1.Pod) {
		object, _ := runtime.Encode(c.codec, pod)
		event := metav1.WatchEvent{Type: string(kind), Object: runtime.RawExtension{Raw: object}}
		frame, _ := event.Marshal()
		_, _ = w.Write(binary.BigEndian.AppendUint32(nil, uint32(len(frame))))
		_, _ = w.Write(frame)
	}
	if r.URL.Query().Has("sendInitialEvents") {
		for i := range c.pods {
			send(watch.Added, c.pod(i))
		}
		end := metav1.ObjectMeta{ResourceVersion: "1", Annotations: map[string]string{metav1.InitialEventsAnnotationKey: "true"}}
		send(watch.Bookmark, &corev1.Pod{TypeMeta: c.example.TypeMeta, ObjectMeta: end})
	}
	_ = http.NewResponseController(w).Flush()

	select {
	case <-c.outage:
	case <-r.Context().Done():
		return
	}
	for i := 0; i < c.pods; i += unreadyEvery {
		pod := c.pod(i)
		pod.ResourceVersion = "2"
		pod.Status.Conditions = []corev1.PodCondition{
			{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: pod.CreationTimestamp},
		}
		send(watch.Modified, pod)
	}
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
}
