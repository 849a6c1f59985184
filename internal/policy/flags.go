package policy

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/syntax/strict"
	"github.com/probesmith/probesmith/probe/engine"
)

// FromFlags builds the policy that settings such as "liveness.timeoutSeconds=5" spell out. The policy has
// one entry for each container, or a single entry for all if none is given. It applies after all other policies.
func FromFlags(settings, containers []string) (*Policy, []error) {
	probes, paths, errs := parseSettings(settings)
	if len(errs) > 0 {
		return nil, errs
	}

	p := &Policy{Scope: ScopeCommandLine, Name: "--set"}
	nameFlag := "--container"
	if len(containers) == 0 {
		containers = []string{"*"}
		nameFlag = "--set"
		p.isUnaimed = true
	}
	p.locate = func(text string, _ strict.Part) source.Position {
		return locateFlag(paths, nameFlag, document.ParsePath(text))
	}
	d := newDecoder()
	for i, container := range containers {
		entry := document.NewMap(probes).Set("name", document.NewString(container))
		p.Spec.Containers = append(p.Spec.Containers, d.entry(strict.Value{Node: entry.Node, Path: entryPath(i).String()}))
	}
	// All entries have the same probes, so a fault there is found once for each container.
	reported := map[source.Error]bool{}
	for _, err := range d.locatedFaults(p) {
		if !reported[*err] {
			reported[*err] = true
			errs = append(errs, err)
		}
	}
	if len(errs) > 0 {
		return nil, errs
	}
	return p, nil
}

// parseSettings returns the map of probes that the settings spell out, and the path of each setting in that map.
func parseSettings(settings []string) (probes *document.Node, paths []document.Path, errs []error) {
	draft := document.NewDraft(document.NewMap(nil).Node)
	for _, setting := range settings {
		path, node, err := parseSetting(setting)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		isAtOrBelow := func(earlier document.Path) bool {
			return len(earlier) >= len(path) && slices.Equal(earlier[:len(path)], path)
		}
		if slices.ContainsFunc(paths, isAtOrBelow) {
			errs = append(errs, source.Errorf(flagPosition(path), "this flag would undo an earlier --set"))
		}
		last := len(path) - 1
		draft.Open(path[:last]).Set(path[last].Key, node)
		paths = append(paths, path)
	}
	return draft.Root(), paths, errs
}

// holdsAnotherSetting reports whether a value goes on as in "1,liveness.periodSeconds=2".
func holdsAnotherSetting(text string) bool {
	for _, part := range strings.Split(text, ",")[1:] {
		name, rest, _ := strings.Cut(part, ".")
		if _, isProbe := engine.ParseKind(name); isProbe && strings.Contains(rest, "=") {
			return true
		}
	}
	return false
}

// parseSettingValue reads the text after the "=" of the setting for a path.
func parseSettingValue(path document.Path, text string) (*document.Node, error) {
	key := path[len(path)-1].Key
	if from, ok := engine.ParseKind(text); ok && key == "from" {
		text = from.Key()
	}
	// Text is taken as it is, so that a path may hold "#" and a service may be "1".
	takesText := new(engine.Action).Text(engine.Field(key)) != nil
	if takesText && text != `""` {
		return document.NewString(text), nil
	}
	node, err := document.ParseValue(text)
	if err != nil {
		return nil, source.Errorf(flagPosition(path), "%v", err)
	}
	if node == nil {
		return nil, source.Errorf(flagPosition(path), "the value is missing")
	}
	if key == string(engine.FieldCommand) && document.Items(node) != nil {
		return withTextItems(node), nil
	}
	return node, nil
}

// withTextItems turns a list's numbers and booleans into strings, so that [sleep, 5] needs no quotes.
func withTextItems(list *document.Node) *document.Node {
	items := slices.Clone(document.Items(list))
	for i, item := range items {
		if kind := document.TypeOf(item); kind == document.Bool || kind == document.Number {
			items[i] = document.NewString(document.Text(item))
		}
	}
	return document.NewList(items...)
}

func parseSetting(setting string) (document.Path, *document.Node, error) {
	key, text, hasValue := strings.Cut(setting, "=")
	keys := strings.Split(key, ".")
	kind, isProbe := engine.ParseKind(keys[0])
	if strings.ContainsAny(key, "[]") {
		return nil, nil, &source.Error{
			Position: source.Position{File: "--set " + key},
			Message:  "an item of a list cannot be set by its index; give the whole list",
			Hint:     "for example: --set 'liveness.exec.command=[cat, /tmp/ok]'",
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
	if holdsAnotherSetting(text) {
		return nil, nil, &source.Error{
			Position: flagPosition(path),
			Message:  "a comma does not start another setting, as it does for Helm",
			Hint:     "give --set once for each setting",
		}
	}
	node, err := parseSettingValue(path, text)
	return path, node, err
}

// locateFlag names the flag that has the most in common with a path in the policy.
func locateFlag(flags []document.Path, nameFlag string, path document.Path) source.Position {
	const entryDepth = 3 // spec.containers[i]
	if len(path) <= entryDepth || path[entryDepth].Key == "name" {
		return source.Position{File: nameFlag}
	}
	path = path[entryDepth:]
	best := flags[0]
	longest := 0
	for _, flag := range flags {
		shared := 0
		for shared < min(len(flag), len(path)) && flag[shared] == path[shared] {
			shared++
		}
		if shared > longest {
			best = flag
			longest = shared
		}
	}
	return flagPosition(best)
}

// flagPosition leaves out the flag's value, which may be a header's.
func flagPosition(path document.Path) source.Position {
	return source.Position{File: "--set " + strings.Replace(path.String(), "Probe", "", 1)}
}

// Unaimed returns the entry of the --set flags if no --container says what they are for, and otherwise nil.
func (s *Set) Unaimed() *Entry {
	if last := len(s.policies) - 1; last >= 0 && s.policies[last].isUnaimed {
		return s.policies[last].entries[0]
	}
	return nil
}

// AimedAt returns the set as it would be if --container named a container. It needs [Set.Unaimed] to be there.
func (s *Set) AimedAt(container string) *Set {
	aimed := *s.Unaimed().Policy
	aimed.isUnaimed = false
	aimed.Spec.Containers = slices.Clone(aimed.Spec.Containers)
	aimed.Spec.Containers[0].Name = container
	other := newSet(append(slices.Clone(s.policies[:len(s.policies)-1]), compile(&aimed)))
	other.defaultNamespace = s.defaultNamespace
	return other
}
