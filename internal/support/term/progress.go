package term

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Progress is a bar that shows once the work has taken long enough to need one.
type Progress struct {
	done     atomic.Int64
	stop     chan struct{}
	finished sync.WaitGroup
}

const (
	progressDelay    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	progressWidth    = 30
)

// StartProgress starts a bar on w, which stays untouched unless it is a terminal.
func StartProgress(w io.Writer, label string, total int) *Progress {
	p := &Progress{stop: make(chan struct{})}
	if IsTerminal(w) && total > 0 {
		p.finished.Go(func() { p.draw(w, label, int64(total)) })
	}
	return p
}

// Add counts work as done. It is safe for several goroutines.
func (p *Progress) Add(amount int) { p.done.Add(int64(amount)) }

// Stop wipes the bar.
func (p *Progress) Stop() {
	close(p.stop)
	p.finished.Wait()
}

// draw uses no escape code, so that it suits NO_COLOR too.
func (p *Progress) draw(w io.Writer, label string, total int64) {
	line := ""
	for wait := progressDelay; ; wait = progressInterval {
		select {
		case <-p.stop:
			if line != "" {
				fmt.Fprint(w, "\r"+strings.Repeat(" ", len(line))+"\r")
			}
			return
		case <-time.After(wait):
			done := min(p.done.Load(), total)
			bar := strings.Repeat("#", int(done*progressWidth/total))
			line = fmt.Sprintf("%s [%-*s] %3d%%", label, progressWidth, bar, done*100/total)
			fmt.Fprint(w, "\r"+line)
		}
	}
}
