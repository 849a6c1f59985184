package operator

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// tie is where a CRD keeps the settings of one probe of one container.
type tie struct {
	// place is nil unless one place fits for sure. path is then that of the stanza.
	place *Place
	path  string
	// candidates lists the places that could fit, if none is sure.
	candidates []string
}

// spot is one of a CRD's places, with the items and the keys of one resource in its path.
type spot struct {
	path document.Path
	// words are those in the path that say which part of the system it is for, as "leader" does in spec.redisLeader.
	words []string
	// isByName says that the path picks the container by its name, and isListed that the resource has that container.
	isByName, isListed bool
}

// matcher ties the places of a CRD to one container of a pod.
type matcher struct {
	*Instance
	pod       *model.Pod
	container *model.Container
	// nameWords are those of the workload's name, and podWords also has those of the labels and of the container's name.
	nameWords, podWords []string
}

func (in *Instance) newMatcher(pod *model.Pod, c *model.Container) *matcher {
	m := &matcher{Instance: in, pod: pod, container: c}
	m.nameWords = wordsOf(m.withoutResourceName(pod.Name))
	m.podWords = slices.Concat(m.nameWords, wordsOf(c.Name))
	for _, value := range pod.PodLabels {
		m.podWords = append(m.podWords, wordsOf(m.withoutResourceName(value))...)
	}
	return m
}

func (m *matcher) withoutResourceName(text string) string {
	return strings.Replace("-"+text+"-", "-"+m.Ref.Name+"-", "-", 1)
}

var word = lazy.Regexp(`[A-Z]+[a-z0-9]*|[a-z0-9]+`)

// wordsOf splits both "calico-node" and "calicoNode".
func wordsOf(text string) []string {
	words := word().FindAllString(text, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}

// generalWords stand in the paths of any operator, and so say nothing about a component.
var generalWords = strings.Fields(`spec specs template templates pod override overrides container containers group config
	probe probes liveness readiness startup health check checks deployment stateful daemon set`)

// tellingWords returns the words of a key, without the generalWords and the words of the resource's kind.
func (m *matcher) tellingWords(key string) []string {
	ofKind := wordsOf(m.Ref.Kind)
	return slices.DeleteFunc(wordsOf(key), func(w string) bool { return slices.Contains(generalWords, w) || slices.Contains(ofKind, w) })
}

func hasAll[T comparable](list, wanted []T) bool {
	isMissing := func(item T) bool { return !slices.Contains(list, item) }
	return !slices.ContainsFunc(wanted, isMissing)
}

// tie looks for the one place that is a probe's for sure. A place that names the component beats one that names none.
func (m *matcher) tie(k engine.Kind) (found tie) {
	var sure []tie
	mostWords := 0
	for i := range m.CRD().Places {
		p := &m.CRD().Places[i]
		if p.Version != m.Ref.Version() || !slices.Contains(p.Kinds, k) {
			continue
		}
		spots := m.spots(spot{}, document.ParsePath(p.Path))
		// Whole containers in any list but "containers" are the user's own sidecars.
		if !p.WholeContainer || strings.HasSuffix(parentOf(p.Path), ".containers[]") {
			found.candidates = append(found.candidates, m.display(p))
		}
		for _, s := range spots {
			if len(s.words) < mostWords || len(p.Kinds) > 1 || !m.fits(&s) {
				continue
			}
			if len(s.words) > mostWords {
				sure, mostWords = nil, len(s.words)
			}
			sure = append(sure, tie{place: p, path: m.pathOf(&s)})
		}
	}
	if len(sure) == 1 {
		return sure[0]
	}
	return found
}

// display returns the path of a place. If the place is directly in a list of containers, the path picks this container.
func (m *matcher) display(p *Place) string {
	parent := parentOf(p.Path)
	if !strings.HasSuffix(parent, "ontainers[]") {
		return p.Path
	}
	return listOf(parent) + "[name=" + m.container.Name + "]" + p.Path[len(parent):]
}

func (m *matcher) pathOf(s *spot) string {
	last := len(s.path) - 1
	if s.isByName && s.path[last-1].InList {
		return pathByNames(m.root(), s.path[:last-1]) + "[name=" + m.container.Name + "]." + s.path[last].Key
	}
	return pathByNames(m.root(), s.path)
}

// spots goes on from a spot along the rest of a place's path, through each item and each key that the resource has.
func (m *matcher) spots(from spot, rest document.Path) (all []spot) {
	if len(rest) == 0 {
		return []spot{from}
	}
	step := rest[0]
	here := profile.ValueAt(m.root(), from.path)
	then := func(path document.Path, words []string) {
		next := from
		next.path = path
		next.words = slices.Concat(from.words, words)
		all = append(all, m.spots(next, rest[1:])...)
	}
	isContainers := len(rest) == 2 && strings.HasSuffix(from.path.String(), "ontainers")
	switch {
	case step.Key != "" && step.Key != "*" && len(rest) > 2 && (rest[1].Key == "" || rest[1].Key == "*"):
		then(from.path.Key(step.Key), nil) // an item's name says more than that of its list
	case step.Key != "" && step.Key != "*":
		then(from.path.Key(step.Key), m.tellingWords(step.Key))
	case isContainers:
		own := document.Path{{Key: m.container.Name}}
		if step.Key == "" {
			own = profile.Locate(here, "[name="+m.container.Name+"]")
		}
		from.isByName = true
		from.isListed = profile.ValueAt(here, own) != nil
		then(slices.Concat(from.path, own), nil)
	case step.Key == "*":
		for _, key := range keysOf(here) {
			then(from.path.Key(key), wordsOf(key))
		}
	default:
		for i, item := range document.Items(here) {
			then(from.path.Index(i), wordsOf(itemName(item, i)))
		}
	}
	return all
}

// itemName returns what a workload that is made from an item is likely to be named after.
func itemName(item *document.Node, index int) string {
	for _, key := range keysOf(item) {
		if key == "name" || key == "component" || key == "groupName" {
			return document.TextAt(item, key)
		}
	}
	return "item" + document.Path{}.Index(index).String() // which no pod has
}

// fits reports whether a spot is surely the container's.
func (m *matcher) fits(s *spot) bool {
	switch {
	case !hasAll(m.podWords, s.words), m.isForAnotherKind(s):
		return false
	case s.words == nil && m.isOfAComponent():
		return false
	case s.isByName:
		// A name that is not listed could add a second container, unless the list is that of a pod template.
		return s.isListed || strings.Contains(s.path.String(), ".spec.containers[")
	}
	return m.mainContainer(s.words) == m.container
}

// isForAnotherKind reports whether the path names a kind of workload, and the pod's is another.
func (m *matcher) isForAnotherKind(s *spot) bool {
	path := strings.ToLower(s.path.String())
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		if strings.Contains(path, strings.ToLower(kind)) {
			return kind != m.pod.Kind
		}
	}
	return false
}

// isOfAComponent reports whether the workload is named after an object in the spec, as "db-pooler" is after connectionPooler.
// Settings that stand directly in the spec are then another workload's.
func (m *matcher) isOfAComponent() bool {
	return slices.ContainsFunc(m.CRD().components, func(key string) bool {
		words := m.tellingWords(key)
		isInName := func(w string) bool { return slices.Contains(m.nameWords, w) }
		return isInName(strings.Join(words, "")) || slices.ContainsFunc(words, isInName)
	})
}

// mainContainer returns the container that a place is for if its path names none. That is the container named
// after the place's words, or after the resource's kind, or else the first.
func (m *matcher) mainContainer(words []string) *model.Container {
	kind := strings.ToLower(m.Ref.Kind)
	for _, isMain := range []func(*model.Container) bool{
		func(c *model.Container) bool { return words != nil && hasAll(wordsOf(c.Name), words) },
		func(c *model.Container) bool { return strings.Contains(kind, strings.ReplaceAll(c.Name, "-", "")) },
	} {
		for _, c := range m.pod.Containers {
			if c.Role == engine.RoleApp && isMain(c) {
				return c
			}
		}
	}
	return firstApp(m.pod)
}

// firstApp returns the pod's first container, but for init containers and the proxy that a mesh puts first. It may return nil.
func firstApp(pod *model.Pod) *model.Container {
	for _, c := range pod.Containers {
		if c.Role == engine.RoleApp && c.Name != "istio-proxy" && c.Name != "linkerd-proxy" {
			return c
		}
	}
	return nil
}
