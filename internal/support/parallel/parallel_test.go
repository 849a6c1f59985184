package parallel_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestEachIndexIsVisitedOnce(t *testing.T) {
	for _, n := range []int{0, 1, 2, 1000} {
		visits := make([]int, n)
		parallel.For(n, func(i int) { visits[i]++ })
		testkit.Equal(t, "visits", slices.Repeat([]int{1}, n), visits)
	}
}

func TestCallsRunSideBySide(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	// Neither call can return unless the other is running.
	handOver := make(chan string)
	received := ""
	parallel.For(2, func(i int) {
		if i == 0 {
			handOver <- "hello"
		} else {
			received = <-handOver
		}
	})
	testkit.Equal(t, "received", "hello", received)
}
