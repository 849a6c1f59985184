package bicep

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/probesmith/probesmith/internal/platform/containerapps"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// file is Bicep, Bicep's parameters, or an ARM template that one of those names. It does not change once the project has linked it.
type file struct {
	*source.File
	real string
	// root is that of its git repository, or empty. It may name no file outside.
	root string
	// isNamed says that the user has given its path.
	isNamed bool

	tokens       span
	declarations []declaration
	links        []*link
	// leadsToApp says that it declares a container app or a job, or calls a module that may.
	leadsToApp bool
}

// link is a declaration that names another file, or something in a registry.
type link struct {
	declaration
	// target is nil for what is in a registry, and for a file that cannot be used. fault then says why.
	target *file
	fault  string
}

func (l *link) isModule() bool { return l.keyword() == "module" }

func (l *link) isInRegistry() bool { return l.target == nil && l.fault == "" }

// err returns the fault as an error in the file that has the link.
func (l *link) err(in *file) error {
	return source.Errorf(in.position(l.path()), "%q %s", l.path().text, l.fault)
}

// mayLeadToApp is false only for a module that is known to have no app.
func (l *link) mayLeadToApp() bool {
	if l.target != nil {
		return l.target.leadsToApp
	}
	// Each of the Azure Verified Modules under "res" deploys the one type of resource that it is named after.
	_, resource, isForOneType := strings.Cut(l.path().text, "br/public:avm/res/")
	if isForOneType {
		return strings.HasPrefix(resource, "app/container-app:") || strings.HasPrefix(resource, "app/job:")
	}
	return true
}

func hasExtension(name, extension string) bool {
	return strings.EqualFold(filepath.Ext(name), extension)
}

func (f *file) isBicep() bool { return hasExtension(f.Name, bicepExtension) }

func (f *file) isParameters() bool { return hasExtension(f.Name, parametersExtension) }

func (f *file) position(t *token) source.Position {
	return source.Position{File: f.Name, Line: t.line, Column: t.column}
}

func (f *file) textOf(s span) []byte { return f.Text[s[0].start:s[len(s)-1].end] }

// linkBy returns the first link with a keyword, or nil.
func (f *file) linkBy(keyword string) *link {
	for _, l := range f.links {
		if l.keyword() == keyword {
			return l
		}
	}
	return nil
}

// resolve returns the name of the file that a path in this file leads to. If that may not be read, fault says why.
func (f *file) resolve(path string) (name, fault string) {
	if strings.HasPrefix(path, "/") || strings.ContainsAny(path, `\:`) {
		return "", "is not a relative path"
	}
	name = filepath.Join(filepath.Dir(f.Name), filepath.FromSlash(path))
	switch {
	case !source.IsRegular(name):
		return "", "is not a file"
	case f.root != "" && !source.IsWithin(source.RealPath(name), f.root):
		return "", "is outside the repository"
	}
	return name, ""
}

// project is the files that have been met, each opened once.
type project struct {
	byPath map[string]*file
	// all is in the order in which they were met.
	all []*file
}

// add takes a file that is open. [project.link] completes it.
func (p *project) add(opened *source.File) *file {
	path := source.RealPath(opened.Name)
	if known := p.byPath[path]; known != nil {
		return known
	}
	f := &file{File: opened, real: path, root: source.RepositoryRoot(source.RealPath(filepath.Dir(opened.Name)))}
	if f.isBicep() || f.isParameters() {
		f.tokens = lex(string(f.Text))
		f.declarations = f.tokens.declarations()
	}
	if p.byPath == nil {
		p.byPath = map[string]*file{}
	}
	p.byPath[path] = f
	p.all = append(p.all, f)
	return f
}

// link opens every file that the added ones lead to, and works out which lead to an app.
func (p *project) link() {
	reach(p.all, func(f *file) []*file {
		for _, d := range f.declarations {
			if d.path() != nil {
				f.links = append(f.links, p.follow(f, d))
			}
		}
		return usedBy(f)
	})
	p.markLeading()
}

// markLeading sets leadsToApp on the files that declare an app or may get one from outside, and on all their callers.
func (p *project) markLeading() {
	callers := map[*file][]*file{}
	var leading []*file
	for _, f := range p.all {
		f.leadsToApp = f.declaresApp()
		for _, l := range f.links {
			if l.isModule() && l.target != nil {
				callers[l.target] = append(callers[l.target], f)
			} else if l.isModule() && l.mayLeadToApp() {
				f.leadsToApp = true
			}
		}
		if f.leadsToApp {
			leading = append(leading, f)
		}
	}
	for _, f := range reach(leading, func(f *file) []*file { return callers[f] }) {
		f.leadsToApp = true
	}
}

func (p *project) follow(from *file, d declaration) *link {
	path := d.path().text
	isExtension := d.keyword() == "extension" || d.keyword() == "provider"
	scheme := path[:min(len(path), 3)]
	switch {
	case scheme == "br:" || scheme == "br/" || scheme == "ts:" || scheme == "ts/":
		return &link{declaration: d}
	case isExtension && strings.Contains(path, "@") && !strings.ContainsAny(path, `/\`): // built in, as "kubernetes@1.0.0" is
		return &link{declaration: d}
	case isExtension:
		return &link{declaration: d, fault: "is a local extension, which is not loaded"}
	}
	name, fault := from.resolve(path)
	if fault != "" {
		return &link{declaration: d, fault: fault}
	}
	if known := p.byPath[source.RealPath(name)]; known != nil {
		return &link{declaration: d, target: known}
	}
	opened, err := source.OpenRegular(name)
	if err != nil {
		return &link{declaration: d, fault: "cannot be read as text"}
	}
	target := p.add(opened)
	target.root = cmp.Or(from.root, target.root)
	return &link{declaration: d, target: target}
}

func (f *file) declaresApp() bool {
	if f.tokens == nil {
		return containerapps.NamesARMType(f.Text)
	}
	for _, d := range f.declarations {
		armType := d.stringAt(2)
		if d.keyword() == "resource" && armType != nil && containerapps.KindOf(armType.text) != "" && !d.has(3, "existing") {
			return true
		}
	}
	return false
}

// reach returns some files, and then each other that next leads to from those, once.
func reach(from []*file, next func(*file) []*file) (reached []*file) {
	isReached := map[*file]bool{}
	add := func(files []*file) {
		for _, f := range files {
			if !isReached[f] {
				isReached[f] = true
				reached = append(reached, f)
			}
		}
	}
	add(from)
	for followed := 0; followed < len(reached); { // the list grows on the way
		add(next(reached[followed]))
		followed++
	}
	return reached
}

// modulesOf returns the files that one calls as modules.
func modulesOf(f *file) []*file { return f.targets((*link).isModule) }

// usedBy returns all the files that one names.
func usedBy(f *file) []*file { return f.targets(func(*link) bool { return true }) }

func (f *file) targets(wants func(*link) bool) (targets []*file) {
	for _, l := range f.links {
		if l.target != nil && wants(l) {
			targets = append(targets, l.target)
		}
	}
	return targets
}
