// Package probe gives an operator correct overrides for the health probes of its containers.
//
// Embed a [TimingSet] (numbers only) or an [OverrideSet] (handlers too) in your
// resource, declare your [Defaults] once, and call [ApplyToTemplate]. The
// [Result] turns into a webhook's errors or a status condition. If you already
// take a raw patch of the pod template, use [MergePodTemplate]. Package
// probetest keeps your CRD and your docs true to the declaration.
//
// The package does no I/O. No function changes its arguments or panics on nil,
// and all are safe to call from several goroutines.
//
// Some types here are aliases of types in package engine. What this package
// documents of them is stable. Their other methods belong to the engine, and may change.
package probe
