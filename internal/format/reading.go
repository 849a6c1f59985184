package format

import (
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Reading is one pass over a format's files. Units are parsed when they are asked for, so
// that memory follows the size of the text and not that of the trees.
type Reading interface {
	// Sizes returns, for each unit, about how many bytes it has.
	Sizes() []int
	// Unit returns one of them, or nil if it has nothing to visit or cannot be read. It is called from several goroutines.
	Unit(i int) *Unit
	// Coverage is called once every unit has been asked for.
	Coverage() Coverage
}

// Builder is a [Reading] that knows what builds make of the pods in other formats' files.
type Builder interface {
	// BuildsOf leaves the labels of a build's namespace as the pod has them.
	BuildsOf(pod *model.Pod) []model.Build
}

// Taker is a [Reading] that has read the files of other formats in their place.
type Taker interface {
	// Takes reports whether a file is kept from the formats before it in the list.
	Takes(file *File) bool
	// Lends reports whether those formats get a taken file even so, for what it says about other objects. Its own units are not visited.
	Lends(file *File) bool
	// Settles reports whether it has read what another format calls unread.
	Settles(unread *model.Unread) bool
}

// Editor is a [Reading] whose units share files, so that it can choose the edits only once it has seen the changes to all.
type Editor interface {
	// Edits is [Unit.Edits] for the changes of every unit whose own Edits has been called.
	Edits() ([]source.Edit, error)
}

// NamespaceLister is a [Reading] that has seen Namespace objects.
type NamespaceLister interface {
	// NamespaceLabels returns nil for a namespace whose labels it does not know.
	NamespaceLabels(name string) map[string]string
}

// Unit is a part of the input that is read and edited on its own, such as one YAML document.
type Unit struct {
	Pods []*model.Pod
	// Patches holds the workloads that are only parts, and have a pod template with no container in it.
	Patches []*model.Pod
	// Policies has, for each policy in it, a function that returns its faults.
	Policies []func() []model.Finding
	// Events holds those about pods, as a dump of a cluster has them.
	Events []model.PodEvent
	// Unread lists what bears on probes, and is in no pod.
	Unread []model.Unread
	// Edits returns what the changes noted at the containers' sites come to. It has proven them:
	// read again, the edited text says what was meant. An edit may be to a file that is not among the inputs.
	Edits func() ([]source.Edit, error)

	// Document and Draft are set for a unit that is a YAML or JSON document. The draft has the changes.
	Document *document.Document
	Draft    *document.Draft
	// Output is set for manifests that a tool has assembled. It returns them with their changes, once Edits has been called.
	Output func() source.Edit
	// Assembly may name the file that defines those, for a summary of the changes.
	Assembly string
	// HasOwnSchema says that the assembly does not merge by Kubernetes' schema, so a merge patch would replace the list of containers.
	HasOwnSchema bool
	// Home may name a file that stands for the unit, where its findings point at one file or another as values move.
	Home string
	// Parts holds the units of the documents in those manifests.
	Parts []*Unit
	// Used holds the real paths of the files that went into it, as [Coverage.Used] does.
	Used []string
	// Close, if set, frees what the unit holds. The pipeline calls it after the visit.
	Close func()
	// Format is set by the pipeline.
	Format Format
}

// Coverage says how much of an input was read.
type Coverage struct {
	// Files are those that were named, and those in folders that hold a manifest or the like.
	Files []*source.File
	// Assemblies counts the charts and the like that were read, each of which stands for its files.
	Assemblies int
	// Used holds the real paths of the files that went into those. What another format has left unread in one does not count.
	Used []string
	// Unreadable has the first error of each input that should be read and cannot be.
	Unreadable []error
	Unread     []model.Unread
}

// NoUnits is a [Reading] of files that yield no pod.
type NoUnits Coverage

// Sizes implements [Reading].
func (*NoUnits) Sizes() []int { return nil }

// Unit implements [Reading].
func (*NoUnits) Unit(int) *Unit { return nil }

// Coverage implements [Reading].
func (n *NoUnits) Coverage() Coverage { return Coverage(*n) }
