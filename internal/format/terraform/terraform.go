// Package terraform reads Terraform's configuration and its plans, through a list of resource types.
package terraform

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
)

// ResourceType maps the instances of one type of resource to pods.
type ResourceType interface {
	// Name is the type as Terraform writes it.
	Name() string
	// Pod returns nil for an instance that runs no containers.
	Pod(instance *Instance) *shape.Pod
}

// Instance is one instance of a resource, from a configuration or from a plan.
type Instance struct {
	// Resource lacks the workload's kind, which the type fills in.
	shape.Resource
	Evaluator
	// IsPlanned says that it is from a plan, which lists every attribute, written or not.
	IsPlanned bool
	// Provider returns what is known of the version of a provider.
	Provider func(name string) tfconfig.Versions
	// HasOwnName is set by a type that has found the workload's name elsewhere than in the attribute "name".
	HasOwnName bool
	// RunsNothing is set by a type that yields no pod, and is sure that the instance leads to no probe. It is then not listed as unread.
	RunsNothing bool
}

// Evaluator gives the values of an instance. [tfconfig.Instance] describes its methods.
type Evaluator interface {
	Attribute(name string) *evaluated.Node
	JSON(name string) *evaluated.Node
	Values(wanted tfconfig.Wanted) *evaluated.Node
}

// PartsOfBlocks lists, by a block's type, the attributes and the blocks in it that bear on probes.
type PartsOfBlocks map[string][]string

// Wants is a [tfconfig.Wanted]. It also takes whatever is named like a probe, and all that is in a block whose type is not listed.
func (all PartsOfBlocks) Wants(blockType, name string) bool {
	parts, isListed := all[blockType]
	return !isListed || slices.Contains(parts, name) || shape.NamesProbe(name)
}

// Types is a list of resource types.
type Types []ResourceType

// named returns nil for a type that is not in the list.
func (types Types) named(name string) ResourceType {
	if i := slices.IndexFunc(types, func(t ResourceType) bool { return t.Name() == name }); i >= 0 {
		return types[i]
	}
	return nil
}

// Format is folders of .tf and .tofu files, in either syntax.
type Format struct{ Types Types }

// Name implements [format.Format].
func (Format) Name() string { return "Terraform" }

// Wants implements [format.Format]. Terraform ignores hidden files, such as an editor's.
func (Format) Wants(fileName string) bool {
	return tfconfig.IsConfigurationName(fileName) && !strings.HasPrefix(fileName, ".")
}

// Claims implements [format.Format].
func (Format) Claims(file *format.File) bool {
	return tfconfig.IsConfiguration(file.File) || isJSONVariables(file)
}

func isJSONVariables(file *format.File) bool { return strings.HasSuffix(file.Name, ".tfvars.json") }

// Read implements [format.Format].
func (f Format) Read(in *format.Input) format.Reading {
	isForBicep := func(file *source.File) bool { return strings.HasSuffix(file.Name, ".bicepparam") }
	varFiles := slices.DeleteFunc(slices.Clone(in.VarFiles), isForBicep)
	inputs := tfconfig.Inputs{VarFiles: varFiles, MayEdit: in.MayEdit, WasOpened: in.WasOpened, Prints: in.Prints}
	inputs.OtherPaths = map[string][]string{}
	for _, file := range in.Files {
		if file.OtherPaths != nil {
			inputs.OtherPaths[file.Name] = file.OtherPaths
		}
		if !isJSONVariables(file) { // those are read with their module
			inputs.Files = append(inputs.Files, file.File)
		}
	}
	return newReading(f.Types, inputs)
}
