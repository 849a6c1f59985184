package model

import "github.com/probesmith/probesmith/probe/engine"

// Build is a pod after a tool such as kustomize has worked on it, as far as that is known without running the tool.
type Build struct {
	// File is the build's top file, such as an overlay's kustomization.
	File string
	Subject
	// Lock is set if the build adds one.
	Lock    engine.Lock
	Patches []HiddenPatch
	// Retargeted holds the patches that are read as parts, under another name than the pod's.
	Retargeted []HiddenPatch
}

// HiddenPatch is a patch that no reader takes, and what it mentions.
type HiddenPatch struct {
	// File is the file that applies the patch.
	File string
	// Probes is indexed by kind.
	Probes       [3]bool
	Lock, Labels bool
}

// PatchUse says how kustomizations use the file that an object is in.
type PatchUse struct {
	// Targets holds the name that each gives as the patch's target. It is "" for a target without a name.
	Targets []string
}
