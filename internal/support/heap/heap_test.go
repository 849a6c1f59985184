package heap

import (
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

func TestGarbageFollowsThePointersAndNotTheText(t *testing.T) {
	for name, tt := range map[string]struct {
		usage
		percent int
	}{
		"at the start":          {usage{}, 400},
		"a small input":         {usage{live: 8 * mebibyte, scanned: 4 * mebibyte}, 300},
		"much text":             {usage{live: 200 * mebibyte, scanned: 20 * mebibyte}, 18},
		"many trees":            {usage{live: 600 * mebibyte, scanned: 600 * mebibyte}, 50},
		"more text than is due": {usage{live: 8000 * mebibyte}, 1},
	} {
		testkit.Equal(t, name, tt.percent, percentFor(tt.usage))
	}
}

func TestTheCallComesAfterEveryCollection(t *testing.T) {
	var calls atomic.Int64
	afterEachCollection(func() { calls.Add(1) })
	testkit.Eventually(t, "three calls", func() (string, bool) {
		runtime.GC()
		return "", calls.Load() >= 3
	})
}

func TestUsageTellsTextFromPointers(t *testing.T) {
	text := make([]byte, 64*mebibyte)
	runtime.GC()
	u := currentUsage()
	runtime.KeepAlive(text)
	testkit.Equal(t, "the text is live", true, u.live >= 64*mebibyte)
	testkit.Equal(t, "the text is not scanned", true, u.scanned < 32*mebibyte)
}
