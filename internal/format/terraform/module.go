package terraform

import (
	"bytes"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
)

// survey is what some blocks of a root module hold, with the modules that they call.
type survey struct {
	types     Types
	resources []*resource
	unread    []model.Unread
	errs      []error
	// hasCalls says that the files of some called module have been read.
	hasCalls bool
}

// add takes some blocks of a module.
func (s *survey) add(module *tfconfig.Module, contents tfconfig.Contents) {
	for _, failure := range contents.Failures {
		if s.types.mayBeIn(failure) {
			s.errs = append(s.errs, failure.Err)
		}
	}
	hasResources := false
	for _, block := range contents.Blocks {
		switch t := s.types.of(block); {
		case block.IsCall():
			s.addCall(module, block)
		case t != nil:
			hasResources = true
			s.addResource(readResource(module.Resource(block), t))
		default:
			s.unread = append(s.unread, unreadIn(block)...)
		}
	}
	if hasResources { // otherwise a broken variable file is of no concern
		s.errs = append(s.errs, module.Errors()...)
	}
}

func (s *survey) addCall(module *tfconfig.Module, call tfconfig.Block) {
	instances, found := module.Call(call)
	if !found {
		s.unread = append(s.unread, unreadIn(call)...)
	}
	for _, instance := range instances {
		s.hasCalls = true
		s.add(instance, instance.Contents())
	}
}

func (s *survey) addResource(r *resource) {
	if r.workloads == nil && !r.runsNothing {
		s.unread = append(s.unread, unreadIn(r.Block)...)
	}
	for _, w := range r.workloads {
		w.pod.Notes = slices.Concat(w.pod.Notes, w.callNotes(), w.lifecycleNotes())
	}
	s.resources = append(s.resources, r)
}

func (s *survey) pods() (pods []*model.Pod) {
	for _, r := range s.resources {
		for _, w := range r.workloads {
			pods = append(pods, w.pod.Pod)
		}
	}
	return pods
}

// of returns the type of a block that is read, or nil.
func (types Types) of(block tfconfig.Block) ResourceType {
	if !block.IsResource() {
		return nil
	}
	return types.named(block.Labels[0])
}

// mayBeIn is false for a broken file that the user has not named, and that has
// nothing to do with containers. Such a file only leaves values unknown.
func (types Types) mayBeIn(failure tfconfig.Failure) bool {
	file := failure.File
	declaresContainers := func(t ResourceType) bool {
		return strings.Contains(t.Name(), "container") && bytes.Contains(file.Text, []byte(t.Name()))
	}
	return !file.Walked || clue.HasProbeOrContainers(file.Text) || slices.ContainsFunc(types, declaresContainers)
}
