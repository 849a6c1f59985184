package pipeline

import (
	"cmp"
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Coverage says how much of an input was read. Its files are in the order of the input, and what is unread in that of files and lines.
type Coverage struct{ format.Coverage }

// Checked returns the counts that do not depend on what was found. A cluster's answers are not files to the user.
func (c *Coverage) Checked() model.Checked {
	checked := model.Checked{Files: c.Assemblies, Unreadable: len(c.Unreadable)}
	for _, file := range c.Files {
		if !file.Live {
			checked.Files++
		}
	}
	return checked
}

// turn is one unit of one format.
type turn struct{ format, unit, bytes int }

// Visit calls each, on every core, for every unit that can be read, and returns the results in order.
// label names the work on a progress bar. The error is for too large an input, or for [Options.Workloads] that name nothing.
func Visit[Result any](in *Input, label string, each func(*format.Unit) Result) ([]Result, *Coverage, error) {
	turns, bytes := in.turns()
	var progress Progress = noProgress{}
	if in.StartProgress != nil {
		progress = in.StartProgress(label, bytes)
	}
	defer progress.Stop()

	results := make([]Result, len(turns))
	used := make([][]string, len(turns))
	var present census
	var containers containerCount
	parallel.For(len(turns), func(i int) {
		if containers.isOverLimit() {
			return
		}
		t := turns[i]
		if unit := in.readings[t.format].Unit(t.unit); unit != nil && !in.isLent(unit) {
			unit.Format = in.formats[t.format]
			used[i] = unit.Used
			in.choose(unit, &present)
			containers.add(unit)
			in.complete(unit)
			results[i] = each(unit)
			if unit.Close != nil {
				unit.Close()
			}
		}
		progress.Add(t.bytes)
	})
	coverage := in.coverage(slices.Concat(used...))
	if containers.isOverLimit() {
		return nil, coverage, errTooManyContainers
	}
	if coverage.Unreadable != nil {
		return results, coverage, nil // a workload that seems absent may be in what cannot be read
	}
	return results, coverage, present.check(in.Workloads)
}

func (in *Input) isLent(unit *format.Unit) bool {
	return unit.Document != nil && in.lent[unit.Document.File().Name]
}

type noProgress struct{}

func (noProgress) Add(int) {}
func (noProgress) Stop()   {}

func (in *Input) turns() (turns []turn, bytes int) {
	for f, reading := range in.Readings() {
		if reading == nil {
			continue
		}
		sizes := reading.Sizes()
		turns = slices.Grow(turns, len(sizes))
		for i, size := range sizes {
			turns = append(turns, turn{format: f, unit: i, bytes: size})
			bytes += size
		}
	}
	return turns, bytes
}

// complete tells a unit's pods what the whole input knows of them.
func (in *Input) complete(unit *format.Unit) {
	for _, pod := range slices.Concat(unit.Pods, unit.Patches) {
		in.setNamespaceLabels(&pod.Subject)
		pod.ReadOnly = cmp.Or(pod.ReadOnly, in.readOnly[pod.Position.File])
		if !pod.Assembled && slices.ContainsFunc(in.readings, isBuilder) {
			pod.Builds = func() []model.Build { return in.buildsOf(pod) }
		}
	}
}

func isBuilder(reading format.Reading) bool {
	_, builds := reading.(format.Builder)
	return builds
}

func (in *Input) buildsOf(pod *model.Pod) (builds []model.Build) {
	for _, reading := range in.readings {
		if builder, isOne := reading.(format.Builder); isOne {
			builds = append(builds, builder.BuildsOf(pod)...)
		}
	}
	for i := range builds {
		in.setNamespaceLabels(&builds[i].Subject)
		if in.Workloads != nil { // a choice by name passes those over
			builds[i].Patches = append(builds[i].Patches, builds[i].Retargeted...)
		}
	}
	return builds
}

func (in *Input) setNamespaceLabels(subject *model.Subject) {
	subject.NamespaceLabels = in.labelsOf(cmp.Or(subject.Namespace, in.Namespace))
	subject.Unknown.NamespaceLabels = subject.NamespaceLabels == nil
}

// labelsOf returns nil for a namespace whose labels are not known.
func (in *Input) labelsOf(namespace string) map[string]string {
	for _, reading := range in.readings {
		lister, lists := reading.(format.NamespaceLister)
		if !lists {
			continue
		}
		if labels := lister.NamespaceLabels(namespace); labels != nil {
			return labels
		}
	}
	return in.NamespaceLabels
}

// coverage sums up that of the formats.
func (in *Input) coverage(usedByUnits []string) *Coverage {
	sum := &Coverage{}
	sum.Used = usedByUnits
	sum.Unreadable = slices.Concat(in.Errors, in.varFileErrors)
	sum.Unread = slices.Clone(in.unread)
	isRead := map[*source.File]bool{}
	for _, reading := range in.readings {
		if reading == nil {
			continue
		}
		part := reading.Coverage()
		sum.Unreadable = append(sum.Unreadable, part.Unreadable...)
		for _, unread := range part.Unread {
			if !in.isSettled(&unread, reading) {
				sum.Unread = append(sum.Unread, unread)
			}
		}
		sum.Used = append(sum.Used, part.Used...)
		sum.Assemblies += part.Assemblies
		for _, file := range part.Files {
			isRead[file] = !in.lent[file.Name]
		}
	}
	sum.Files = slices.DeleteFunc(in.Files(), func(file *source.File) bool { return !isRead[file] })
	in.settleUsed(sum)
	slices.SortStableFunc(sum.Unread, func(a, b model.Unread) int { return a.Position.Compare(b.Position) })
	return sum
}

// settleUsed takes back what is said to be unread in a file that an assembly has used. A values file that none has used is an error.
func (in *Input) settleUsed(sum *Coverage) {
	isUsed := map[string]bool{}
	for _, path := range sum.Used {
		isUsed[path] = true
	}
	if len(isUsed) > 0 {
		sum.Unread = slices.DeleteFunc(sum.Unread, func(u model.Unread) bool { return isUsed[source.RealPath(u.Position.File)] })
	}
	if files := in.Charts.ValuesFiles; len(files) > 0 && !isUsed[source.RealPath(files[0].Name)] {
		sum.Unreadable = append(sum.Unreadable, &source.Error{
			Message: "-f needs exactly one chart in the input",
			Hint:    "name the chart's folder or its archive",
		})
	}
}
