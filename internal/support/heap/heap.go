// Package heap paces Go's garbage collector for a command that parses much and keeps little.
// Importing it is enough. It does nothing if the variable GOGC is set.
//
// By default the collector lets garbage grow to the size of all that is live. That is too little for a small
// input, where it would run all the time. It is too much for a large one, most of which is text: the collector
// never looks inside text, so text does not make a collection any more costly.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const mebibyte = 1 << 20

// This is an init function so that it runs before the libraries' own, which would set off two collections.
func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percentFor(usage{}))
		afterEachCollection(func() { debug.SetGCPercent(percentFor(currentUsage())) })
	}
}

// usage describes the heap after a collection, in bytes.
type usage struct {
	live uint64
	// scanned is the part that holds pointers. The cost of a collection follows it.
	scanned uint64
}

func currentUsage() usage {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(samples)
	return usage{live: samples[0].Value.Uint64(), scanned: samples[1].Value.Uint64()}
}

// garbageAllowed returns how many bytes may be allocated before the next collection.
// A small heap gets a generous share, which saves time. A large one gets half, which saves memory.
func garbageAllowed(u usage) uint64 {
	generous := min(16*mebibyte+2*u.scanned, 36*mebibyte)
	return max(generous, u.scanned/2)
}

// percentFor returns that allowance as GOGC gives it: in percent of the live heap, which counts as 4 MiB or more.
func percentFor(u usage) int {
	percent := 100 * garbageAllowed(u) / max(u.live, 4*mebibyte)
	return max(int(percent), 1) // 0 would collect without pause
}

// afterEachCollection calls a function whenever a collection has ended. It learns of that from an object that nothing refers to.
func afterEachCollection(call func()) {
	// A smaller object with no pointer could share its memory with a live one, and never be collected.
	type bait struct{ _ *bait }
	runtime.AddCleanup(&bait{}, func(call func()) {
		call()
		afterEachCollection(call)
	}, call)
}
