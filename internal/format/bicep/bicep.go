// Package bicep reads Azure Container Apps in Bicep. The user's own compiler makes an ARM template of a file, and package arm
// reads that. This package chooses what to compile, shields the compiler from the repository, and finds each value's line again.
package bicep

import (
	"slices"
	"time"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/arm"
	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

const (
	bicepExtension      = ".bicep"
	parametersExtension = ".bicepparam"
)

// Format is .bicep and .bicepparam files.
type Format struct {
	// TimeLimit is for one run of the compiler. Zero means two minutes.
	TimeLimit time.Duration
}

// Name implements [format.Format].
func (Format) Name() string { return "Bicep" }

// Wants implements [format.Format].
func (Format) Wants(fileName string) bool {
	return hasExtension(fileName, bicepExtension) || hasExtension(fileName, parametersExtension)
}

// Claims implements [format.Format].
func (f Format) Claims(file *format.File) bool { return f.Wants(file.Name) }

// Read implements [format.Format]. It compiles here, since only the outcome tells which templates are left to other formats.
func (f Format) Read(in *format.Input) format.Reading {
	r := &reading{varFiles: in.VarFiles}
	var p project
	for _, input := range in.Files {
		if !input.InUnread {
			added := p.add(input.File)
			added.isNamed = !input.Walked
			r.inputs = append(r.inputs, added)
		}
	}
	p.link()
	r.plan()
	c := findCompiler(f.TimeLimit)
	var tasks []func()
	for _, b := range r.builds {
		tasks = append(tasks, func() { b.result, b.err = c.compile(b.entry) })
	}
	for _, d := range r.deployments {
		if d.parameters != nil {
			tasks = append(tasks, func() { d.parameterFiles, d.err = c.compileParameters(d.parameters) })
		}
	}
	parallel.For(len(tasks), func(i int) { tasks[i]() })
	r.noteUsed()
	return r
}

// build is the one compilation of a file.
type build struct {
	entry  *file
	result *compiled
	err    error
}

// deployment is a file, read with the values of one parameter file or with none.
type deployment struct {
	*build
	// parameters is nil, or a .bicepparam file of the input. It compiles to parameterFiles, or to err.
	parameters     *file
	parameterFiles []*source.File
	err            error
}

// plan chooses the deployments: one for each parameter file, and one for each other file that nothing in the input calls.
func (r *reading) plan() {
	builds := map[*file]*build{}
	deploy := func(entry, parameters *file) {
		if builds[entry] == nil {
			builds[entry] = &build{entry: entry}
			r.builds = append(r.builds, builds[entry])
		}
		r.deployments = append(r.deployments, &deployment{build: builds[entry], parameters: parameters})
	}
	var leading []*file
	for _, f := range r.inputs {
		switch entry := f.template(); {
		case f.isBicep() && f.leadsToApp:
			leading = append(leading, f)
		case entry == nil || !entry.leadsToApp:
		case !f.isNamed && r.isGivenParameters(entry):
			r.passedOver = append(r.passedOver, f)
			leading = append(leading, entry)
		default:
			deploy(entry, f)
			leading = append(leading, entry)
		}
	}
	isCalled := map[*file]bool{}
	for _, f := range reach(leading, modulesOf) {
		for _, module := range modulesOf(f) {
			isCalled[module] = true
		}
	}
	// What is left after the files that nothing calls is in a cycle, which the compiler reports.
	uncalled := slices.DeleteFunc(slices.Clone(leading), func(f *file) bool { return isCalled[f] })
	isCovered := map[*file]bool{}
	for _, f := range slices.Concat(uncalled, leading) {
		if isCovered[f] {
			continue
		}
		if builds[f] == nil {
			deploy(f, nil)
		}
		for _, covered := range reach([]*file{f}, modulesOf) {
			isCovered[covered] = true
		}
	}
}

// template returns the Bicep file that a parameter file is for, or nil.
func (f *file) template() *file {
	using := f.linkBy("using")
	if !f.isParameters() || using == nil || using.target == nil || !using.target.isBicep() {
		return nil
	}
	return using.target
}

// isGivenParameters reports whether the user has chosen a file's parameters with --var-file.
func (r *reading) isGivenParameters(entry *file) bool {
	return slices.ContainsFunc(r.varFiles, func(given *source.File) bool { return arm.GivesParameters(given, entry.Name) })
}
