package fetch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
)

const maxManifestBytes = 4 << 20

// chartLayerTypes are the media types of a chart's archive: today's, and that of Helm before 3.7.
var chartLayerTypes = []string{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"}

// errNoManifest means that the registry has no such tag or digest.
var errNoManifest = errors.New("the registry does not have the chart")

// registryLocation reads an index's link to a registry, such as oci://example.com/charts/web:1.2.3. The tag may be left out.
func registryLocation(link *url.URL, version string) location {
	parent, last := path.Split(link.Path)
	last, sum, _ := strings.Cut(last, "@")
	name, tag, hasTag := strings.Cut(last, ":")
	if hasTag {
		version = tag
	}
	return location{
		repository: &url.URL{Scheme: ociScheme, Host: link.Host, Path: strings.TrimSuffix(parent, "/")},
		name:       name,
		version:    version,
		digest:     digest.Digest(sum),
	}
}

func (f *fetcher) fromRegistry(ctx context.Context, chart location, folder folder) (download, error) {
	repo, err := f.openRegistry(chart)
	if err != nil {
		return download{}, err
	}
	found, err := f.findManifest(ctx, repo, chart)
	if isPlainHTTP(err) && isLoopback(chart.repository.Hostname()) {
		repo.PlainHTTP = true
		found, err = f.findManifest(ctx, repo, chart)
	}
	if err != nil {
		return download{}, err
	}
	i := slices.IndexFunc(found.layers, func(layer ocispec.Descriptor) bool { return slices.Contains(chartLayerTypes, layer.MediaType) })
	if i < 0 {
		return download{}, errors.New("what the registry has under that name is not a Helm chart; check the chart's address")
	}
	layer := found.layers[i]

	path, err := f.archives.get(ctx, archiveKey{folder: folder, source: string(layer.Digest)}, func() (string, error) {
		return f.pullLayer(ctx, repo, layer, folder)
	})
	return download{path: path, pins: []pin{pin(found.digest), versionPin(versionOf(found.reference))}}, err
}

func (f *fetcher) pullLayer(ctx context.Context, repo *remote.Repository, layer ocispec.Descriptor, folder folder) (string, error) {
	if layer.Digest.Validate() != nil {
		return "", errors.New("the chart's OCI manifest gives no digest for the archive; tell the chart's publisher")
	}
	if path, found := folder.find(layer.Digest); found {
		return path, nil
	}
	body, err := repo.Blobs().Fetch(ctx, layer)
	if err != nil {
		return "", registryFailure(err, repo, "the archive")
	}
	defer body.Close()
	archive, err := readAtMost(body, f.limits.archiveBytes, "the archive")
	if err != nil {
		return "", err
	}
	return folder.store(archive, layer.Digest)
}

// manifest is what a tag or a digest stands for.
type manifest struct {
	reference string
	digest    digest.Digest
	layers    []ocispec.Descriptor
}

// findManifest takes a version that could be a tag or a range, such as 1.2, as a tag if there is one.
func (f *fetcher) findManifest(ctx context.Context, repo *remote.Repository, chart location) (manifest, error) {
	if chart.digest != "" {
		return readManifest(ctx, repo, string(chart.digest))
	}
	tagged := repo.Reference
	tagged.Reference = tagOf(chart.version)
	if tagged.ValidateReferenceAsTag() == nil {
		found, err := readManifest(ctx, repo, tagged.Reference)
		if !errors.Is(err, errNoManifest) || !isRange(chart.version) {
			return found, err
		}
	}
	versions, err := f.listVersions(ctx, repo)
	if err != nil {
		return manifest{}, err
	}
	version, err := choose(chart.version, versions)
	if err != nil {
		return manifest{}, err
	}
	return readManifest(ctx, repo, tagOf(version))
}

func readManifest(ctx context.Context, repo *remote.Repository, reference string) (manifest, error) {
	descriptor, body, err := repo.FetchReference(ctx, reference)
	if errors.Is(err, errdef.ErrNotFound) {
		return manifest{}, fmt.Errorf("%w as %q; check the chart's name and version", errNoManifest, reference)
	}
	if err != nil {
		return manifest{}, registryFailure(err, repo, "the manifest")
	}
	defer body.Close()
	text, err := readAtMost(body, maxManifestBytes, "the manifest")
	if err != nil {
		return manifest{}, err
	}
	// The client has checked that the descriptor has the digest that was asked for, if one was.
	if err := verify(text, descriptor.Digest); err != nil {
		return manifest{}, err
	}
	var parsed ocispec.Manifest
	if json.Unmarshal(text, &parsed) != nil {
		return manifest{}, errors.New("what the server sent is not a manifest; check that the address is that of an OCI registry")
	}
	return manifest{reference: reference, digest: descriptor.Digest, layers: parsed.Layers}, nil
}

// listVersions leaves out the tags that are not whole versions, as Helm and Flux do.
func (f *fetcher) listVersions(ctx context.Context, repo *remote.Repository) ([]string, error) {
	var versions []string
	seen := 0
	err := repo.Tags(ctx, "", func(tags []string) error {
		for _, tag := range tags {
			if isExact(versionOf(tag)) {
				versions = append(versions, versionOf(tag))
			}
		}
		seen += len(tags)
		if seen > f.limits.tags {
			return errdef.ErrSizeExceedsLimit
		}
		return nil
	})
	if seen > f.limits.tags {
		return nil, fmt.Errorf("the chart has more than %d tags; ask for an exact version", f.limits.tags)
	}
	if err != nil {
		return nil, registryFailure(err, repo, "the list of tags")
	}
	return versions, nil
}

// tagOf spells a version as Helm does in a tag, which cannot hold a plus sign.
func tagOf(version string) string { return strings.ReplaceAll(version, "+", "_") }

func versionOf(tag string) string { return strings.ReplaceAll(tag, "_", "+") }
