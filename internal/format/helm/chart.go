package helm

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Chart is one that has been loaded. Nothing changes it afterwards, so several releases may share it.
type Chart struct {
	*chart.Chart
	// valuesFile is its own values.yaml. It is nil for an archive, and for a folder without one.
	valuesFile *source.File
	// sources holds, for each of Helm's templates, which are instrumented, the file as it is written.
	sources map[*common.File]*source.File
	// missing holds why each dependency that has a stand-in could not be found, by the stand-in's only template.
	missing map[*common.File]error
	// folders holds the real path of each dependency that has been loaded by itself, by its first template.
	folders map[*common.File]string
}

// FileNames returns the path in the chart of each of its files.
func (c *Chart) FileNames() (names []string) {
	for _, file := range c.Raw {
		names = append(names, file.Name)
	}
	return names
}

// FileText returns a file by its path in the chart.
func (c *Chart) FileText(name string) (text []byte, isThere bool) {
	i := slices.IndexFunc(c.Raw, func(file *common.File) bool { return file.Name == name })
	if i < 0 {
		return nil, false
	}
	return c.Raw[i].Data, true
}

func load(path string, in *format.Input) (*Chart, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, &source.Error{Message: "there is no chart at " + path, Hint: "check the path"}
	}
	c := &Chart{sources: map[*common.File]*source.File{}, missing: map[*common.File]error{}, folders: map[*common.File]string{}}
	if info.IsDir() {
		c.Chart, err = loadFolder(path, in)
		c.valuesFile, _ = source.OpenRegular(filepath.Join(path, valuesFile))
	} else {
		c.Chart, err = loader.LoadFile(path)
	}
	if _, isOurs := errors.AsType[*source.Error](err); err != nil && !isOurs {
		return nil, &source.Error{Message: forReport(err.Error()), Hint: "run helm lint on the chart for details"}
	}
	if err != nil {
		return nil, err
	}
	c.instrumentAll(c.Chart, path)
	return c, nil
}

func (c *Chart) instrumentAll(of *chart.Chart, folder string) {
	for _, template := range of.Templates {
		written := &source.File{Name: filepath.Join(folder, template.Name), Text: template.Data}
		c.sources[template] = written
		template.Data = instrument(written)
	}
	for _, sub := range of.Dependencies() {
		c.instrumentAll(sub, filepath.Join(folder, folderOfSubchart(of, sub)))
	}
}

// folderOfSubchart returns its path from its parent's folder. The folder need not have the chart's name.
func folderOfSubchart(parent, sub *chart.Chart) string {
	ownText, _ := (&Chart{Chart: sub}).FileText(chartFile)
	for _, file := range parent.Raw {
		if isSubcharts, _ := path.Match("charts/*/"+chartFile, file.Name); isSubcharts && bytes.Equal(file.Data, ownText) {
			return path.Dir(file.Name)
		}
	}
	return path.Join("charts", sub.Name())
}

// adopt takes on what is known of a dependency that has been loaded by itself.
func (c *Chart) adopt(dependency *Chart, realPath string) {
	if len(dependency.Templates) > 0 {
		c.folders[dependency.Templates[0]] = realPath
	}
	maps.Copy(c.folders, dependency.folders)
	maps.Copy(c.sources, dependency.sources)
	maps.Copy(c.missing, dependency.missing)
}

// standIn gives a chart an empty dependency in the place of one that is missing. That does no harm as long as the values switch it off.
func (c *Chart) standIn(of *chart.Chart, wanted *chart.Dependency, why error) {
	wanted.Version = "0.0.0"
	marker := &common.File{Name: "templates/_missing"}
	c.missing[marker] = why
	metadata := &chart.Metadata{APIVersion: chart.APIVersionV2, Name: wanted.Name, Version: wanted.Version}
	of.AddDependency(&chart.Chart{Metadata: metadata, Templates: []*common.File{marker}})
}

// checkPresent returns an error if a dependency that is switched on is only a stand-in.
func (c *Chart) checkPresent(settled *chart.Chart) (err error) {
	eachChart(settled, nil, func(sub *chart.Chart, _ document.Path) {
		if len(sub.Templates) == 1 {
			err = cmp.Or(err, c.missing[sub.Templates[0]])
		}
	})
	return err
}

// folderReader gathers a chart's files as Helm does, but follows no link out of the repository.
type folderReader struct {
	in      *format.Input
	root    string
	ignored *ignore.Rules
	budget  *archive.BudgetedReader
	files   []*archive.BufferedFile
}

func loadFolder(root string, in *format.Input) (*chart.Chart, error) {
	r := &folderReader{in: in, root: root, ignored: ignore.Empty(), budget: archive.NewBudgetedReader(archive.MaxDecompressedChartSize)}
	if rules, err := source.OpenRegular(filepath.Join(root, ignore.HelmIgnore)); err == nil {
		r.ignored, err = ignore.Parse(bytes.NewReader(rules.Text))
		if err != nil {
			return nil, err
		}
	}
	r.ignored.AddDefaults()
	if err := r.readFolder("", []string{source.RealPath(root)}); err != nil {
		return nil, err
	}
	return loader.LoadFiles(r.files)
}

// readFolder takes a path from the chart's root, and the real paths of the linked folders that lead there.
func (r *folderReader) readFolder(folder string, entered []string) error {
	entries, err := os.ReadDir(filepath.Join(r.root, folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == ".git" {
			continue
		}
		if err := r.read(filepath.Join(folder, entry.Name()), entry.Type()&fs.ModeSymlink != 0, entered); err != nil {
			return err
		}
	}
	return nil
}

func (r *folderReader) read(name string, isLink bool, entered []string) error {
	path := filepath.Join(r.root, name)
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if r.ignored.Ignore(filepath.ToSlash(name), info) {
		return nil
	}
	if isLink {
		realPath := source.RealPath(path)
		if !r.mayFollowLink(path, realPath) || slices.Contains(entered, realPath) {
			return &source.Error{
				Position: source.Position{File: path},
				Message:  "this symbolic link points outside the repository, or is part of a loop",
				Hint:     "list the link in .helmignore, or replace it with a copy of its target",
			}
		}
		entered = append(slices.Clip(entered), realPath)
	}
	if info.IsDir() {
		return r.readFolder(name, entered)
	}
	if !info.Mode().IsRegular() {
		return source.Errorf(source.Position{File: path}, "the chart contains this, and it is neither a regular file nor a folder")
	}
	data, err := r.budget.ReadFileWithBudget(path, info.Size())
	r.files = append(r.files, &archive.BufferedFile{Name: filepath.ToSlash(name), Data: bytes.TrimPrefix(data, []byte("\uFEFF"))})
	return err
}

// mayFollowLink takes an absolute link only if it stays in the chart or in the paths given, since a template can print any file.
func (r *folderReader) mayFollowLink(path, realPath string) bool {
	if target, _ := os.Readlink(path); filepath.IsAbs(target) {
		return source.IsWithin(realPath, source.RealPath(r.root)) || r.in.MayEdit(realPath)
	}
	return MayFollow(r.in, r.root, path)
}

// clone returns a copy that Helm may change as it settles the dependencies. It shares the files.
func clone(c *chart.Chart) *chart.Chart {
	copied := &chart.Chart{
		Metadata:  new(*c.Metadata),
		Lock:      c.Lock,
		Templates: c.Templates,
		Values:    copyValues(c.Values),
		Schema:    c.Schema,
		Files:     c.Files,
	}
	copied.Metadata.Dependencies = nil
	for _, d := range c.Metadata.Dependencies {
		copied.Metadata.Dependencies = append(copied.Metadata.Dependencies, new(*d))
	}
	for _, sub := range c.Dependencies() {
		copied.AddDependency(clone(sub))
	}
	return copied
}

// eachChart visits a chart and all below it, each with the key of its values.
func eachChart(c *chart.Chart, key document.Path, visit func(c *chart.Chart, key document.Path)) {
	visit(c, key)
	for _, sub := range c.Dependencies() {
		eachChart(sub, key.Key(sub.Name()), visit)
	}
}
