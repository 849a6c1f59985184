package kubernetes

import (
	"cmp"
	"slices"

	"github.com/hashicorp/go-version"

	"github.com/probesmith/probesmith/internal/format/terraform/notation"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/probe/engine"
)

// codeChangeNotSent is a change that is written, and that apply does not bring to an object which exists.
const codeChangeNotSent engine.Code = "change-not-sent"

// Write implements [model.Site].
func (c *container) Write(r *engine.Resolution) (diagnostics []engine.Diagnostic) {
	for _, k := range engine.Kinds() {
		if !r.Changed(k) {
			continue
		}
		if obstacle := c.obstacle(r, k); obstacle != nil {
			diagnostics = append(diagnostics, obstacle.Refusal(c.Container.Name, k, r.Cause(k, "")))
		}
	}
	if diagnostics != nil {
		return diagnostics
	}
	if refusals := c.Site.Write(r); refusals != nil {
		return refusals
	}
	return c.unsentChanges(r)
}

// obstacle says why the provider would not take a changed probe, or returns nil.
func (c *container) obstacle(r *engine.Resolution, k engine.Kind) *model.Obstacle {
	for _, fault := range c.remarksOn(k) {
		if fault.BlocksEdits {
			return &model.Obstacle{Reason: fault.Message, Hint: fault.Hint}
		}
	}
	after := r.After[k]
	if after == nil || !c.workload.isInBlocks() {
		return nil
	}
	if path := notation.FirstLacking(blocks{}, probeyaml.Write(nil, nil, &after.Written), notation.ProbeFields); path != nil {
		return &model.Obstacle{
			Reason: c.workload.instance.AsWritten.Kind + " does not support a probe's " + toBlockNames.Replace(path.String()),
			Hint:   "leave that field out, or declare the workload with kubernetes_manifest",
		}
	}
	var obstacle *model.Obstacle
	if k == engine.Startup && r.Before[k] == nil {
		obstacle = c.workload.needsVersion("startup_probe", "1.11.0")
	}
	if engine.FindAction(after.Actions, engine.HandlerGRPC) != nil {
		obstacle = cmp.Or(obstacle, c.workload.needsVersion("grpc", "2.17.0"))
	}
	return obstacle
}

// needsVersion returns an obstacle if the module is held to a provider from before a block came.
func (w *workload) needsVersion(block, since string) *model.Obstacle {
	needed := version.Must(version.NewVersion(since))
	oldest := version.Must(version.NewVersion("0.1.0"))
	versions := w.instance.Provider("kubernetes")
	newest, err := version.NewVersion(versions.Locked)
	if err != nil {
		newest = versions.NewestAllowed(oldest, needed)
	}
	if newest == nil || newest.GreaterThanOrEqual(needed) {
		return nil
	}
	return &model.Obstacle{
		Reason: "a " + block + " block needs version " + since + " of the provider, and the lock file or a constraint holds it below that",
		Hint:   "upgrade the provider",
	}
}

// unsentChanges warns of each changed probe of a pod or a job, unless the provider replaces the object for it.
func (c *container) unsentChanges(r *engine.Resolution) (warnings []engine.Diagnostic) {
	w := c.workload
	isImmutable := w.kind.Name == "Pod" || w.kind.Name == "Job"
	probeKinds := engine.Kinds()
	comesOrGoes := func(k engine.Kind) bool { return (r.Before[k] == nil) != (r.After[k] == nil) }
	if !isImmutable || (w.isInBlocks() && slices.ContainsFunc(probeKinds[:], comesOrGoes)) {
		return nil
	}
	message := "the API server refuses a changed probe on a " + w.kind.Name + " that exists, so apply fails unless it replaces the resource"
	if w.isInBlocks() {
		message = "the provider plans this change in place, and never sends it to a " + w.kind.Name + " that exists"
	}
	for _, k := range probeKinds {
		if !r.Changed(k) {
			continue
		}
		warnings = append(warnings, engine.Diagnostic{
			Code:      codeChangeNotSent,
			Severity:  engine.SeverityWarning,
			Container: c.Container.Name,
			Kind:      k,
			Cause:     r.Cause(k, ""),
			Message:   message,
			Hint:      "apply with -replace for " + w.instance.AsWritten.Kind + "." + w.instance.AsWritten.Name,
		})
	}
	return warnings
}
