//go:build unix

package source

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives f the owner and group of the old file, as far as the user may.
func keepOwner(f *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = f.Chown(-1, int(stat.Gid))
		_ = f.Chown(int(stat.Uid), -1)
	}
}
