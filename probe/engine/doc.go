// Package engine merges overrides into probes, fills in defaults, validates the
// result and works out its timing. The probesmith command and package probe
// both run on it.
//
// Operators should use package probe. This package can be imported, but it makes
// no promise of stability: any release may rename or remove what is here. The
// exception is a type or a constant that package probe declares too.
//
// [Resolve] is the entry point. It takes a [Container] read from any source, a
// [Platform] and a list of [Step] values. For each probe it returns the
// effective values, the [Source] of each, the faults and the [Schedule].
//
// The package does no I/O, and is safe to call from several goroutines.
package engine
