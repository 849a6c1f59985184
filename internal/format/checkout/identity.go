package checkout

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Identity says whether a repository that an object names is the one on disk.
type Identity uint8

// The identities, in the order in which one wins over another.
const (
	// NoAddress says that the input does not give the repository's URL.
	NoAddress Identity = iota
	// Undecided says that nothing gives the URL of the repository on disk.
	Undecided
	Same
	Other
)

// bootstrapSource is the name that Flux gives to the repository that it is installed from.
const bootstrapSource = "flux-system"

// Identify takes the URL of a repository. It compares only the last part of the URL, so that a fork or a mirror is the same repository.
func (r Root) Identify(in *format.Input, address string) Identity {
	if address == "" {
		return NoAddress
	}
	name := repositoryName(address)
	ownNames := ownNamesOf(in, string(r))
	switch {
	case slices.Contains(ownNames, name) || name == strings.ToLower(filepath.Base(string(r))):
		return Same
	case ownNames == nil:
		return Undecided
	}
	return Other
}

// IdentifyFluxSource is [Root.Identify] for a source that Flux has. namespace is that of the object with the reference.
// If several sources fit the reference and one is another repository, the result is [Other].
func (r Root) IdentifyFluxSource(in *format.Input, ref FluxSource, namespace string) Identity {
	if ref.Name == bootstrapSource {
		return Same
	}
	namespace = cmp.Or(ref.Namespace, namespace)
	identity := NoAddress
	for _, address := range fluxAddressesIn(in)[FluxSource{Kind: ref.Kind, Name: ref.Name}] {
		if namespace == "" || address.namespace == "" || address.namespace == namespace {
			identity = max(identity, r.Identify(in, address.url))
		}
	}
	return identity
}

func repositoryName(address string) string {
	return strings.TrimSuffix(path.Base(strings.ToLower(address)), ".git")
}

// ownNamesCache holds a []string for each repository on disk, by its real folder.
type ownNamesCache struct{ sync.Map }

// ownNamesOf returns the names that the repository in a folder goes by: those of its git remotes, and that of Flux's own source.
func ownNamesOf(in *format.Input, folder string) []string {
	cache := format.Once(in, func() *ownNamesCache { return &ownNamesCache{} })
	if names, isKnown := cache.Load(folder); isKnown {
		return names.([]string)
	}
	var names []string
	for _, address := range remotesOf(folder) {
		names = append(names, repositoryName(address))
	}
	for ref, addresses := range fluxAddressesIn(in) {
		if ref.Name != bootstrapSource {
			continue
		}
		for _, address := range addresses {
			names = append(names, repositoryName(address.url))
		}
	}
	cache.Store(folder, names)
	return names
}

// remoteURL matches a URL in git's config. It has a colon, which a remote that is only a local folder has not.
var remoteURL = lazy.Regexp(`(?m)^\s*url\s*=\s*(\S+:\S+)`)

// remotesOf returns nothing for a worktree or a submodule, whose config is outside its folder.
func remotesOf(folder string) (addresses []string) {
	config, err := source.OpenRegular(filepath.Join(folder, ".git", "config"))
	if err != nil {
		return nil
	}
	for _, match := range remoteURL().FindAllSubmatch(config.Text, -1) {
		addresses = append(addresses, string(match[1]))
	}
	return addresses
}

// FluxSource is the sourceRef of a Flux object.
type FluxSource struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Namespace may be empty.
	Namespace string `json:"namespace"`
}

// FluxSourceIn takes a map that has the keys kind and name.
func FluxSourceIn(ref *document.Node) FluxSource {
	return FluxSource{Kind: document.TextAt(ref, "kind"), Name: document.TextAt(ref, "name"), Namespace: document.TextAt(ref, "namespace")}
}

// fluxAddresses holds the URL of each GitRepository and OCIRepository in the input. Its keys have no namespace.
type fluxAddresses map[FluxSource][]fluxAddress

type fluxAddress struct{ namespace, url string }

func fluxAddressesIn(in *format.Input) fluxAddresses {
	return format.Once(in, func() fluxAddresses {
		addresses := fluxAddresses{}
		for _, file := range in.All {
			if bytes.Contains(file.Text, []byte("source.toolkit.fluxcd.io")) {
				addresses.addFile(file.File)
			}
		}
		return addresses
	})
}

func (a fluxAddresses) addFile(file *source.File) {
	for _, doc := range Documents(file, "GitRepository", "OCIRepository") {
		ref := FluxSource{Kind: document.TextAt(doc.Root, "kind"), Name: document.TextAt(doc.Root, "metadata", "name")}
		address := fluxAddress{namespace: document.TextAt(doc.Root, "metadata", "namespace"), url: document.TextAt(doc.Root, "spec", "url")}
		if address.url != "" { // a patch may have none
			a[ref] = append(a[ref], address)
		}
	}
}
