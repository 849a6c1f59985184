package profile

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/computed"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// check returns the first thing wrong with a profile.
func check(p *Profile, doc *document.Document) error {
	if p.Name == "" || p.Group == "" || len(p.Releases) == 0 {
		return errorAt(doc, nil, "a profile needs a name, a group and at least one release")
	}
	for i, release := range p.Releases {
		path := document.Path{{Key: "releases"}}.Index(i)
		if err := checkOverlay(doc, path); err != nil {
			return err
		}
		for j := range release.Resources {
			if err := checkResource(&release.Resources[j], doc, path.Key("resources").Index(j)); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkOverlay checks what a release lays over its containers.
func checkOverlay(doc *document.Document, release document.Path) error {
	overlay := document.NewMap(nil)
	for _, key := range releaseKeys {
		if value := ValueAt(doc.Root, release.Key(key)); value != nil {
			overlay.Set(key, value)
		}
	}
	return decodeWritten(doc, release, overlay.Node, &Container{})
}

// decodeWritten checks the expressions of a tree that stands at a path, and decodes the rest of it.
func decodeWritten[T any](doc *document.Document, path document.Path, n *document.Node, into *T) error {
	template := new(computed.Compiler).Template(n, isData)
	for _, slot := range template.Slots {
		if err := computed.Check(slot.Source); err != nil {
			return errorAt(doc, slices.Concat(path, slot.Path).Key(computed.Key), "in the expression: %v", err)
		}
		if isStructure(slot.Path) {
			return errorAt(doc, slices.Concat(path, slot.Path), "this field cannot be an expression, but the values inside it can")
		}
	}
	text, _ := template.Fill("")
	if err := decodeStrictly(text, into); err != nil {
		return decodeError(doc, path, err)
	}
	return nil
}

// isStructure reports whether the value at a path is needed before any resource is known.
func isStructure(path document.Path) bool {
	last := path[len(path)-1]
	isContainer := len(path) == 2 && path[0].Key == "containers"
	isListed := slices.Contains([]string{"containers", "paths", "places", "settings", "ownerless"}, last.Key)
	return path[0].Key != "vars" && (isContainer || isListed)
}

func checkResource(r *Resource, doc *document.Document, path document.Path) error {
	if r.Kind == "" || r.Plural == "" {
		return errorAt(doc, path, "a resource needs a kind and a plural")
	}
	if !slices.Contains([]Verification{"", VerifiedByRunning, VerifiedByReading}, r.Verified) {
		return errorAt(doc, path.Key("verified"), "verified must be Run or Read, not %q", r.Verified)
	}
	for i, template := range r.Workloads {
		c := workloadCheck{doc: doc, path: path.Key("workloads").Index(i), template: template}
		if err := decodeWritten(doc, c.path, template.written, &c.written); err != nil {
			return err
		}
		c.workload()
		if c.first != nil {
			return c.first
		}
	}
	return nil
}

// workloadCheck finds the first fault of one workload. Its methods take paths that start at the workload.
type workloadCheck struct {
	doc      *document.Document
	path     document.Path
	template *Template
	// written is the workload with null for each expression, and without the release's overrides.
	written Workload
	first   error
}

func (c *workloadCheck) fail(at document.Path, err error) {
	if c.first == nil && err != nil {
		c.first = errorAt(c.doc, slices.Concat(c.path, at), "%v", err)
	}
}

// lacks reports whether a value is missing or empty. An expression counts as a value.
func (c *workloadCheck) lacks(at document.Path) bool {
	n := ValueAt(c.template.written, at)
	return document.TypeOf(n) != document.Map && document.Text(n) == ""
}

func (c *workloadCheck) hasItem() bool { return !c.lacks(document.Path{{Key: "each"}}) }

// pathAt checks a path that may be left out.
func (c *workloadCheck) pathAt(at document.Path, path string) {
	if path != "" {
		c.fail(at, checkPath(path, c.hasItem()))
	}
}

func (c *workloadCheck) conditionAt(at document.Path, test string) {
	c.pathAt(at, parseTest(test).path)
}

func (c *workloadCheck) workload() {
	var root document.Path
	w := &c.written
	if c.lacks(root.Key("kind")) || c.lacks(root.Key("name")) {
		c.fail(root.Key("name"), errors.New("a workload needs a kind and a name"))
	}
	if w.Each != "" {
		c.fail(root.Key("each"), checkPath(w.Each, false))
	}
	if w.Tie {
		c.fail(root.Key("tie"), errors.New("tie must be an expression, written as {cel: …}"))
	}
	c.fail(root.Key("name"), checkPlaceholders(w.Name, c.hasItem()))
	c.conditionAt(root.Key("when"), w.When.Test)
	key, err := w.Restart.mistake()
	c.fail(root.Key("restart", key), err)
	for i, condition := range w.Restart.KeepsPrimaryWhen {
		c.conditionAt(root.Key("restart", "keepsPrimaryWhen").Index(i), condition)
	}
	for i := range w.Containers {
		c.container(root.Key("containers").Index(i), &w.Containers[i], &c.template.Static().Containers[i])
	}
}

// container checks a container. written is as the file has it, and whole has the release's and the container's settings merged in.
func (c *workloadCheck) container(at document.Path, written, whole *Container) {
	if c.lacks(at.Key("name")) {
		c.fail(at.Key("name"), errors.New("a container needs a name"))
	}
	c.conditionAt(at.Key("when"), written.When.Test)
	for i, port := range written.Ports {
		c.pathAt(at.Key("ports").Index(i).Key("from"), port.From)
	}
	for _, k := range engine.Kinds() {
		c.conditionAt(at.Key("probesWhen", k.String()), written.ProbesWhen[k].Test)
		for _, f := range engine.NumberFields() {
			c.pathAt(at.Key("defaults", k.String(), string(f), "derive"), whole.Defaults.Setting(k, f).Derive.From)
		}
	}
	for i, path := range written.Paths {
		c.pathAt(at.Key("paths").Index(i), path)
	}
	c.settings(at.Key("settings"), &written.Settings)
	for i := range written.Places {
		c.place(at.Key("places").Index(i), &written.Places[i])
	}
	path, err := whole.mistake()
	c.fail(slices.Concat(at, document.ParsePath(path)), err)
}

func (c *workloadCheck) place(at document.Path, p *Place) {
	given := 0
	for _, key := range []string{"path", "keys", "patch"} {
		if !c.lacks(at.Key(key)) {
			given++
		}
	}
	if given != 1 {
		c.fail(at, errors.New("a place needs exactly one of path, keys and patch"))
	}
	if p.Patch != "" && !strings.HasPrefix(p.Container, "/") {
		c.fail(at.Key("container"), errors.New("a patch needs the JSON pointer of the container, such as /spec/containers/0"))
	}
	c.pathAt(at.Key("path"), p.Path)
	c.pathAt(at.Key("patch"), p.Patch)
	for _, f := range slices.Sorted(maps.Keys(p.Keys)) {
		if !f.IsNumber() && f != engine.FieldCommand {
			c.fail(at.Key("keys", string(f)), errors.New("keys takes the names of a probe's numbers, and command"))
		}
		c.pathAt(at.Key("keys", string(f)), p.Keys[f])
	}
	c.settings(at, &p.Settings)
}

func (c *workloadCheck) settings(at document.Path, s *Settings) {
	c.pathAt(at.Key("excludes"), s.Excludes)
	for _, path := range slices.Sorted(maps.Keys(s.RemovedBy)) {
		c.pathAt(at.Key("removedBy", path), path)
	}
	for _, path := range slices.Sorted(maps.Keys(s.Needs)) {
		c.pathAt(at.Key("needs", path), path)
	}
	key, err := s.mistake()
	c.fail(at.Key(key), err)
}

// mistake returns the first fault in the restart settings, and its key.
func (r *Restart) mistake() (key string, err error) {
	annotates := r.Method == RestartAnnotatePod || r.Method.RestartsAll()
	switch {
	case r.Method != "" && r.Method != RestartEvict && !annotates:
		return "method", errors.New("the method must be Evict, AnnotatePod, AnnotateResource, AnnotateWorkload or AnnotateTemplate")
	case !slices.Contains([]UnreadyMethod{"", UnreadyDelete, UnreadyLeave}, r.Unready):
		return "unready", errors.New("unready must be Delete or Leave")
	case r.Reaches != nil && r.Method != RestartAnnotateResource:
		return "reaches", errors.New("reaches needs the method AnnotateResource")
	case r.KeepsPrimaryWhen != nil && r.Primary == nil:
		return "keepsPrimaryWhen", errors.New("keepsPrimaryWhen needs primary, the labels of the primary pod")
	case annotates && r.Annotation == "":
		return "annotation", errors.New("this method needs an annotation")
	}
	return "", nil
}

var errUnknownProbe = errors.New("the probes are liveness, readiness and startup")

// mistake returns the first thing wrong with a container that is spelt out, and the path to that.
// It also judges what expressions have given.
func (c *Container) mistake() (path string, err error) {
	if errs := c.Defaults.Validate(); len(errs) > 0 {
		return "defaults." + errs[0].Field, errs[0]
	}
	if slices.ContainsFunc(slices.AppendSeq(slices.Collect(maps.Keys(c.Handlers)), maps.Keys(c.Inherits)), isUnknownProbe) {
		return "handlers", errUnknownProbe
	}
	for i := range c.Places {
		p := &c.Places[i]
		if key, err := p.mistake(); err != nil {
			return "settings." + key, err
		}
		for _, path := range slices.AppendSeq([]string{p.Path}, maps.Values(p.Keys)) {
			if path == "" {
				continue
			}
			if len(p.Probes) != 1 && !strings.Contains(path, "{probe}") {
				return "paths", errors.New("a path needs {probe}, unless settings.probes names one probe")
			}
		}
	}
	return "", nil
}

// mistake returns the first fault in the settings, and its key.
func (s *Settings) mistake() (key string, err error) {
	isNoNumber := func(f engine.Field) bool { return !f.IsNumber() }
	isNoHandler := func(t engine.HandlerType) bool { return t.Fields() == nil }
	switch {
	case slices.ContainsFunc(slices.AppendSeq(slices.Clone(s.Probes), maps.Keys(s.GapHandlers)), isUnknownProbe):
		return "probes", errUnknownProbe
	case slices.ContainsFunc(slices.Concat(s.Fields, s.IgnoresZero), isNoNumber):
		return "fields", errors.New("fields and ignoresZero take the names of a probe's numbers")
	case slices.ContainsFunc(slices.Concat(s.HandlerTypes, s.Stacks), isNoHandler):
		return "handlerTypes", errors.New("handlerTypes and stacks take exec, httpGet, tcpSocket and grpc")
	case s.Handler != HandlerFixed && !slices.Contains(HandlerModes, s.Handler):
		return "handler", errors.New("the mode must be Whole, Required, Evicts, Stacks, NeedsNull, Strategic or Unknown")
	}
	return "", nil
}

// isUnknownProbe is false only for the short names, such as "liveness".
func isUnknownProbe(name string) bool {
	k, ok := engine.ParseKind(name)
	return !ok || name != k.String()
}
