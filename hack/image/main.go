// Command image writes the controller's image as an OCI archive, with no Docker daemon.
//
//	image NAME:TAG OUT.tar ARCH=BINARY...
package main

import (
	"archive/tar"
	"bytes"
	"io"
	"log"
	"os"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const binaryPath = "/probesmith-controller"

func main() {
	if len(os.Args) < 4 {
		log.Fatal("usage: image NAME:TAG OUT.tar ARCH=BINARY...")
	}
	writeArchive(os.Args[1], os.Args[2], os.Args[3:])
}

// writeArchive takes binaries as ARCH=PATH.
func writeArchive(name, path string, binaries []string) {
	var index v1.ImageIndex = empty.Index
	for _, argument := range binaries {
		arch, binary, _ := strings.Cut(argument, "=")
		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add:        image(arch, binary),
			Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}},
		})
	}

	folder := must(os.MkdirTemp("", "image"))
	defer os.RemoveAll(folder)
	names := layout.WithAnnotations(map[string]string{
		"io.containerd.image.name":          name,
		"org.opencontainers.image.ref.name": name[strings.LastIndex(name, ":")+1:],
	})
	oci := must(layout.Write(folder, empty.Index))
	check(oci.AppendIndex(index, names))
	out := must(os.Create(path))
	archive := tar.NewWriter(out)
	check(archive.AddFS(os.DirFS(folder)))
	check(archive.Close())
	check(out.Close())
}

// image holds the static binary and nothing else.
func image(arch, binary string) v1.Image {
	content := must(os.ReadFile(binary))
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	check(archive.WriteHeader(&tar.Header{Name: binaryPath[1:], Mode: 0o755, Size: int64(len(content))}))
	must(archive.Write(content))
	check(archive.Close())
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files.Bytes())), nil }

	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base = must(mutate.ConfigFile(base, &v1.ConfigFile{
		OS:           "linux",
		Architecture: arch,
		RootFS:       v1.RootFS{Type: "layers"},
		Config:       v1.Config{Entrypoint: []string{binaryPath}, User: "65532:65532"},
	}))
	layer := must(tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching))
	return must(mutate.AppendLayers(base, layer))
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
