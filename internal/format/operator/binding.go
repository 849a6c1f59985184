package operator

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// Binding ties one container to the places in a resource that set its probes. It is for one goroutine.
type Binding struct {
	*Instance
	// workload has no template if the container was discovered. index is the container's among the template's.
	workload    *workload
	index       int
	spec        *profile.Container
	hostNetwork bool
	// ties says where the CRD may keep each probe's settings. It is nil if a profile describes the container.
	ties *[3]tie
	// isAltered says that the pod that it was discovered from may not have the probes that the operator gave it.
	isAltered bool

	// These are worked out when they are first needed.
	knownPlaces    *[3][]place
	knownProbes    *[3]forecast
	knownContainer *engine.Container
}

// place is a profile's place, for one probe of one resource.
type place struct {
	*profile.Place
	// path leads to the stanza or the patch. For a place of separate keys it leads to the first of them in keyOrder.
	path string
	// keys holds the path of each field that stands by itself.
	keys map[engine.Field]string
}

// locatedPlaces returns the paths that the container's places take up in the resource.
func (b *Binding) locatedPlaces() (paths []document.Path) {
	for _, k := range engine.Kinds() {
		for _, p := range b.places(k) {
			if p.keys == nil {
				paths = append(paths, profile.Locate(b.root(), p.path))
			}
			for _, path := range p.keys {
				paths = append(paths, profile.Locate(b.root(), path))
			}
		}
	}
	return paths
}

func (b *Binding) root() *document.Node { return b.workload.root }

func (b *Binding) name() string { return b.workload.expand(b.spec.Name) }

func (b *Binding) exists() bool { return b.spec.When.Holds(b.root(), b.workload.expand) }

// expandFor fills in every placeholder of a path.
func (b *Binding) expandFor(k engine.Kind, path string) string {
	return b.workload.expand(strings.ReplaceAll(path, "{probe}", k.String()))
}

// whyUnknown says why the container's probes cannot be predicted, or returns "".
func (b *Binding) whyUnknown() string {
	if b.ties != nil {
		return ""
	}
	return b.workload.whyUnknown([]*Binding{b})
}

// over returns the same binding for another state of the resource.
func (b *Binding) over(root *document.Node) *Binding {
	if b.ties == nil {
		return b.workload.over(root).binding(b.index)
	}
	other := &Binding{Instance: b.Instance, spec: b.spec, hostNetwork: b.hostNetwork, ties: b.ties}
	other.workload = &workload{in: b.Instance, root: root}
	return other
}

// places returns where a probe is set, in the order in which the operator merges them.
func (b *Binding) places(k engine.Kind) []place {
	if b.knownPlaces == nil {
		b.knownPlaces = &[3][]place{}
		for _, kind := range engine.Kinds() {
			for i := range b.spec.Places {
				if p := &b.spec.Places[i]; p.IsFor(kind) {
					b.knownPlaces[kind] = append(b.knownPlaces[kind], b.placeFor(kind, p))
				}
			}
		}
	}
	return b.knownPlaces[k]
}

// keyOrder lists the fields that a resource may set through a separate key. Messages name the first that a place has.
var keyOrder = []engine.Field{
	engine.FieldPeriod, engine.FieldInitialDelay, engine.FieldTimeout, engine.FieldFailureThreshold,
	engine.FieldSuccessThreshold, engine.FieldGracePeriod, engine.FieldCommand,
}

func (b *Binding) placeFor(k engine.Kind, p *profile.Place) place {
	if p.Keys == nil {
		return place{Place: p, path: b.expandFor(k, p.Path+p.Patch)}
	}
	at := place{Place: p, keys: map[engine.Field]string{}}
	for _, f := range slices.Backward(keyOrder) {
		if p.Keys[f] != "" {
			at.path = b.expandFor(k, p.Keys[f])
			at.keys[f] = at.path
		}
	}
	return at
}

// writable returns the place to write a change to, which may be nil, and the places to try if that place cannot express the change.
func (b *Binding) writable(k engine.Kind) (primary *place, fallbacks []*place) {
	places := b.places(k)
	for i := range places {
		switch p := &places[i]; {
		case !p.IsWritable():
		case p.Fallback:
			fallbacks = append(fallbacks, p)
		default:
			primary = p
		}
	}
	return primary, fallbacks
}

// home returns the place where a person would set a probe, or nil. A fallback counts if it holds a stanza already.
func (b *Binding) home(k engine.Kind) *place {
	home, fallbacks := b.writable(k)
	for _, p := range fallbacks {
		if home == nil || (p.keys == nil && profile.LookUp(b.root(), p.path) != nil) {
			home = p
		}
	}
	return home
}

// Path returns where to set a probe, or "" if there is no such place.
func (b *Binding) Path(k engine.Kind) string {
	if home := b.home(k); home != nil {
		return home.path
	}
	return ""
}

// changesHandler reports whether any place is known to change a probe's handler.
func (b *Binding) changesHandler(k engine.Kind) bool {
	return slices.ContainsFunc(b.places(k), func(p place) bool { return p.IsWritable() && p.ChangesHandlers() })
}
