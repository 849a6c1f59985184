package kustomize

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// faultCause is a reason why a kustomization is not built. summary completes "a kustomization that".
type faultCause struct{ summary, hint string }

const pipeItIn = "pipe in the output of kustomize build"

// The causes that are known before kustomize runs.
var (
	remote          = faultCause{"uses a remote base or file, which is never downloaded", "keep a copy in the repository, or " + pipeItIn}
	cycle           = faultCause{"includes itself", "remove the entry that closes the loop"}
	outOfBounds     = faultCause{"uses something outside the repository", "move the file or folder into the repository, or " + pipeItIn}
	inflatesChart   = faultCause{"has kustomize render a Helm chart", pipeItIn + " --enable-helm"}
	runsPlugin      = faultCause{"uses a plugin, which is never run", pipeItIn + " --enable-alpha-plugins"}
	changesPlugins  = faultCause{"builds the configuration of its own transformers or generators", pipeItIn}
	unparsed        = faultCause{"has a transformer or a generator that does not parse", "run kustomize build for details"}
	tooManyIncludes = faultCause{"includes other kustomizations more than 5,000 times", pipeItIn}
	badSecret       = faultCause{"has a secretGenerator which kustomize refuses", "run kustomize build for details"}
	betaPatches     = faultCause{
		"gets patchesStrategicMerge or patchesJson6902 from a Flux Kustomization",
		"move those patches to spec.patches, which is the only list in Flux's v1 API",
	}
	notIncluded = faultCause{"is a component, which nothing in the input includes", "also name an overlay that includes the component"}
)

func missing(what string) faultCause {
	return faultCause{"lists " + what, "correct the path, or create the file first"}
}

func invalidYAML(message string) faultCause {
	return faultCause{"uses a file that does not parse (" + message + ")", "correct the YAML at that line"}
}

// refused takes an error of kustomize's.
func refused(err error) faultCause {
	return faultCause{"does not build (" + innermost(err.Error()) + ")", "run kustomize build for details"}
}

var (
	// wrapping matches what kustomize puts before an error, once for each folder on the way to it.
	wrapping = lazy.Regexp(`^.*(accumulation of path '[^']*': |resources: (accumulation err=')?|accumulateDirectory: ")`)
	// configuration matches a plugin's, which an error quotes before it gives the cause.
	configuration = lazy.Regexp("(?s) with config: `.*?\n`")
	// quotation matches where an error starts to quote a patch or an object, which may be a Secret.
	quotation = lazy.Regexp("(?s)(\n|`|" + `\\n|\{|map\[|( from)? \[patch: |': must build at directory).*`)
)

const longestMessage = 300

// innermost shortens an error for a report.
func innermost(message string) string {
	message = strings.ReplaceAll(message, "errors:\n  ", "errors: ")
	message = configuration().ReplaceAllString(message, "")
	message = quotation().ReplaceAllString(message, "")
	message = wrapping().ReplaceAllString(message, "")
	if len(message) > longestMessage {
		message = strings.ToValidUTF8(message[:longestMessage], "") + "..."
	}
	return secret.InComment(strings.TrimRight(message, " :"))
}

// fault is why one build fails.
type fault struct {
	faultCause
	// in is the kustomization at fault, or nil for the build as a whole. reference is the entry there, or is empty.
	in        *recipe
	reference string
	// at, if it names a file, is the place of a fault that is in no kustomization.
	at source.Position
}

// position is false if the fault is in no file, as when Flux has added the entry.
func (f *fault) position() (source.Position, bool) {
	if f.at.File != "" {
		return f.at, true
	}
	if f.in == nil || f.in.file == nil {
		return source.Position{}, false
	}
	file, err := f.in.file.open()
	if err != nil {
		return source.Position{}, false
	}
	if f.reference == "" {
		return source.Position{File: file.Name}, true
	}
	firstLine, _, _ := strings.Cut(f.reference, "\n")
	offset := bytes.Index(file.Text, []byte(firstLine))
	if offset < 0 {
		return source.Position{}, false
	}
	return file.Position(offset), true
}

// relativeTo takes the working folder out of the paths in a summary.
func (c faultCause) relativeTo(folder string) faultCause {
	if len(folder) > 1 {
		c.summary = strings.ReplaceAll(c.summary, folder+string(filepath.Separator), "")
	}
	return c
}

// recoverAs is deferred. kustomize panics on some input, such as a schema that is no OpenAPI.
func recoverAs(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}
