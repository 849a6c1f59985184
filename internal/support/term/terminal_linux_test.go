package term_test

import (
	"bufio"
	"os"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/probesmith/probesmith/internal/support/term"
	"github.com/probesmith/probesmith/internal/testkit"
)

// openTerminal returns a pseudo-terminal, and a reader of what is written to it.
func openTerminal(t *testing.T) (*os.File, *bufio.Reader) {
	t.Helper()
	t.Setenv("TERM", "xterm")
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { screen.Close() })
	if err := unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0); err != nil {
		t.Fatal(err)
	}
	number, err := unix.IoctlGetUint32(int(screen.Fd()), unix.TIOCGPTN)
	if err != nil {
		t.Fatal(err)
	}
	terminal, err := os.OpenFile("/dev/pts/"+strconv.Itoa(int(number)), os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { terminal.Close() })
	return terminal, bufio.NewReader(screen)
}

func TestTheEnvironmentCanSwitchColourOff(t *testing.T) {
	terminal, _ := openTerminal(t)
	for _, tt := range []struct {
		term, noColor string
		want          term.Palette
	}{{"xterm", "", true}, {"xterm", "1", false}, {"dumb", "", false}} {
		t.Setenv("TERM", tt.term)
		t.Setenv("NO_COLOR", tt.noColor)
		testkit.Equal(t, "TERM="+tt.term+" NO_COLOR="+tt.noColor, tt.want, term.PaletteFor(terminal))
	}
}

func TestProgressIsDrawnAndWiped(t *testing.T) {
	terminal, screen := openTerminal(t)
	readUntil := func(end byte) string {
		text, err := screen.ReadString(end)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	progress := term.StartProgress(terminal, "reading", 10)
	progress.Add(1)
	readUntil('1')
	readUntil('%')
	const bar = "reading [###                           ]  10%"
	testkit.Equal(t, "bar", "\r"+bar, readUntil('%'))

	progress.Stop()
	if _, err := terminal.WriteString("$"); err != nil {
		t.Fatal(err)
	}
	testkit.Contains(t, readUntil('$'), "\r"+strings.Repeat(" ", len(bar))+"\r$")
}
