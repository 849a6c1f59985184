package config

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/suggest"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/syntax/strict"
	"github.com/probesmith/probesmith/probe/engine"
)

// onlyFlags are the settings that let a run reach beyond the repository, or change it.
var onlyFlags = []string{"fetch", "exec", "live", "fix", "write", "writeBaseline"}

type reader struct {
	strict.Decoder
	config *Config
	doc    *document.Document
	rules  []string
}

// read fills in the config, or returns every fault in the file.
func (c *Config) read(file *source.File, rules []string) error {
	doc, err := strict.OnlyDocument(file, "config")
	if err != nil {
		return err
	}
	r := &reader{Decoder: strict.Decoder{Noun: "a config"}, config: c, doc: doc, rules: rules}
	root := strict.Value{Node: doc.Root}
	if r.Expect(root, document.Map) && r.readHead(root) {
		r.readSettings(root)
	}
	for i := range r.Faults {
		if f := &r.Faults[i]; slices.Contains(onlyFlags, f.Path) {
			f.Hint = "use the flag instead; a config cannot switch this on, because a pull request can change the config"
		}
	}
	var errs model.Errors
	for _, err := range strict.Locate(r.Faults, r.position) {
		errs = append(errs, err)
	}
	return errs.OrNil()
}

func (r *reader) position(path string, part strict.Part) source.Position {
	return r.doc.Position(document.Place{Value: r.doc.Root}.Locate(path, part == strict.AtValue))
}

// readHead reports whether the document is a config of the version that is known.
func (r *reader) readHead(root strict.Value) bool {
	r.config.APIVersion = document.TextAt(root.Node, "apiVersion")
	r.config.Kind = document.TextAt(root.Node, "kind")
	const head = "start it with apiVersion: " + APIVersion + " and kind: " + Kind
	switch {
	case r.config.APIVersion == "" || r.config.Kind == "":
		r.Fail(root, strict.AtKey, "a config needs apiVersion and kind", head)
	case r.config.Kind != Kind:
		r.Fail(root.Child("kind"), strict.AtValue, fmt.Sprintf("kind is %q, and must be %s", r.config.Kind, Kind), "")
	case r.config.APIVersion != APIVersion:
		message := fmt.Sprintf("apiVersion is %q, and this release reads %s", r.config.APIVersion, APIVersion)
		r.Fail(root.Child("apiVersion"), strict.AtValue, message, "correct it, or use a newer probesmith")
	}
	return r.Faults == nil
}

func (r *reader) readSettings(root strict.Value) {
	r.ExpectMap(root, "apiVersion", "kind", "exclude", "policies", "profiles", "charts", "rules", "ignore", "baseline", "allowUnread")
	r.CheckRepeatsBelow(root)
	c := r.config
	c.Exclude = strict.List(&r.Decoder, optional(root, "exclude"), r.filePattern)
	c.Policies = strict.List(&r.Decoder, optional(root, "policies"), r.path)
	c.Profiles = strict.List(&r.Decoder, optional(root, "profiles"), r.path)
	c.Charts = strict.List(&r.Decoder, optional(root, "charts"), r.chart)
	c.Rules = r.levels(optional(root, "rules"))
	c.Ignore = strict.List(&r.Decoder, optional(root, "ignore"), r.ignore)
	c.Baseline = r.path(optional(root, "baseline"))
	allowUnread := optional(root, "allowUnread")
	c.AllowUnread = r.Expect(allowUnread, document.Bool) && document.IsTrue(allowUnread.Node)
}

// optional treats a key with no value as absent, since that is what is left when all its items are commented out.
func optional(parent strict.Value, key string) strict.Value {
	v := parent.Child(key)
	if document.TypeOf(v.Node) == document.Null {
		v.Node = nil
	}
	return v
}

// required returns the value of a key that must be there.
func (r *reader) required(parent strict.Value, key string) strict.Value {
	v := parent.Child(key)
	if v.Node == nil {
		r.Fail(parent, strict.AtKey, parent.Name()+" needs "+key, "")
	}
	return v
}

// word returns "" for a value that is absent or no string.
func (r *reader) word(v strict.Value) string {
	text := r.Word(v)
	if document.TypeOf(v.Node) != document.String {
		return ""
	}
	return text
}

func (r *reader) path(v strict.Value) Path {
	written := r.word(v)
	if written == "" {
		return Path{}
	}
	if path.IsAbs(written) || filepath.IsAbs(written) {
		r.Fail(v, strict.AtValue, written+" is an absolute path", PathHint)
		return Path{}
	}
	joined := filepath.Join(r.config.folder(), filepath.FromSlash(written))
	p := Path{Name: fromWorkingFolder(joined), Real: source.RealPath(joined), at: r.position(v.Path, strict.AtValue)}
	if err := r.config.checkInside(p.at, written, realAsFarAsItExists(joined)); err != nil {
		fault := model.FindingFromError(err)
		r.Fail(v, strict.AtValue, fault.Message, fault.Hint)
	}
	return p
}

// realAsFarAsItExists follows the links in an absolute path, so that an error does not tell what exists behind one.
func realAsFarAsItExists(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realAsFarAsItExists(parent), filepath.Base(path))
	}
	return path
}

func (r *reader) filePattern(v strict.Value) string {
	pattern := r.word(v)
	if pattern != "" && !source.ValidPattern(pattern) {
		const hint = "write it as in a .gitignore beside the config, such as vendor/ or *.gen.yaml"
		r.Fail(v, strict.AtValue, fmt.Sprintf("%q is not a valid pattern", pattern), hint)
	}
	return pattern
}

func (r *reader) namePattern(v strict.Value) string {
	pattern := r.word(v)
	if _, err := path.Match(pattern, ""); err != nil {
		r.Fail(v, strict.AtValue, fmt.Sprintf("%q is not a valid pattern", pattern), "a pattern may use *, ? and [a-z]")
	}
	return pattern
}

func (r *reader) chart(v strict.Value) Chart {
	if !r.ExpectMap(v, "path", "values", "release", "namespace") {
		return Chart{}
	}
	return Chart{
		Path:      r.path(r.required(v, "path")),
		Values:    strict.List(&r.Decoder, optional(v, "values"), r.path),
		Release:   r.word(v.Child("release")),
		Namespace: r.word(v.Child("namespace")),
	}
}

func (r *reader) checkRule(v strict.Value, part strict.Part, name string) {
	if !slices.Contains(r.rules, name) {
		r.Fail(v, part, fmt.Sprintf("there is no rule %q", name), suggest.Hint(name, r.rules))
	}
}

func (r *reader) levels(v strict.Value) map[string]Level {
	if !r.Expect(v, document.Map) {
		return nil
	}
	levels := map[string]Level{}
	for key, value := range document.Entries(v.Node) {
		name := document.Text(key)
		r.checkRule(v.Child(name), strict.AtKey, name)
		level := Level(document.Text(value))
		if document.TypeOf(value) == document.Bool && !document.IsTrue(value) {
			level = Off // YAML takes off for false, and a formatter may write it so
		}
		if !slices.Contains(Levels(), level) {
			r.Fail(v.Child(name), strict.AtValue, name+" must be error, warning, info or off", "")
		}
		levels[name] = level
	}
	return levels
}

func (r *reader) ignore(v strict.Value) Ignore {
	if !r.ExpectMap(v, "rule", "workload", "container", "probe", "path", "reason") {
		return Ignore{}
	}
	entry := Ignore{
		Rule:      r.word(r.required(v, "rule")),
		Workload:  r.namePattern(v.Child("workload")),
		Container: r.namePattern(v.Child("container")),
		Probe:     r.probe(v.Child("probe")),
		Path:      r.filePattern(v.Child("path")),
		Reason:    r.Text(optional(v, "reason")),
		Position:  r.position(v.Path, strict.AtKey),
	}
	entry.files = r.config.withPattern(source.Exclusions{}, entry.Path)
	if entry.Rule != "" {
		r.checkRule(v.Child("rule"), strict.AtValue, entry.Rule)
	}
	return entry
}

// probe takes livenessProbe for liveness, and so on.
func (r *reader) probe(v strict.Value) string {
	written := r.word(v)
	if k, isKnown := engine.ParseKind(written); isKnown {
		return k.String()
	}
	if written != "" {
		r.Fail(v, strict.AtValue, fmt.Sprintf("probe is %q, and must be liveness, readiness or startup", written), "")
	}
	return written
}
