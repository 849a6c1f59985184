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
		path, inits := "/spec/initContainers/"+strconv.Itoa(i), len(pod.Spec.InitContainers)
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
	path := "/metadata/annotations/" + strings.ReplaceAll(admission.TraceAnnotation, "/", "~1")
	switch _, forged := pod.Annotations[admission.TraceAnnotation]; {
	case text != "" && len(pod.Annotations) == 0:
		operations = append(operations, jsonpatch.NewOperation("add", "/metadata/annotations", map[string]string{admission.TraceAnnotation: text}))
	case text != "":
		operations = append(operations, jsonpatch.NewOperation("add", path, text))
	case forged:
		operations = append(operations, jsonpatch.NewOperation("remove", path, nil))
	}
	if err != nil || operations == nil {
		return nil, err
	}
	return json.Marshal(operations)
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
		if _, inList := strconv.Atoi(operation.Path[strings.LastIndex(operation.Path, "/")+1:]); operation.Operation == "replace" && inList != nil {
			operation.Operation = "add"
		}
		operation.Path = path + operation.Path
	}
	return operations, cmp.Or(wasErr, nowErr, err)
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
