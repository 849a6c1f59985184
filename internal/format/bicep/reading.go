package bicep

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/arm"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// reading is one pass over Bicep files. Each deployment is a unit.
type reading struct {
	inputs      []*file
	varFiles    []*source.File
	builds      []*build
	deployments []*deployment
	// passedOver holds the parameter files that give way to --var-file.
	passedOver []*file
	// isUsed has the real path of each file that went into a template. isCalled has those of the modules among them.
	isUsed, isCalled map[string]bool

	// outcomes holds what came of each unit that has been asked for.
	outcomes sync.Map
}

type outcome struct {
	unread []model.Unread
	err    error
}

func (r *reading) noteUsed() {
	r.isUsed = map[string]bool{}
	r.isCalled = map[string]bool{}
	for _, d := range r.deployments {
		if d.result == nil || d.err != nil {
			continue
		}
		for _, f := range d.result.files {
			r.isUsed[f.real] = true
			for _, module := range modulesOf(f) {
				r.isCalled[module.real] = true
			}
		}
		for _, path := range d.result.loaded {
			r.isUsed[path] = true
		}
		if d.parameters != nil {
			for _, f := range reach([]*file{d.parameters}, usedByParameters) {
				r.isUsed[f.real] = true
			}
		}
	}
}

// usedByParameters is [usedBy] without the template that a parameter file is for.
func usedByParameters(f *file) []*file {
	return f.targets(func(l *link) bool { return l.keyword() != "using" })
}

// Sizes implements [format.Reading].
func (r *reading) Sizes() []int {
	sizes := make([]int, len(r.deployments))
	for i, d := range r.deployments {
		sizes[i] = len(d.entry.Text)
	}
	return sizes
}

// Unit implements [format.Reading].
func (r *reading) Unit(i int) *format.Unit {
	d := r.deployments[i]
	if d.result == nil || d.err != nil {
		return nil
	}
	unit, err := r.unitOf(d)
	if err != nil {
		r.outcomes.Store(d, outcome{err: err})
		return nil
	}
	r.outcomes.Store(d, outcome{unread: unit.Unread})
	return unit
}

func (r *reading) unitOf(d *deployment) (*format.Unit, error) {
	doc, err := d.result.parse()
	if err != nil {
		return nil, err
	}
	unit, err := arm.ReadCompiled(doc, newLocator(doc.Root, d.entry), slices.Concat(d.parameterFiles, r.varFiles))
	if err != nil {
		return nil, err
	}
	unit.Edits = func() ([]source.Edit, error) { return nil, nil }
	for _, pod := range unit.Pods {
		pod.Assembled = true
		if d.parameters != nil {
			pod.Notes = append(pod.Notes, "the parameters come from "+d.parameters.Name)
		}
		for _, c := range pod.Containers {
			c.Site = site{Site: c.Site, container: c.Name}
		}
	}
	for _, module := range d.result.leftOut {
		if module.mayLeadToApp() {
			unit.Unread = append(unit.Unread, module.unread())
		}
	}
	return unit, nil
}

// Coverage implements [format.Reading].
func (r *reading) Coverage() (coverage format.Coverage) {
	// isAccountedFor has the files that are read, or that something unread stands for.
	isAccountedFor := map[*file]bool{}
	for _, f := range r.passedOver {
		isAccountedFor[f] = true
	}
	for _, d := range r.deployments {
		if unread, files := d.failure(); files != nil {
			coverage.Unread = append(coverage.Unread, unread)
			for _, f := range files {
				isAccountedFor[f] = true
			}
		} else if stored, isVisited := r.outcomes.Load(d); isVisited {
			stored.(outcome).addTo(&coverage)
		}
	}
	for _, f := range r.inputs {
		switch {
		case r.isUsed[f.real]:
			coverage.Assemblies++
		case !isAccountedFor[f]:
			addUncompiled(f, &coverage)
		}
	}
	for path := range r.isUsed {
		if !(Format{}).Wants(path) { // what is unread in Bicep is said here, and would be taken back too
			coverage.Used = append(coverage.Used, path)
		}
	}
	coverage.Unread = withoutRepeats(coverage.Unread)
	return coverage
}

func (o outcome) addTo(coverage *format.Coverage) {
	coverage.Unread = append(coverage.Unread, o.unread...)
	if o.err != nil {
		coverage.Unreadable = append(coverage.Unreadable, o.err)
	}
}

// failure returns what stands for the files of a deployment that did not compile, and those files. They are nil for any other.
func (d *deployment) failure() (model.Unread, []*file) {
	culprit, err := d.entry, d.build.err
	if err == nil {
		culprit, err = d.parameters, d.err
	}
	if err == nil {
		return model.Unread{}, nil
	}
	starts := []*file{d.entry}
	if d.parameters != nil {
		starts = append(starts, d.parameters)
	}
	files := reach(starts, usedBy)
	unread := unreadAfter(err, culprit, files)
	unread.Named = slices.ContainsFunc(files, func(f *file) bool { return f.isNamed })
	return unread, files
}

// addUncompiled accounts for a file of the input that leads to no app.
func addUncompiled(f *file, coverage *format.Coverage) {
	at, hasSettings := firstSetting([]*file{f})
	isStray := f.isParameters() && f.template() == nil
	switch {
	case isStray && (hasSettings || f.isNamed):
		at.File = f.Name
		unread := model.Unread{Position: at, What: "Bicep", Cause: notForBicep.choose(hasSettings), Named: f.isNamed}
		coverage.Unread = append(coverage.Unread, unread)
	case hasSettings:
		coverage.Unread = append(coverage.Unread, model.Unread{Position: at, What: "Bicep", Cause: noApp.withSettings, Named: f.isNamed})
	case f.isNamed:
		coverage.Assemblies++
	}
}

// withoutRepeats keeps one of the entries that several deployments of a file have in common.
func withoutRepeats(all []model.Unread) []model.Unread {
	isListed := map[model.Unread]bool{}
	return slices.DeleteFunc(all, func(unread model.Unread) bool {
		isRepeat := isListed[unread]
		isListed[unread] = true
		return isRepeat
	})
}

// Takes implements [format.Taker]. Unless it is named, an ARM template is read through the Bicep that calls it or was built into it.
func (r *reading) Takes(f *format.File) bool {
	return f.Walked && (r.isCalled[f.Real] || r.isBuildOutput(f))
}

// isBuildOutput reports whether a file is what "bicep build" has made of a file that is read.
func (r *reading) isBuildOutput(f *format.File) bool {
	stem, isJSON := strings.CutSuffix(f.Real, ".json")
	if !isJSON {
		return false
	}
	origin := stem + bicepExtension
	if filepath.Base(stem) == "azuredeploy" && !source.IsRegular(origin) { // the convention of Azure's quickstart templates
		origin = filepath.Join(filepath.Dir(stem), "main"+bicepExtension)
	}
	const headBytes = 4096
	return r.isUsed[origin] && generatedByBicep().Match(f.Text[:min(len(f.Text), headBytes)])
}

var generatedByBicep = lazy.Regexp(`"_generator":\s*\{\s*"name":\s*"bicep"`)

// Lends implements [format.Taker].
func (*reading) Lends(*format.File) bool { return false }

// Settles implements [format.Taker].
func (*reading) Settles(*model.Unread) bool { return false }
