package checkout

import (
	"path"
	"strings"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// Origin is the folder of a Flux source that an artifact is a copy of.
type Origin struct {
	Source FluxSource
	Folder string
}

// artifacts holds the entries of the input's ArtifactGenerators, by the name of the ExternalArtifact that each makes.
type artifacts map[string][]artifact

type artifact struct {
	// sources holds those of the generator, by their aliases.
	sources map[string]FluxSource
	copies  []*document.Node
}

func artifactsIn(in *format.Input) artifacts {
	return format.Once(in, func() artifacts {
		all := artifacts{}
		for _, file := range in.All {
			for _, doc := range Documents(file.File, "ArtifactGenerator") {
				all.add(document.Get(doc.Root, "spec"))
			}
		}
		return all
	})
}

func (a artifacts) add(generator *document.Node) {
	sources := map[string]FluxSource{}
	for _, item := range document.Items(document.Get(generator, "sources")) {
		sources[document.TextAt(item, "alias")] = FluxSourceIn(item)
	}
	for _, item := range document.Items(document.Get(generator, "artifacts")) {
		name := document.TextAt(item, "name")
		a[name] = append(a[name], artifact{sources: sources, copies: document.Items(document.Get(item, "copy"))})
	}
}

// OriginOf follows an ExternalArtifact, and a path in it, back to the source that an ArtifactGenerator copies it from.
// It is false unless the generators that have that path agree. It returns any other kind of source as it is.
func OriginOf(in *format.Input, ref FluxSource, inArtifact string) (origin Origin, found bool) {
	if ref.Kind != "ExternalArtifact" {
		return Origin{Source: ref}, true
	}
	for _, a := range artifactsIn(in)[ref.Name] {
		if !a.has(inArtifact) {
			continue // it is for another cluster
		}
		own, isPlain := a.origin()
		if !isPlain || (found && own != origin) {
			return Origin{}, false
		}
		origin = own
		found = true
	}
	return origin, found
}

// has reports whether a folder is copied whole, by itself or with a folder above it.
func (a artifact) has(folder string) bool {
	for _, operation := range a.copies {
		if strings.HasPrefix(asPrefix(folder), asPrefix(destinationOf(operation))) {
			return true
		}
	}
	return false
}

func destinationOf(operation *document.Node) string {
	return strings.TrimPrefix(document.TextAt(operation, "to"), "@artifact")
}

// asPrefix returns a folder's path with one slash at each end.
func asPrefix(folder string) string { return strings.TrimSuffix(path.Join("/", folder), "/") + "/" }

// origin is false unless the artifact only copies whole folders of one source, and keeps their positions to each other.
// For example, "@repo/apps/base/**" to "@artifact/base/" and "@repo/apps/prod/**" to "@artifact/prod/" have the origin "apps".
func (a artifact) origin() (origin Origin, isPlain bool) {
	for i, operation := range a.copies {
		from, isWholeFolder := strings.CutSuffix(document.TextAt(operation, "from"), "/**")
		alias, folder, _ := strings.Cut(strings.TrimPrefix(from, "@"), "/")
		above, keepsPosition := strings.CutSuffix(asPrefix(folder), asPrefix(destinationOf(operation)))
		hasOptions := document.Get(operation, "exclude") != nil || document.Get(operation, "strategy") != nil
		own := Origin{Source: a.sources[alias], Folder: above}
		if !isWholeFolder || !keepsPosition || hasOptions || (i > 0 && own != origin) {
			return Origin{}, false
		}
		origin = own
	}
	return origin, true
}
