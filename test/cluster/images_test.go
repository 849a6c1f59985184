//go:build e2e

package cluster

import (
	"archive/tar"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/probesmith/probesmith/internal/testkit"
)

// The images of the workloads. No registry has them.
const (
	serverImage = "lab.local/server:1"
	appImage    = "lab.local/app:1"
)

// loadImages builds the workloads' images in a folder, and loads them and the controller's into the node.
func loadImages(work string) error {
	archives := []string{testkit.Root("bin", "image.tar")}
	for tag, source := range map[string]string{serverImage: "./server", appImage: "./testdata/app"} {
		archive := filepath.Join(work, filepath.Base(source)+".tar")
		if err := writeImage(archive, tag, source); err != nil {
			return err
		}
		archives = append(archives, archive)
	}
	for _, archive := range archives {
		if err := loadImage(archive); err != nil {
			return err
		}
	}
	return nil
}

func loadImage(archive string) error {
	return runEach(append(slices.Clone(loadCommand), archive))
}

// writeImage writes an image that holds one Go program at its root, and runs it by default.
func writeImage(archive, tag, source string) error {
	root := archive + ".root"
	program := "/" + filepath.Base(source)
	architecture := node.Status.NodeInfo.Architecture
	err := runEach([]string{"env", "CGO_ENABLED=0", "GOOS=linux", "GOARCH=" + architecture, "go", "build", "-o", root + program, source})
	if err != nil {
		return err
	}
	layer, err := layerOf(root)
	if err != nil {
		return err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS:           "linux",
		Architecture: architecture,
		RootFS:       v1.RootFS{Type: "layers"},
		Config:       v1.Config{Cmd: []string{program}},
	})
	if err != nil {
		return err
	}
	image, err = mutate.AppendLayers(image, layer)
	if err != nil {
		return err
	}
	reference, err := name.NewTag(tag)
	if err != nil {
		return err
	}
	return tarball.WriteToFile(archive, reference, image)
}

func layerOf(folder string) (v1.Layer, error) {
	var files bytes.Buffer
	writer := tar.NewWriter(&files)
	if err := writer.AddFS(os.DirFS(folder)); err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	return tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files.Bytes())), nil })
}
