package controller

import (
	"context"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/cluster/admission"
)

// mutator is the webhook. It allows every pod, whatever goes wrong, which is
// why it is not controller-runtime's handler: that denies on an error or a panic.
type mutator struct {
	view *view
	// stopping ends when the replica is told to stop.
	stopping context.Context
}

const (
	// largestRequest is above the API server's own limit on an object.
	largestRequest = 8 << 20
	// lookUpTime keeps the answer well within the webhook's timeout of 2 s.
	lookUpTime = time.Second
)

// request is the part of an AdmissionRequest that is read.
type request struct {
	UID       types.UID               `json:"uid"`
	Kind      metav1.GroupVersionKind `json:"kind"`
	Operation admissionv1.Operation   `json:"operation"`
	Namespace string                  `json:"namespace"`
	DryRun    bool                    `json:"dryRun"`
	Object    jsontext.Value          `json:"object"`
}

// isSelfCheck reports whether the request is the one with which the leader checks that the API server reaches the webhook.
func (r *request) isSelfCheck() bool { return r.DryRun && r.Kind.Group == v1alpha1.Group }

func (m *mutator) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	var review struct {
		Request request `json:"request"`
	}
	response := &admissionv1.AdmissionResponse{Allowed: true}
	err := json.UnmarshalRead(io.LimitReader(r.Body, largestRequest), &review)
	response.UID = review.Request.UID
	if err == nil {
		err = m.admit(r.Context(), &review.Request, response)
	}

	result := "unchanged"
	if err != nil {
		result = "error"
		response.Patch = nil
		ctrl.Log.Error(err, "Let a pod through unchanged", "namespace", review.Request.Namespace)
	} else if response.Patch != nil {
		result = "patched"
		response.PatchType = new(admissionv1.PatchTypeJSONPatch)
	}
	if m.stopping.Err() != nil {
		w.Header().Set("Connection", "close") // the API server then dials a replica that stays
	}
	w.Header().Set("Content-Type", "application/json")
	answer := admissionv1.AdmissionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: "AdmissionReview"},
		Response: response,
	}
	if err := stdjson.NewEncoder(w).Encode(&answer); err != nil {
		ctrl.Log.Error(err, "Cannot answer the API server")
	}
	if !review.Request.isSelfCheck() {
		admissions.WithLabelValues(result).Observe(time.Since(start).Seconds())
	}
}

func (m *mutator) admit(ctx context.Context, req *request, response *admissionv1.AdmissionResponse) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	if !m.view.synced.Load() {
		return errors.New("the caches are not filled yet")
	}
	if req.isSelfCheck() {
		response.Warnings = []string{admission.PingPrefix}
		return nil
	}
	if req.Operation != admissionv1.Create || req.Kind.Kind != "Pod" {
		return fmt.Errorf("asked about %s of a %q", req.Operation, req.Kind.Kind)
	}
	pod := &corev1.Pod{}
	if err := json.Unmarshal(req.Object, pod); err != nil {
		return err
	}
	if _, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]; mirror {
		return nil // the kubelet runs its own copy
	}
	pod.Namespace = req.Namespace

	ctx, cancel := context.WithTimeout(ctx, lookUpTime)
	defer cancel()
	policies, err := m.view.policies(ctx)
	if err != nil {
		return err
	}
	if _, ping := pod.Annotations[admission.PingAnnotation]; ping && req.DryRun {
		response.Warnings = []string{admission.PingPrefix + policies.Digest(pod.Namespace)}
		return nil
	}
	var decisions []admission.Decision
	var trace *admission.Trace
	if len(policies.All) > 0 {
		decisions, trace = admission.Admit(admission.Read(pod), policies.Set, m.view.subject(ctx, pod, policies.Set, true))
	}
	for _, d := range decisions {
		for _, skip := range d.Skips {
			skips.WithLabelValues(skip.Reason).Inc()
		}
	}
	response.Patch, err = patchFor(pod, decisions, trace)
	return err
}
