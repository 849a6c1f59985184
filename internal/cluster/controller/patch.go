package controller

import (
	"cmp"
	"encoding/json"
	"maps"
	"strconv"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/probe/engine"
)

// patchFor returns a JSON patch, or nil if nothing changes. It touches only the
// fields that change, so those that are newer than our types survive.
func patchFor(pod *corev1.Pod, decisions []admission.Decision, trace *admission.Trace) ([]byte, error) {
	var operations []jsonpatch.Operation
	for i := range decisions {
		inits := len(pod.Spec.InitContainers)
		path := "/spec/initContainers/" + strconv.Itoa(i)
		if i >= inits {
			path = "/spec/containers/" + strconv.Itoa(i-inits)
		}
		for _, k := range engine.Kinds() {
			if d := &decisions[i]; d.Changed(k) {
				changes, err := probeOperations(path+"/"+k.Key(), d.Before[k].Effective(), d.After[k].Effective())
				if err != nil {
					return nil, err
				}
				operations = append(operations, changes...)
			}
		}
	}

	text, err := fittingTrace(pod, trace)
	if err != nil {
		return nil, err
	}
	operations = append(operations, traceOperations(pod, text)...)
	if operations == nil {
		return nil, nil
	}
	return json.Marshal(operations)
}

// traceOperations sets the trace annotation to text. If text is empty, it takes away a trace that the pod came with.
func traceOperations(pod *corev1.Pod, text string) []jsonpatch.Operation {
	const annotations = "/metadata/annotations"
	path := annotations + "/" + strings.ReplaceAll(admission.TraceAnnotation, "/", "~1")
	_, isForged := pod.Annotations[admission.TraceAnnotation]
	switch {
	case text != "" && len(pod.Annotations) == 0:
		return []jsonpatch.Operation{jsonpatch.NewOperation("add", annotations, map[string]string{admission.TraceAnnotation: text})}
	case text != "":
		return []jsonpatch.Operation{jsonpatch.NewOperation("add", path, text)}
	case isForged:
		return []jsonpatch.Operation{jsonpatch.NewOperation("remove", path, nil)}
	}
	return nil
}

// probeOperations goes by effective probes, which is what the API server has sent: it fills in the defaults first.
func probeOperations(path string, before, after *corev1.Probe) ([]jsonpatch.Operation, error) {
	if before == nil {
		return []jsonpatch.Operation{jsonpatch.NewOperation("add", path, after)}, nil
	}
	if after == nil {
		return []jsonpatch.Operation{jsonpatch.NewOperation("remove", path, nil)}, nil
	}
	was, wasErr := json.Marshal(before)
	now, nowErr := json.Marshal(after)
	operations, err := jsonpatch.CreatePatch(was, now)
	for i := range operations {
		operation := &operations[i]
		// "add" also replaces a member of an object, and does not fail if an earlier webhook has left it out.
		if operation.Operation == "replace" && !endsInIndex(operation.Path) {
			operation.Operation = "add"
		}
		operation.Path = path + operation.Path
	}
	return operations, cmp.Or(wasErr, nowErr, err)
}

// endsInIndex reports whether a JSON pointer is to an item of a list.
func endsInIndex(pointer string) bool {
	_, err := strconv.Atoi(pointer[strings.LastIndex(pointer, "/")+1:])
	return err == nil
}

// fittingTrace returns as much of the trace as keeps the pod's annotations within
// their limit, since the API server would refuse the pod.
func fittingTrace(pod *corev1.Pod, trace *admission.Trace) (string, error) {
	if trace == nil {
		return "", nil
	}
	annotations := map[string]string{}
	maps.Copy(annotations, pod.Annotations)
	for _, candidate := range []*admission.Trace{trace, {Version: trace.Version, Policies: trace.Policies}} {
		text, err := json.Marshal(candidate)
		annotations[admission.TraceAnnotation] = string(text)
		if err != nil || apivalidation.ValidateAnnotationsSize(annotations) == nil {
			return string(text), err
		}
	}
	return "", nil
}
