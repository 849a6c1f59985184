package kustomize

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// mostIncludes bounds the work for one build, in which each kustomization counts as often as it is included.
const mostIncludes = 5_000

// plan is all that one build will read. It is made before kustomize runs, which is then served nothing else.
type plan struct {
	store *store
	top   *recipe
	// bounds is the real folder that reading keeps to, or is empty.
	bounds string
	// recipes holds the kustomizations by their folders, and files holds them and all the others by their real paths.
	recipes map[string]*recipe
	files   map[string]*text
	// steps are in the order in which kustomize takes them.
	steps []step
	// verbatim holds the texts that get no stamp, and targeted the patches that may apply whatever their own kind is.
	verbatim, targeted map[*text]bool
	// copiers holds the targets of each kustomization's replacements.
	copiers map[*recipe][]*copier
	// sourceKinds holds the kinds that a var or a replacement reads from.
	sourceKinds map[string]bool
	// hasSchema says that a kustomization brings an OpenAPI schema of its own.
	hasSchema bool
	// fault is the first reason why it cannot be built, or nil.
	fault *fault

	// entered holds the kustomizations that are being followed, and includes counts all so far.
	entered  []*recipe
	includes int
}

// step is a file of resources, a patch, or the target of a replacement.
type step struct {
	// by is the kustomization that lists it.
	by   *recipe
	text *text
	// patch is nil for resources.
	patch *patchEntry
	// copier is set in the place of text.
	copier *copier
}

// newPlan goes on after a fault, so that the plan has all the files that can be found.
func newPlan(s *store, top *recipe, bounds string) *plan {
	p := &plan{
		store:       s,
		top:         top,
		bounds:      bounds,
		recipes:     map[string]*recipe{},
		files:       map[string]*text{},
		verbatim:    map[*text]bool{},
		targeted:    map[*text]bool{},
		copiers:     map[*recipe][]*copier{},
		sourceKinds: map[string]bool{},
	}
	p.follow(top, p.addRecipe)
	return p
}

func (p *plan) fail(cause faultCause, in *recipe, reference string) {
	p.fault = cmp.Or(p.fault, &fault{faultCause: cause, in: in, reference: reference})
}

// follow notes a kustomization, and has add go through what it lists.
func (p *plan) follow(r *recipe, add func(*recipe)) {
	p.recipes[r.folder] = r
	if r.file != nil && !p.isInBounds(r.file.path) {
		p.fail(outOfBounds, p.includer(), "")
		return
	}
	if r.file != nil {
		p.files[r.file.path] = r.file
	}
	if r.err != nil {
		p.fail(refused(r.err), r, "")
	}
	p.includes++
	if p.includes > mostIncludes {
		p.fail(tooManyIncludes, p.top, "")
		return
	}
	p.entered = append(p.entered, r)
	add(r)
	p.entered = p.entered[:len(p.entered)-1]
}

// includer returns nil for the kustomization at the top.
func (p *plan) includer() *recipe {
	if len(p.entered) == 0 {
		return nil
	}
	return p.entered[len(p.entered)-1]
}

func (p *plan) addRecipe(r *recipe) {
	for _, reference := range r.spec.Resources {
		if file := p.include(r, reference, p.addRecipe); file != nil {
			p.steps = append(p.steps, step{by: r, text: file})
		}
	}
	for _, reference := range r.spec.Components {
		p.include(r, reference, p.addRecipe)
	}
	for i := range r.patches {
		p.addPatch(r, &r.patches[i])
	}
	p.addReplacements(r)
	for _, item := range slices.Concat(r.spec.Generators, r.spec.Transformers, r.spec.Validators) {
		p.addPlugins(r, item)
	}
	for _, reference := range r.dataFiles() {
		p.addData(r, reference)
	}
	for _, variable := range r.spec.Vars { //nolint:staticcheck // kustomize still takes its deprecated fields
		p.sourceKinds[variable.ObjRef.Kind] = true
	}
	if len(r.spec.HelmCharts)+len(r.spec.HelmChartInflationGenerator) > 0 {
		p.fail(inflatesChart, r, "helmChart")
	}
	p.hasSchema = p.hasSchema || len(r.spec.OpenAPI) > 0
}

func (p *plan) addPatch(r *recipe, patch *patchEntry) {
	content := patch.inline
	if patch.Path != "" {
		content = p.open(r, patch.Path)
	}
	if content == nil {
		return
	}
	p.steps = append(p.steps, step{by: r, text: content, patch: patch})
	if patch.Target != nil || patch.list == "" {
		p.targeted[content] = true
	}
}

func (p *plan) addData(r *recipe, reference string) *text {
	file := p.open(r, reference)
	if file != nil {
		p.verbatim[file] = true
	}
	return file
}

// include follows a reference to a folder, and returns the file that any other leads to.
func (p *plan) include(r *recipe, reference string, add func(*recipe)) *text {
	path, isLocal := p.locate(r, reference)
	if !isLocal {
		return nil
	}
	if p.store.file(path) != nil || !source.IsFolder(path) {
		return p.open(r, reference)
	}
	switch base := p.store.recipeIn(path); {
	case slices.ContainsFunc(p.entered, func(outer *recipe) bool { return outer.folder == path }):
		p.fail(cycle, r, reference)
	case base == nil:
		p.fail(missing("a folder that has no kustomization"), r, reference)
	default:
		p.follow(base, add)
	}
	return nil
}

// open returns nil for a file that cannot be had.
func (p *plan) open(r *recipe, reference string) *text {
	path, isLocal := p.locate(r, reference)
	if !isLocal {
		return nil
	}
	file := p.store.file(path)
	if file == nil {
		p.fail(missing("a file that does not exist"), r, reference)
		return nil
	}
	p.files[path] = file
	return file
}

// locate returns the real path that a reference leads to, unless it is remote or out of bounds.
func (p *plan) locate(r *recipe, reference string) (path string, isLocal bool) {
	if isRemote(reference) {
		p.fail(remote, r, reference)
		return "", false
	}
	path = p.store.resolve(r.folder, reference)
	if !p.isInBounds(path) {
		p.fail(outOfBounds, r, reference)
		return "", false
	}
	return path, true
}

func (p *plan) isInBounds(path string) bool { return p.bounds == "" || source.IsWithin(path, p.bounds) }

// restrictions returns where the files of a kustomization may be. Flux takes them from anywhere in the repository.
func (p *plan) restrictions() types.LoadRestrictions {
	if p.top.isComposed {
		return types.LoadRestrictionsNone
	}
	return types.LoadRestrictionsRootOnly
}
