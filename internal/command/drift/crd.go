package drift

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// CRDs compares the probe fields of each CRD from a file with those of the cluster's.
func CRDs(crds []*operator.CRD) (findings []model.Finding) {
	for _, file := range crds {
		i := slices.IndexFunc(crds, func(other *operator.CRD) bool { return other.Live && other.Name == file.Name })
		if file.Live || i < 0 {
			continue
		}
		c := crdComparison{file: file, installed: crds[i]}
		c.compare()
		findings = append(findings, c.findings...)
	}
	return findings
}

// crdComparison collects the differences between a CRD in a file and the cluster's CRD of the same name.
type crdComparison struct {
	file, installed *operator.CRD
	findings        []model.Finding
}

func (c *crdComparison) compare() {
	for i := range c.installed.Places {
		place := &c.installed.Places[i]
		if c.file.PlaceAt(place.Version, place.Path) == nil {
			c.note(place, "", nameOf(place), presence(false), presence(true))
		}
	}
	for i := range c.file.Places {
		place := &c.file.Places[i]
		installed := c.installed.PlaceAt(place.Version, place.Path)
		if installed == nil {
			c.note(place, "", nameOf(place), presence(true), presence(false))
			continue
		}
		inFile, inCluster := presence(len(place.Handlers) > 0), presence(len(installed.Handlers) > 0)
		c.note(place, engine.FieldHandler, "the handler of "+nameOf(place), inFile, inCluster)
		for _, f := range engine.NumberFields() {
			c.compareNumber(place, installed, f)
		}
	}
}

func (c *crdComparison) compareNumber(place, installed *operator.Place, f engine.Field) {
	name := nameOf(place) + "." + string(f)
	ours, inFile := place.Numbers[f]
	theirs, inCluster := installed.Numbers[f]
	if inFile != inCluster {
		c.note(place, f, name, presence(inFile), presence(inCluster))
		return
	}
	c.note(place, f, "the default of "+name, quantity(ours.Default), quantity(theirs.Default))
	c.note(place, f, "the minimum of "+name, quantity(ours.Minimum), quantity(theirs.Minimum))
	c.note(place, f, "the maximum of "+name, quantity(ours.Maximum), quantity(theirs.Maximum))
	c.note(place, f, "the described default of "+name, quantity(ours.Described), quantity(theirs.Described))
}

// note adds a finding if the two values differ. field is empty for a place as a whole.
func (c *crdComparison) note(place *operator.Place, field engine.Field, what string, inFile, inCluster model.Quantity) {
	if inFile == inCluster {
		return
	}
	message := fmt.Sprintf("%s is %s in this file, and %s in the cluster", what, inFile, inCluster)
	f := finding(&installedCRDDiffers, message, inFile, inCluster)
	f.Position = cmp.Or(place.Numbers[field].Position, c.file.Position)
	f.Field = string(field)
	f.Workload = model.Workload{Kind: "CustomResourceDefinition", Name: c.file.Name}
	if len(place.Kinds) == 1 {
		f.Probe = place.Kinds[0].String()
	}
	c.findings = append(c.findings, f)
}

func nameOf(place *operator.Place) string { return place.Version + " " + place.Path }

func presence(present bool) model.Quantity {
	if present {
		return model.Words("present")
	}
	return model.Quantity{}
}

func quantity(value *int64) model.Quantity {
	if value == nil {
		return model.Quantity{}
	}
	return model.Number(*value)
}
