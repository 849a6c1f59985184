package patch_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/probesmith/probesmith/internal/command/patch"
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

// assembler is a format whose one file holds only a name, from which it assembles a Deployment.
type assembler struct{}

func (assembler) Name() string                  { return "names" }
func (assembler) Wants(string) bool             { return false }
func (assembler) Claims(file *format.File) bool { return file.Name == "name.txt" }

func (assembler) Read(in *format.Input) format.Reading { return &assembly{source: in.Files[0].File} }

// assembly is a [format.Editor]. For any change to its Deployment, it adds a word to its source.
type assembly struct {
	source *source.File
	output source.Edit
}

func (*assembly) Sizes() []int              { return []int{1} }
func (*assembly) Coverage() format.Coverage { return format.Coverage{Assemblies: 1} }

func (a *assembly) Unit(int) *format.Unit {
	manifest := &format.File{File: pipelinetest.File("assembled", deployment(string(a.source.Text)))}
	part := documents.Format{}.Read(&format.Input{Files: []*format.File{manifest}, Cache: &sync.Map{}}).Unit(0)
	return &format.Unit{
		Pods:   part.Pods,
		Parts:  []*format.Unit{part},
		Output: func() source.Edit { return a.output },
		Edits: func() ([]source.Edit, error) {
			edits, err := part.Edits()
			a.output = edits[0]
			return nil, err
		},
	}
}

func (a *assembly) Edits() ([]source.Edit, error) {
	if len(a.output.Splices) == 0 {
		return nil, nil
	}
	return []source.Edit{{File: a.source, Splices: []source.Splice{{Text: "changed "}}}}, nil
}

// runAssembled patches the assembled Deployment "web", and some other files.
func runAssembled(t *testing.T, setting string, others ...*source.File) *patch.Result {
	t.Helper()
	in := pipeline.New([]format.Format{documents.Format{}, assembler{}}, append(others, pipelinetest.File("name.txt", "web"))...)
	result, err := patch.Run(in, pipelinetest.Set(t, setting), patch.Options{Kustomize: true})
	if err != nil || result.Refused() {
		t.Fatal(err, result)
	}
	return result
}

func textsOf(edits []source.Edit) (texts []string) {
	for _, edit := range edits {
		texts = append(texts, string(edit.Text()))
	}
	return texts
}

func TestAnAssemblyIsEditedInItsSourceAndPrintedAsItsOutput(t *testing.T) {
	slow := func(name string) string { return strings.Replace(deployment(name), "80}", "80}, timeoutSeconds: 5", 1) }
	result := runAssembled(t, "liveness.timeoutSeconds=5", pipelinetest.File("api.yaml", deployment("api")))
	testkit.Equal(t, "what is written", []string{slow("api"), "changed web"}, textsOf(result.Edits))
	testkit.Equal(t, "what is printed", []string{slow("api"), slow("web")}, textsOf(result.Printed))

	patches, err := result.KustomizePatches()
	if err != nil {
		t.Fatal(err)
	}
	testkit.Contains(t, patches, "name: api", "name: web")
}

func TestValuesAreThoseOfExactlyOneAssembly(t *testing.T) {
	valuesOf := func(result *patch.Result) string {
		values, err := result.Values()
		if err != nil {
			return err.Error()
		}
		return string(values)
	}
	testkit.Equal(t, "a change", "changed web", valuesOf(runAssembled(t, "liveness.timeoutSeconds=5")))
	testkit.Equal(t, "no change", "{}\n", valuesOf(runAssembled(t, "liveness.tcpSocket.port=80")))

	withAManifest := runAssembled(t, "liveness.timeoutSeconds=5", pipelinetest.File("api.yaml", deployment("api")))
	testkit.Contains(t, valuesOf(withAManifest), "needs exactly one chart")
}
