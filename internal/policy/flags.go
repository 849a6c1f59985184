package policy

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// FromFlags builds the policy that settings such as "liveness.timeoutSeconds=5"
// spell out, with one entry for each of the containers, or else for all. It applies after all others.
func FromFlags(settings, containers []string) (*Policy, []error) {
	draft := document.NewDraft(document.NewMap(nil).Node)
	var paths []document.Path
	var errs []error
	for _, setting := range settings {
		path, node, err := parseSetting(setting)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		last := len(path) - 1
		if slices.ContainsFunc(paths, func(p document.Path) bool { return len(p) > last && slices.Equal(p[:last+1], path) }) {
			errs = append(errs, source.Errorf(flagPosition(path), "it would undo an earlier --set"))
		}
		draft.Open(path[:last]).Set(path[last].Key, node)
		paths = append(paths, path)
	}
	if len(errs) > 0 {
		return nil, errs
	}

	p := &Policy{Scope: ScopeCommandLine, Name: "--set"}
	nameFlag := "--container"
	if len(containers) == 0 {
		containers, nameFlag = []string{"*"}, "--set"
	}
	p.locate = func(text string, _ part) source.Position {
		return locateFlag(paths, nameFlag, document.ParsePath(text))
	}
	var d decoder
	for i, container := range containers {
		entry := document.NewMap(draft.Root()).Set("name", document.NewString(container))
		p.Spec.Containers = append(p.Spec.Containers, d.entry(value{entry.Node, entryPath(i).String()}))
	}
	// Each entry has the same faults, but for its name.
	for _, err := range d.errors(p) {
		if !slices.ContainsFunc(errs, func(seen error) bool { return seen.Error() == err.Error() }) {
			errs = append(errs, err)
		}
	}
	if len(errs) > 0 {
		return nil, errs
	}
	return p, nil
}

func parseSetting(setting string) (document.Path, *document.Node, error) {
	key, text, hasValue := strings.Cut(setting, "=")
	keys := strings.Split(key, ".")
	kind, isProbe := engine.ParseKind(keys[0])
	if strings.ContainsAny(key, "[]") {
		return nil, nil, &source.Error{
			Position: source.Position{File: "--set " + key},
			Message:  "a list is set whole, not by index", Hint: "for example: --set 'liveness.exec.command=[cat, /tmp/ok]'",
		}
	}
	if !hasValue || !isProbe || slices.Contains(keys, "") {
		return nil, nil, &source.Error{
			Position: source.Position{File: "--set " + key},
			Message:  "expected PROBE.FIELD=VALUE, where PROBE is liveness, readiness or startup",
			Hint:     "for example: --set liveness.timeoutSeconds=5, or --set 'liveness.exec.command=[cat, /tmp/ok]'",
		}
	}
	keys[0] = kind.Key()
	path := document.Path{}.Key(keys...)

	for _, part := range strings.Split(text, ",")[1:] {
		name, rest, _ := strings.Cut(part, ".")
		if _, another := engine.ParseKind(name); another && strings.Contains(rest, "=") {
			return nil, nil, &source.Error{Position: flagPosition(path), Message: "a comma does not start another setting, as it does for Helm", Hint: "give --set once for each"}
		}
	}

	last := keys[len(keys)-1]
	if from, ok := engine.ParseKind(text); ok && last == "from" {
		text = from.Key()
	}
	// Text is taken as it is, so that a path may hold "#" and a service may be "1".
	if new(engine.Action).Text(engine.Field(last)) != nil && text != `""` {
		return path, document.NewString(text), nil
	}
	node, err := document.ParseValue(text)
	if err != nil {
		return nil, nil, source.Errorf(flagPosition(path), "%v", err)
	}
	if node == nil {
		return nil, nil, source.Errorf(flagPosition(path), "the value is missing")
	}
	// So are a command's arguments: [sleep, 5] needs no quotes.
	if items := slices.Clone(document.Items(node)); last == string(engine.FieldCommand) && items != nil {
		for i, item := range items {
			if kind := document.TypeOf(item); kind == document.Bool || kind == document.Number {
				items[i] = document.NewString(document.Text(item))
			}
		}
		node = document.NewList(items...)
	}
	return path, node, nil
}

// locateFlag names the flag that has the most in common with a path in the policy.
func locateFlag(flags []document.Path, nameFlag string, path document.Path) source.Position {
	const entryDepth = 3 // spec.containers[i]
	if len(path) <= entryDepth || path[entryDepth].Key == "name" {
		return source.Position{File: nameFlag}
	}
	path = path[entryDepth:]
	best, longest := flags[0], 0
	for _, flag := range flags {
		shared := 0
		for shared < min(len(flag), len(path)) && flag[shared] == path[shared] {
			shared++
		}
		if shared > longest {
			best, longest = flag, shared
		}
	}
	return flagPosition(best)
}

// flagPosition leaves out the flag's value, which may be a header's.
func flagPosition(path document.Path) source.Position {
	return source.Position{File: "--set " + strings.Replace(path.String(), "Probe", "", 1)}
}
