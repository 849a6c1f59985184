// Package parallel spreads independent work over the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls work for each index below n, and returns once every call has returned.
func For(n int, work func(i int)) {
	var next atomic.Int64
	drain := func() {
		for {
			i := int(next.Add(1)) - 1
			if i >= n {
				return
			}
			work(i)
		}
	}
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 { // the caller's goroutine works too
		workers.Go(drain)
	}
	drain()
	workers.Wait()
}
