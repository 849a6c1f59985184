package operator

import (
	"cmp"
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
	var doc *document.Document
	for _, span := range document.Split(file) {
		parsed, err := span.Parse()
		if err != nil {
			return nil, err
		}
		if parsed.Root != nil && doc != nil {
			return nil, source.Errorf(parsed.Position(parsed.Root), "a file holds one profile, and this is a second document")
		} else if parsed.Root != nil {
			doc = parsed
		}
	}
	if doc == nil {
		return nil, source.Errorf(source.Position{File: file.Name}, "the file holds no profile")
	}
	at := func(path string) source.Position {
		return doc.Position(document.Place{Value: doc.Root}.Locate(path, false))
	}
	if document.TextAt(doc.Root, "apiVersion") != ProfileAPIVersion || document.TextAt(doc.Root, "kind") != ProfileKind {
		return nil, source.Errorf(at("kind"), "a profile has apiVersion %s and kind %s", ProfileAPIVersion, ProfileKind)
	}

	profile := &Profile{}
	if err := json.Unmarshal([]byte(document.JSON(doc.Root)), profile, json.RejectUnknownMembers(true)); err != nil {
		semantic, ok := errors.AsType[*json.SemanticError](err)
		if !ok {
			return nil, source.Errorf(at(""), "a value has no form in JSON; put it in quotes")
		}
		path := ""
		for token := range semantic.JSONPointer.Tokens() {
			path += "[" + token + "]"
		}
		if errors.Is(err, json.ErrUnknownName) {
			return nil, source.Errorf(at(path), "a profile has no field %q here", semantic.JSONPointer.LastToken())
		}
		return nil, source.Errorf(at(path), "%s has the wrong type", semantic.JSONPointer.LastToken())
	}
	for i := range profile.Releases {
		if err := profile.Releases[i].overlay(); err != nil {
			return nil, source.Errorf(at(fmt.Sprintf("releases[%d]", i)), "in the release's handlers, defaults or settings: %v", err)
		}
	}
	if path, message := profile.mistake(); message != "" {
		return nil, source.Errorf(at(path), "%s", message)
	}
	return profile, nil
}

// overlay lays the release's own handlers, defaults and settings over those of each container.
func (r *Release) overlay() (err error) {
	for _, resource := range r.Resources {
		for _, w := range resource.Workloads {
			for i := range w.Containers {
				c := &w.Containers[i]
				err = cmp.Or(err, decodeOver(r.Handlers, &c.Handlers), decodeOver(r.Defaults, &c.Defaults), decodeOver(r.Settings, &c.Settings))
			}
		}
	}
	return err
}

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
	switch method := w.Restart.Method; {
	case w.Kind == "" || w.Name == "":
		return "name", "a workload needs a kind and a name"
	case method != "" && method != RestartEvict && method != RestartAnnotatePod && !method.RestartsAll():
		return "restart.method", "the method must be Evict, AnnotatePod, AnnotateResource, AnnotateWorkload or AnnotateTemplate"
	case !slices.Contains([]UnreadyMethod{"", UnreadyDelete, UnreadyLeave}, w.Restart.Unready):
		return "restart.unready", "it must be Delete or Leave"
	case w.Restart.Reaches != nil && method != RestartAnnotateResource:
		return "restart.reaches", "it goes with the method AnnotateResource"
	case w.Restart.KeepsPrimaryWhen != nil && w.Restart.Primary == nil:
		return "restart.keepsPrimaryWhen", "it needs the labels of the primary"
	case method != "" && method != RestartEvict && w.Restart.Annotation == "":
		return "restart", "this method needs an annotation"
	}
	for i, c := range w.Containers {
		at, s := fmt.Sprintf("containers[%d].", i), c.Settings
		unknownProbe := func(name string) bool { k, ok := engine.ParseKind(name); return !ok || name != k.String() }
		switch errs := c.Defaults.Validate(); {
		case c.Name == "":
			return at + "name", "a container needs a name"
		case len(errs) > 0:
			return at + "defaults." + errs[0].Field, errs[0].Error()
		case slices.ContainsFunc(slices.Collect(maps.Keys(c.Handlers)), unknownProbe), slices.ContainsFunc(s.Probes, unknownProbe):
			return at + "handlers", "the probes are liveness, readiness and startup"
		case slices.ContainsFunc(slices.Concat(s.Fields, s.IgnoresZero), func(f engine.Field) bool { return !f.IsNumber() }):
			return at + "settings", "fields and ignoresZero take the names of a probe's numbers"
		case !slices.Contains([]HandlerMode{HandlerFixed, HandlerWhole, HandlerRequired, HandlerEvicts, HandlerStacks, HandlerNeedsNull}, s.Handler):
			return at + "settings.handler", "the mode must be Whole, Required, Evicts, Stacks or NeedsNull"
		case slices.ContainsFunc(c.Paths, func(path string) bool { return !strings.Contains(path, "{probe}") && len(s.Probes) != 1 }):
			return at + "paths", "a path needs {probe}, unless settings.probes names one probe"
		}
	}
	return "", ""
}
