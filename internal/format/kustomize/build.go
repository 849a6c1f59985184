package kustomize

import (
	"cmp"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// build is one kustomization that nothing includes, or one Flux Kustomization.
type build struct {
	plan *plan
	// flux is nil for a plain kustomization.
	flux *fluxKustomization
	// isNamed says that the user has given its path.
	isNamed bool

	// fault is set if it cannot be built, and otherwise manifests and objects are.
	fault     *fault
	manifests []byte
	objects   []*object
	// byRef and variableSources index the objects.
	byRef           map[model.Ref]*object
	variableSources variableSources
}

// object is one that has been built.
type object struct {
	model.Ref
	build *build
	// builtName is its name before Flux substitutes variables.
	builtName string
	content   []byte
	// unsubstituted is its content before that. It is nil unless Flux substitutes in it.
	unsubstituted []byte
	stamps        stamps
	// trace returns nil for an object that comes from no file, such as a generated one.
	trace func() *traced
}

// newBuild plans that of a plain kustomization.
func newBuild(s *store, top *recipe) *build {
	return &build{plan: newPlan(s, top, source.RepositoryRoot(top.folder))}
}

// run tries each way of serving the files in turn, until one builds.
func (b *build) run(ways ...serving) {
	b.fault = b.plan.fault
	if b.fault != nil {
		return
	}
	if err := b.plan.checkTexts(); err != nil {
		b.fault = &fault{faultCause: refused(err)}
		return
	}
	if slices.ContainsFunc(ways, func(how serving) bool { return b.runAs(how) == nil }) {
		return
	}
	b.fault = b.findFault()
	b.dropObjects()
}

// findFault says why kustomize has failed. For invalid YAML, kustomize's own error names no line, and often no file.
func (b *build) findFault() *fault {
	if err := b.plan.firstSyntaxError(); err != nil {
		finding := model.FindingFromError(err)
		return &fault{faultCause: invalidYAML(finding.Message), at: finding.Position}
	}
	if err := b.runAs(serving{secretless: true}); err != nil {
		return &fault{faultCause: refused(err).relativeTo(b.plan.store.workingFolder)}
	}
	return &fault{faultCause: badSecret}
}

func (b *build) runAs(how serving) error {
	built, err := b.plan.run(newServer(b.plan, how))
	if err != nil {
		return err
	}
	b.dropObjects()
	for _, r := range built.Resources() {
		o, err := b.newObject(r)
		if err != nil {
			return err
		}
		b.addObject(o)
	}
	return nil
}

func (b *build) dropObjects() {
	b.manifests = nil
	b.objects = nil
	b.byRef = map[model.Ref]*object{}
	b.variableSources = variableSources{}
}

func (b *build) addObject(o *object) {
	if len(b.objects) > 0 {
		b.manifests = append(b.manifests, "---\n"...)
	}
	b.manifests = append(b.manifests, o.content...)
	b.objects = append(b.objects, o)
	if b.byRef[o.Ref] == nil {
		b.byRef[o.Ref] = o
	}
	if holdsVariables(o.Kind) {
		b.variableSources.add(o.Workload, o.asVariableSource())
	}
}

// root parses the object as it has been built.
func (o *object) root() *node {
	root, _ := document.ParseValue(string(o.content))
	return root
}

func (b *build) newObject(r *resource.Resource) (_ *object, err error) {
	defer recoverAs(&err)
	o := &object{build: b, builtName: r.GetName(), stamps: takeStamps(r)}
	o.trace = sync.OnceValue(o.replay)
	o.APIVersion = r.GetApiVersion()
	o.Workload = model.Workload{Kind: r.GetKind(), Namespace: r.GetNamespace(), Name: r.GetName()}
	o.content, err = r.AsYAML()
	if err != nil || b.flux == nil || isSparedSubstitution(r) {
		return o, err
	}
	return o, b.flux.spec.PostBuild.substituteIn(o)
}

// find returns nil for an object that kustomize has not built.
func (b *build) find(ref model.Ref) *object { return b.byRef[ref] }

// position returns where the build is defined.
func (b *build) position() source.Position {
	if b.flux != nil {
		return b.flux.position
	}
	return source.Position{File: b.plan.store.nameOf(b.plan.top.file.path)}
}

// name is for messages.
func (b *build) name() string {
	if b.flux != nil {
		return b.flux.Kind + "/" + b.flux.Name
	}
	return b.position().File
}

// parent returns the build that a Flux Kustomization comes out of, or nil.
func (b *build) parent() *build {
	if b.flux == nil || b.flux.object == nil {
		return nil
	}
	return b.flux.object.build
}

// first returns the outermost of its parents, or itself.
func (b *build) first() *build {
	for b.parent() != nil {
		b = b.parent()
	}
	return b
}

// substitute returns a text as it is once Flux has filled in its variables.
func (b *build) substitute(written string) string {
	return cmp.Or(b.flux, &fluxKustomization{}).spec.PostBuild.substitute(written)
}

func succeeded(builds []*build) []*build {
	return slices.DeleteFunc(slices.Clone(builds), func(b *build) bool { return b.fault != nil })
}
