package tfconfig

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Module is a root module, or one instance of a call. It is not safe for several goroutines, nor are the modules that it calls.
type Module struct {
	*evaluation
	root   *Root
	folder *folder
	// address is empty for the root, and else as in `module.app["a"].`.
	address string
	// callNames leads from the root to the module.
	callNames []string

	// caller is nil for the root. Otherwise call is the module block, and bound has its "each" or "count".
	caller *Module
	call   Block
	bound  *binding

	// values caches by "var.name", "local.name" or "output.name". One that is being worked out is cty.NilVal.
	values map[string]cty.Value
	// children caches the instances of each call, by its name.
	children map[string][]*Module
}

// evaluation is the state that a root module shares with all that it calls.
type evaluation struct {
	steps int
	// depth counts the values that are being worked out, one inside another.
	depth int
	// nodes counts those in the trees of all instances.
	nodes int
	// modules counts the instances of calls.
	modules int
	// loaded has the real path of each file that a function has read.
	loaded map[string]bool
	// isInTemplate says that templatefile is being evaluated.
	isInTemplate bool
	// watch is set while two configurations are compared.
	watch *watch
	err   error
}

func newModule(shared *evaluation, root *Root, f *folder) *Module {
	return &Module{evaluation: shared, root: root, folder: f, values: map[string]cty.Value{}}
}

// Err returns what has stopped evaluation, or nil. Every value since then is unknown.
func (m *Module) Err() error { return m.err }

// Errors returns those of the files that the module's values depend on: its overrides, and the root's variable files.
func (m *Module) Errors() []error {
	if m.caller != nil {
		return slices.Concat(m.caller.Errors(), m.folder.errs)
	}
	_, errs := m.root.assigned()
	return slices.Concat(errs, m.folder.errs)
}

// CalledAt returns the position of the module block that makes the module. It is false for a root.
func (m *Module) CalledAt() (source.Position, bool) {
	if m.caller == nil {
		return source.Position{}, false
	}
	return m.call.Position(), true
}

// Contents returns the blocks of all its files.
func (m *Module) Contents() Contents { return m.folder.whole() }

// Versions is what is known of the version of a provider.
type Versions struct {
	// Locked is the one in the lock file, or empty.
	Locked      string
	Constraints []string
}

// Provider returns what the module and its callers say of a provider's version.
func (m *Module) Provider(name string) Versions {
	versions := Versions{Locked: m.root.locked()[name]}
	top := m
	for module := m; module != nil; module = module.caller {
		versions.Constraints = append(versions.Constraints, module.folder.constraints[name]...)
		top = module
	}
	// All the modules of a root share one version, which a lock file has settled.
	if versions.Locked == "" {
		isKnown := func(constraint string) bool { return slices.Contains(versions.Constraints, constraint) }
		others := slices.DeleteFunc(slices.Clone(m.root.allConstraints(top.folder)[name]), isKnown)
		versions.Constraints = append(versions.Constraints, others...)
	}
	return versions
}

const (
	mostModules = 5000
	// stepsPerModule is what each instance of a module adds to the limit on steps.
	stepsPerModule = 5000
)

// Call returns an instance of the module for each that a module block makes. It is false if the module's files are not at hand.
func (m *Module) Call(call Block) (instances []*Module, found bool) {
	name := call.Labels[0]
	if instances, isCached := m.children[name]; isCached {
		return instances, true
	}
	callNames := append(slices.Clone(m.callNames), name)
	called := m.calledFolder(call, callNames)
	if called == nil {
		return nil, false
	}
	if m.children == nil {
		m.children = map[string][]*Module{}
	}
	m.children[name] = nil // its count may refer to its own outputs
	for above := m; above != nil; above = above.caller {
		if above.folder == called || above.folder.path == called.path {
			m.fail(call.TypeRange, "module "+name+" calls the folder that it is called from")
			return nil, true
		}
	}
	for _, bound := range m.repetitions(call.Block) {
		m.modules++
		if m.modules > mostModules {
			m.fail(call.TypeRange, "the modules have more than the limit of 5,000 instances")
			return nil, true
		}
		child := newModule(m.evaluation, m.root, called)
		child.address = m.address + "module." + name + bound.index() + "."
		child.callNames = callNames
		child.caller = m
		child.call = call
		child.bound = bound
		instances = append(instances, child)
	}
	m.children[name] = instances
	return instances, true
}

func (m *Module) calledFolder(call Block, callNames []string) *folder {
	w := m.root.workspace
	if local := w.localModule(m.folder, sourceOf(call)); local != nil {
		return local
	}
	installed, isRecorded := m.root.installed()[strings.Join(callNames, ".")]
	if !isRecorded || !installed.satisfies(m.settingOf(call, "source"), m.settingOf(call, "version")) {
		return nil
	}
	return w.moduleAt(m.rootFolder(), installed.Dir)
}

// settingOf returns the source or the version of a call, or "". OpenTofu lets those come from variables and locals.
func (m *Module) settingOf(call Block, name string) string {
	if setting := call.Body.Attributes[name]; setting != nil {
		return m.evaluateText(setting.Expr, nil)
	}
	return ""
}

func (m *Module) rootFolder() *folder {
	for m.caller != nil {
		m = m.caller
	}
	return m.folder
}

// onlyInstance returns the module of a call that has neither count nor for_each, or nil.
func (m *Module) onlyInstance(name string) *Module {
	call, isDeclared := m.folder.declared["module."+name]
	if !isDeclared || call.Body.Attributes["count"] != nil || call.Body.Attributes["for_each"] != nil {
		return nil
	}
	if instances, _ := m.Call(call); len(instances) == 1 {
		return instances[0]
	}
	return nil
}
