package source

import (
	"encoding/binary"
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/probesmith/probesmith/internal/testkit"
)

func check(t *testing.T, err error) {
	t.Helper()
	if errors.Is(err, unix.ENOTSUP) {
		testkit.Missing(t, err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func replaceOldByNew(t *testing.T, names ...string) error {
	t.Helper()
	var edits []Edit
	for _, name := range names {
		file, err := Open(name)
		check(t, err)
		edits = append(edits, Edit{File: file, Splices: []Splice{{Start: 0, End: 3, Text: "new"}}})
	}
	return Replace(t.Context(), edits)
}

// aclFor returns an ACL that lets one more user read, as the kernel stores it.
func aclFor(user uint32) []byte {
	const noID = ^uint32(0)
	acl := binary.LittleEndian.AppendUint32(nil, 2)
	for _, entry := range [][3]uint32{{0x01, 6, noID}, {0x02, 4, user}, {0x04, 0, noID}, {0x10, 4, noID}, {0x20, 0, noID}} {
		acl = binary.LittleEndian.AppendUint16(acl, uint16(entry[0]))
		acl = binary.LittleEndian.AppendUint16(acl, uint16(entry[1]))
		acl = binary.LittleEndian.AppendUint32(acl, entry[2])
	}
	return acl
}

func TestReplaceKeepsACLsAndExtendedAttributes(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Write(t, "with", "old")
	testkit.Write(t, "without", "old")
	want := map[string][]byte{aclAttribute: aclFor(1234), "user.note": []byte("kept"), "user.empty": {}}
	for name, value := range want {
		check(t, unix.Setxattr("with", name, value, 0))
	}
	check(t, unix.Setxattr(".", "system.posix_acl_default", aclFor(99), 0))

	check(t, replaceOldByNew(t, "with", "without"))
	with, err := extendedAttributes("with")
	check(t, err)
	for name, value := range want {
		testkit.Equal(t, name, value, with[name])
	}
	without, err := extendedAttributes("without")
	check(t, err)
	testkit.Equal(t, "the folder's default ACL", nil, without[aclAttribute])
	testkit.Equal(t, "content", "new", testkit.Read(t, "with"))
}

func TestReplaceKeepsTheOwnerOrRefuses(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can make a file of another user")
	}
	const owner, other = 1234, 4321
	folder, err := os.MkdirTemp("", "owner") //nolint:usetesting // another user must be able to reach it
	check(t, err)
	defer os.RemoveAll(folder)
	path := testkit.Write(t, folder+"/a", "old")
	check(t, errors.Join(os.Chmod(folder, 0o777), os.Chmod(path, 0o666), os.Chown(path, owner, owner)))

	check(t, syscall.Seteuid(other))
	refusal := replaceOldByNew(t, path)
	check(t, syscall.Seteuid(0))
	if refusal == nil || !strings.Contains(refusal.Error(), "its owner cannot be kept") || testkit.Read(t, path) != "old" {
		t.Errorf("as another user: %v", refusal)
	}

	check(t, replaceOldByNew(t, path))
	var stat syscall.Stat_t
	check(t, syscall.Stat(path, &stat))
	testkit.Equal(t, "owner and group", [2]uint32{owner, owner}, [2]uint32{stat.Uid, stat.Gid})
}

func TestReplacePutsFilesBackWhenARenameFails(t *testing.T) {
	t.Chdir(t.TempDir())
	then := time.Unix(1e9, 0)
	for _, name := range []string{"a", "b", "c"} {
		check(t, os.Chtimes(testkit.Write(t, name, "\ufeffold "+name), then, then))
	}
	defer func() { moveIntoPlace = os.Rename }()
	moveIntoPlace = func(from, to string) error {
		if strings.HasSuffix(to, "/b") {
			return &os.LinkError{Op: "rename", Old: from, New: to, Err: syscall.EBUSY}
		}
		return os.Rename(from, to)
	}
	failure, _ := errors.AsType[*Error](replaceOldByNew(t, "a", "b", "c"))
	testkit.Equal(t, "the error", &Error{Position{File: "b"}, "cannot write: device or resource busy", nothingChanged}, failure)
	left, err := os.ReadDir(".")
	check(t, err)
	testkit.Equal(t, "files", 3, len(left))
	for _, entry := range left {
		info, err := entry.Info()
		check(t, err)
		testkit.Equal(t, "content", "\ufeffold "+entry.Name(), testkit.Read(t, entry.Name()))
		testkit.Equal(t, "time", then, info.ModTime())
	}
}
