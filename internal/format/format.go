// Package format says what a kind of input must provide. Each has a folder below this one.
package format

import (
	"bufio"
	"sync"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Format is a kind of thing that people keep probes in. It claims files, yields pods, and takes edits.
type Format interface {
	// Name says what its files hold, for messages.
	Name() string
	// Wants reports whether a walk opens a file of this name.
	Wants(fileName string) bool
	// Claims reports whether a file is the format's. Of several formats that claim a file, the last in the list gets it.
	Claims(file *File) bool
	// Read splits the files that it has got, which are never none, into units. It may be called again for the same files.
	Read(in *Input) Reading
}

// Surveyor is a [Format] whose files say something about the files around them, as a chart's do.
type Surveyor interface {
	// Survey is called before any file is opened, for the last format in the list first.
	Survey(found *Found)
}

// Assembler is a [Format] whose files stand for others, and which may find its own among those of other formats.
// Its Read is called even if it has claimed no file, and may then return nil. Its [Reading] is a [Taker].
type Assembler interface {
	// StandsFor returns what to walk for a path that the user has given. That is the path itself, unless it is the format's.
	StandsFor(path string) string
}

// VarFileCompiler is a [Format] with a language for the values of variables, which it turns into one that other formats read too.
type VarFileCompiler interface {
	// CompileVarFile returns the files that stand for one of [Options.VarFiles]. For a file in another language, that is the file itself.
	CompileVarFile(file *source.File) ([]*source.File, error)
}

// Joiner is a [Format] whose files need more than a line break between them to be printed as one.
type Joiner interface {
	Join(out *bufio.Writer, edits []source.Edit)
}

// Input is what a format is to read.
type Input struct {
	Options
	Files []*File
	// WasOpened reports whether the run has opened a file, by its real path.
	WasOpened func(path string) bool
	// MayEdit reports whether a file is under the paths that the user has given, by its real path.
	MayEdit func(path string) bool
	// Context holds files that assembled manifests are read beside, for what they say about those, such as their CRDs.
	Context []*File
	// All holds the files of every format.
	All []*File
	// Cache holds what the readers of one input share. See [Once].
	Cache *sync.Map
}

// Options say how to read.
type Options struct {
	// Namespace is that of an object with none. If it is empty too, the object is in any.
	Namespace string
	// Platform names the platform of a manifest that fits several and does not tell, or is empty.
	Platform string
	// VarFiles give values to a format's variables.
	VarFiles []*source.File
	// Services ties Services to the containers that they select.
	Services bool
	// AllCRDs reads every CustomResourceDefinition, and not only those of the resources in the input.
	AllCRDs bool
	// Discover lets a resource with no profile stand in for the pods that it owns, so that it can be edited.
	Discover bool
	// OnlyReads says that nothing will be changed or printed, so an assembly may leave out what has no bearing on probes.
	OnlyReads bool
	// Prints says that the result is printed to be applied. A folder that is named for its assembly then stands for that alone.
	Prints bool
	// Goal says what the changes to assembled manifests are wanted as.
	Goal   Goal
	Charts ChartOptions
}

// Goal is what is to come of the changes to manifests that a tool assembles.
type Goal uint8

// The goals.
const (
	// EditSources changes the files that the manifests are made from.
	EditSources Goal = iota
	// EditOutput changes only the manifests, for a patch that is applied after the tool.
	EditOutput
	// NewValues makes a new file of values, on top of the others.
	NewValues
)

// ChartOptions say how to render charts, and where to find them.
type ChartOptions struct {
	// ValuesFiles are for the one chart of the input. A later file wins.
	ValuesFiles []*source.File
	// Installs says how some charts are rendered. One that has none is rendered once, with ValuesFiles.
	Installs []ChartInstall
	// Release, KubeVersion and APIVersions may be empty.
	Release, KubeVersion string
	APIVersions          []string
	// Paths holds, by its name, a chart that something in the input uses and that is not in the repository.
	Paths map[string]string
	// Fetch allows downloading such a chart.
	Fetch bool
}

// ChartInstall is one way in which a chart is rendered. A chart may have several.
type ChartInstall struct {
	// Chart is the real path of its folder or its archive.
	Chart string
	// ValuesFiles may be empty. A later file wins.
	ValuesFiles []*source.File
	// Release and Namespace may be empty. Those of the [Options] win.
	Release, Namespace string
	// IsShared says that the values which edits would go to count for another install too.
	IsShared bool
}

// Document is a format that has no files of its own: its documents stand in YAML or JSON files, beside Kubernetes objects.
type Document interface {
	// Recognises reports whether a document that is no Kubernetes object is the format's.
	Recognises(root *document.Node) bool
	// Read takes such a document. original is its file as the user keeps it, which differs from doc's only for a [Cleaner].
	Read(doc *document.Document, original *source.File, options *Options) (*Unit, error)
}

// Cutter is a [Document] format whose large documents are read in parts, so that no tree need hold a whole one.
type Cutter interface {
	// Cut returns the parts of a document, and the format that reads each of them. It returns none for another format's document.
	Cut(whole *document.Span) ([]document.Span, PartReader)
}

// PartReader is [Document.Read] for the parts that a [Cutter] has made.
type PartReader func(part *document.Document, original *source.File, options *Options) (*Unit, error)

// Cleaner is a [Document] format whose files may hold what JSON does not allow, such as comments.
type Cleaner interface {
	// Cleans reports whether a file is the format's.
	Cleans(file *source.File) bool
	// Extension is one that such a file may have besides ".json". A walk passes over any other file that has it.
	Extension() string
	// Clean returns a copy of such a file with blanks in the place of that, so that offsets stay. It may return the file itself.
	Clean(file *source.File) (*source.File, error)
}

// Once returns what compute gives, which it calls once for each input and type of result. It is safe for several goroutines.
func Once[T any](in *Input, compute func() T) T {
	type key struct{ _ *T }
	cached, _ := in.Cache.LoadOrStore(key{}, sync.OnceValue(compute))
	return cached.(func() T)()
}
