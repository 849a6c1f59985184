package gitops

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/probesmith/probesmith/internal/format/helm"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// chartFile is a file that a release gives to its chart, such as a values file.
type chartFile struct {
	// path is absolute for a file on disk. If isPacked, it is the path inside a chart that comes from elsewhere.
	path     string
	isPacked bool
}

func packedFile(name string) chartFile {
	return chartFile{path: path.Join("/", name)[1:], isPacked: true}
}

func (f chartFile) realPath() string { return source.RealPath(f.path) }

// chartFiles opens the files of one release.
type chartFiles struct {
	repository
	// chart is nil if only the files on disk are of interest.
	chart *helm.Chart
}

func (c chartFiles) packedNames() []string {
	if c.chart == nil {
		return nil
	}
	return c.chart.FileNames()
}

func (c chartFiles) exists(file chartFile) bool {
	if file.isPacked {
		return slices.Contains(c.packedNames(), file.path)
	}
	_, err := os.Stat(file.path)
	return err == nil
}

// glob returns the files that match a pattern. A pattern that is malformed matches none.
func (c chartFiles) glob(pattern chartFile) (matches []chartFile) {
	if !pattern.isPacked {
		paths, _ := doublestar.FilepathGlob(pattern.path, doublestar.WithNoFollow())
		for _, match := range paths {
			matches = append(matches, chartFile{path: match})
		}
		return matches
	}
	for _, name := range slices.Sorted(slices.Values(c.packedNames())) {
		if isMatch, _ := doublestar.Match(pattern.path, name); isMatch {
			matches = append(matches, packedFile(name))
		}
	}
	return matches
}

// open takes a file that exists.
func (c chartFiles) open(file chartFile) (*source.File, error) {
	if file.isPacked {
		text, _ := c.chart.FileText(file.path)
		return &source.File{Name: file.path, Text: text}, nil
	}
	if !helm.MayFollow(c.in, filepath.Dir(c.near.Real), file.path) {
		return nil, &source.Error{Message: c.shown(file.path) + " is outside the repository", Hint: "move the file into the repository"}
	}
	return source.OpenRegular(c.shown(file.path))
}

// layerOf takes a values file that exists.
func (c chartFiles) layerOf(file chartFile) (helm.Layer, error) {
	opened, err := c.open(file)
	if err != nil {
		return nil, err
	}
	if !file.isPacked {
		return helm.FileLayer(opened)
	}
	layer, err := helm.PackedLayer(opened.Text)
	if err != nil {
		return nil, &source.Error{Message: "Helm cannot read the chart's file " + file.path + " as values"}
	}
	return layer, nil
}

func missingFile(name string) error {
	return &source.Error{
		Message: "the file " + name + " is missing",
		Hint:    "correct the file's path; outside a git repository, also name the folder that has the file",
	}
}
