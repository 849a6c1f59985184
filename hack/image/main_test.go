package main

import (
	"archive/tar"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/probesmith/probesmith/internal/testkit"
)

// filesIn returns the text of each file in a tar archive.
func filesIn(archive io.ReadCloser) map[string]string {
	defer archive.Close()
	files := map[string]string{}
	reader := tar.NewReader(archive)
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		check(err)
		if header.Typeflag == tar.TypeReg {
			files[header.Name] = string(must(io.ReadAll(reader)))
		}
	}
}

func TestTheArchiveHasAnImageForEachArchitecture(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Write(t, "amd64", "for amd64")
	testkit.Write(t, "arm64", "for arm64")
	writeArchive("localhost:5000/controller:1.2", "image.tar", []string{"amd64=amd64", "arm64=arm64"})
	for name, text := range filesIn(must(os.Open("image.tar"))) {
		testkit.Write(t, filepath.Join("unpacked", name), text)
	}

	root := must(layout.ImageIndexFromPath("unpacked"))
	named := must(root.IndexManifest()).Manifests[0]
	testkit.Equal(t, "the tag", "1.2", named.Annotations["org.opencontainers.image.ref.name"])
	index := must(root.ImageIndex(named.Digest))
	var architectures []string
	for _, entry := range must(index.IndexManifest()).Manifests {
		architectures = append(architectures, entry.Platform.Architecture)
		image := must(index.Image(entry.Digest))
		config := must(image.ConfigFile()).Config
		testkit.Equal(t, "the entry point", []string{"/probesmith-controller"}, config.Entrypoint)
		testkit.Equal(t, "the user", "65532:65532", config.User)
		want := map[string]string{"probesmith-controller": "for " + entry.Platform.Architecture}
		testkit.Equal(t, "the files", want, filesIn(mutate.Extract(image)))
	}
	testkit.Equal(t, "architectures", []string{"amd64", "arm64"}, architectures)
}
