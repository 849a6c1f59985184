package operator

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// ReadProfile reads the one profile in a file, strictly.
func ReadProfile(file *source.File) (*Profile, error) {
	doc, err := onlyDocument(file)
	if err != nil {
		return nil, err
	}
	if document.TextAt(doc.Root, "apiVersion") != ProfileAPIVersion || document.TextAt(doc.Root, "kind") != ProfileKind {
		return nil, errorAt(doc, "kind", "a profile has apiVersion %s and kind %s", ProfileAPIVersion, ProfileKind)
	}
	profile := &Profile{}
	if err := decodeOver([]byte(document.JSON(doc.Root)), profile); err != nil {
		return nil, decodeError(doc, err)
	}
	for i := range profile.Releases {
		if err := profile.Releases[i].overlay(); err != nil {
			return nil, errorAt(doc, fmt.Sprintf("releases[%d]", i), "in the release's handlers, defaults or settings: %v", err)
		}
	}
	if path, message := profile.mistake(); message != "" {
		return nil, errorAt(doc, path, "%s", message)
	}
	return profile, nil
}

func onlyDocument(file *source.File) (*document.Document, error) {
	var only *document.Document
	for _, span := range document.Split(file) {
		doc, err := span.Parse()
		if err != nil {
			return nil, err
		}
		if doc.Root == nil {
			continue
		}
		if only != nil {
			return nil, source.Errorf(doc.Position(doc.Root), "a file holds one profile, and this is a second document")
		}
		only = doc
	}
	if only == nil {
		return nil, source.Errorf(source.Position{File: file.Name}, "the file holds no profile")
	}
	return only, nil
}

// errorAt returns an error that points at the key of a path in a profile.
func errorAt(doc *document.Document, path, format string, args ...any) error {
	key := document.Place{Value: doc.Root}.Locate(path, false)
	return source.Errorf(doc.Position(key), format, args...)
}

// decodeError restates an error of the JSON decoder for the YAML that the user wrote.
func decodeError(doc *document.Document, err error) error {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return errorAt(doc, "", "a value has no form in JSON; put it in quotes")
	}
	path := ""
	for token := range semantic.JSONPointer.Tokens() {
		path += "[" + token + "]"
	}
	if errors.Is(err, json.ErrUnknownName) {
		return errorAt(doc, path, "a profile has no field %q here", semantic.JSONPointer.LastToken())
	}
	return errorAt(doc, path, "%s has the wrong type", semantic.JSONPointer.LastToken())
}

// overlay lays the release's own handlers, defaults and settings over those of each container.
func (r *Release) overlay() error {
	for _, resource := range r.Resources {
		for _, w := range resource.Workloads {
			for i := range w.Containers {
				if err := r.overlayContainer(&w.Containers[i]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r *Release) overlayContainer(c *Container) error {
	if err := decodeOver(r.Handlers, &c.Handlers); err != nil {
		return err
	}
	if err := decodeOver(r.Defaults, &c.Defaults); err != nil {
		return err
	}
	return decodeOver(r.Settings, &c.Settings)
}

// decodeOver sets the fields that text has, and leaves the others. A nil text has none.
func decodeOver[T any](text []byte, value *T) error {
	if text == nil {
		return nil
	}
	return json.Unmarshal(text, value, json.RejectUnknownMembers(true))
}

// mistake returns the first thing wrong with a profile, and its path.
func (p *Profile) mistake() (path, message string) {
	if p.Name == "" || p.Group == "" || len(p.Releases) == 0 {
		return "", "a profile needs a name, a group and at least one release"
	}
	for i, release := range p.Releases {
		for j, resource := range release.Resources {
			path = fmt.Sprintf("releases[%d].resources[%d]", i, j)
			if resource.Kind == "" || resource.Plural == "" {
				return path, "a resource needs a kind and a plural"
			}
			for k, w := range resource.Workloads {
				if field, message := w.mistake(); message != "" {
					return fmt.Sprintf("%s.workloads[%d].%s", path, k, field), message
				}
			}
		}
	}
	return "", ""
}

func (w *Workload) mistake() (path, message string) {
	if w.Kind == "" || w.Name == "" {
		return "name", "a workload needs a kind and a name"
	}
	if path, message := w.Restart.mistake(); message != "" {
		return path, message
	}
	for i := range w.Containers {
		if path, message := w.Containers[i].mistake(); message != "" {
			return fmt.Sprintf("containers[%d].%s", i, path), message
		}
	}
	return "", ""
}

// mistake returns a path that starts at the workload.
func (r *Restart) mistake() (path, message string) {
	annotates := r.Method == RestartAnnotatePod || r.Method.RestartsAll()
	switch {
	case r.Method != "" && r.Method != RestartEvict && !annotates:
		return "restart.method", "the method must be Evict, AnnotatePod, AnnotateResource, AnnotateWorkload or AnnotateTemplate"
	case !slices.Contains([]UnreadyMethod{"", UnreadyDelete, UnreadyLeave}, r.Unready):
		return "restart.unready", "it must be Delete or Leave"
	case r.Reaches != nil && r.Method != RestartAnnotateResource:
		return "restart.reaches", "it goes with the method AnnotateResource"
	case r.KeepsPrimaryWhen != nil && r.Primary == nil:
		return "restart.keepsPrimaryWhen", "it needs the labels of the primary"
	case annotates && r.Annotation == "":
		return "restart", "this method needs an annotation"
	}
	return "", ""
}

var handlerModes = []HandlerMode{HandlerFixed, HandlerWhole, HandlerRequired, HandlerEvicts, HandlerStacks, HandlerNeedsNull}

func (c *Container) mistake() (path, message string) {
	s := &c.Settings
	errs := c.Defaults.Validate()
	probeNames := slices.Concat(slices.Collect(maps.Keys(c.Handlers)), s.Probes)
	isNoNumber := func(f engine.Field) bool { return !f.IsNumber() }
	lacksProbe := func(path string) bool { return !strings.Contains(path, "{probe}") }
	switch {
	case c.Name == "":
		return "name", "a container needs a name"
	case len(errs) > 0:
		return "defaults." + errs[0].Field, errs[0].Error()
	case slices.ContainsFunc(probeNames, isUnknownProbe):
		return "handlers", "the probes are liveness, readiness and startup"
	case slices.ContainsFunc(slices.Concat(s.Fields, s.IgnoresZero), isNoNumber):
		return "settings", "fields and ignoresZero take the names of a probe's numbers"
	case !slices.Contains(handlerModes, s.Handler):
		return "settings.handler", "the mode must be Whole, Required, Evicts, Stacks or NeedsNull"
	case len(s.Probes) != 1 && slices.ContainsFunc(c.Paths, lacksProbe):
		return "paths", "a path needs {probe}, unless settings.probes names one probe"
	}
	return "", ""
}

// isUnknownProbe is false only for the short names, such as "liveness".
func isUnknownProbe(name string) bool {
	k, ok := engine.ParseKind(name)
	return !ok || name != k.String()
}
