package drift

import (
	"fmt"

	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// againstResource compares one probe, which may be absent, with what its resource asks and its CRD promises.
func againstResource(pod *model.Pod, c *model.Container, k engine.Kind, p *engine.Resolved) (findings []model.Finding) {
	b := operator.Of(c.Site)
	if b == nil || b.Object == nil || b.Path(k) == "" {
		return nil
	}
	has := "the pods have"
	if pod.Object.Kind == "" {
		has = "the pods will have"
	} else if !pod.IsPod() {
		has = "the pod template has"
	}
	resource, actual := b.Ref.Kind+"/"+b.Ref.Name, valuesOf(p)
	notInPod := func(f engine.Field, path string, asked, got model.Quantity) {
		found := finding(&settingNotInPod, fmt.Sprintf("%s asks for %s %s, and %s %s", resource, f, asked, has, got), asked, got)
		found.Field = string(f)
		found.Position, found.Excerpt = b.Quote(k, path, model.Value)
		findings = append(findings, found)
	}

	asked := b.Asked(k)
	if asked != nil && asked.Actions != nil && !p.HasHandler(&asked.Actions[0]) {
		notInPod(engine.FieldHandler, string(asked.Actions[0].Type), describeHandler(asked.Actions[:1]), actual[0])
	}
	for i, f := range comparedFields[1:] {
		got := actual[i+1]
		if b.Asks(k, f) {
			if value, _ := asked.Get(f); model.Number(value) != got {
				notInPod(f, string(f), model.Number(value), got)
			}
		} else if derived, set := b.Derived(k, f); set {
			if model.Number(derived) != got {
				notInPod(f, "", model.Number(derived), got)
			}
		} else if found, differs := againstPromise(b, k, f, got, has); differs && p != nil {
			findings = append(findings, found)
		}
	}
	return findings
}

// againstPromise looks at a number that the resource does not set.
func againstPromise(b *operator.Binding, k engine.Kind, f engine.Field, got model.Quantity, has string) (found model.Finding, differs bool) {
	place := b.Promised(k)
	if place == nil {
		return found, false
	}
	promise := place.Numbers[f]
	switch path, missing := b.MissingParent(k); {
	case promise.Default != nil && model.Number(*promise.Default) == got:
		return found, false
	case promise.Default != nil && missing:
		found = finding(&defaultNeverApplies,
			fmt.Sprintf("the CRD's default of %d for %s never applies, because %s/%s has no %s; %s %s", *promise.Default, f, b.Ref.Kind, b.Ref.Name, path, has, got),
			model.Number(*promise.Default), got)
	case promise.Default != nil:
		found = finding(&documentedDefaultDiffers, fmt.Sprintf("the CRD's default for %s is %d, and %s %s", f, *promise.Default, has, got), model.Number(*promise.Default), got)
	case promise.Described != nil && model.Number(*promise.Described) != got:
		found = finding(&documentedDefaultDiffers,
			fmt.Sprintf("the CRD's description says that %s defaults to %d, but the default is in the code of %s, and %s %s", f, *promise.Described, b.Operator(), has, got),
			model.Number(*promise.Described), got)
	default:
		return found, false
	}
	found.Field, found.Position = string(f), promise.Position
	found.Hint = fmt.Sprintf("write the value that you want in %s/%s at %s.%s; explain prints the command", b.Ref.Kind, b.Ref.Name, b.Path(k), f)
	return found, true
}
