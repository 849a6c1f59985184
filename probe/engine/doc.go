// Package engine gives an operator correct overrides for the health probes of
// its containers, and is the engine of the probesmith command.
//
// # For operators
//
// Embed a [TimingSet] (numbers only) or an [OverrideSet] (handlers too) in your
// resource, declare your [Defaults] once, and call [ApplyToTemplate]. The
// [Result] turns into a webhook's errors or a status condition. If you already
// take a raw patch of the pod template, use [MergePodTemplate]. The package
// probetest keeps your CRD and your docs true to the declaration.
//
// # For tools
//
// [Resolve] is what all of those run on. It works on a [Container] read from
// any source, for any [Platform], and gives each probe's effective values,
// their sources, its faults and its [Schedule]. An operator needs none of that.
//
// The package does no I/O. No function changes its arguments or panics on nil,
// and all are safe to call from several goroutines.
package engine
