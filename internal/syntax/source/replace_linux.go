package source

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// moveIntoPlace is atomic. It is a variable so that a test can make it fail.
var moveIntoPlace = os.Rename

// copyAttributes gives f the owner, the extended attributes and the mode of the
// file at path. An ACL is one of the extended attributes.
func copyAttributes(f *os.File, path string, old fs.FileInfo) error {
	// The owner comes first, since changing it clears the setuid bit.
	if err := copyOwner(f, old); err != nil {
		return fmt.Errorf("its owner cannot be kept: %w", errors.Unwrap(err))
	}
	if err := copyExtendedAttributes(f.Name(), path); err != nil {
		return fmt.Errorf("its ACL or extended attributes cannot be kept: %w", err)
	}
	return f.Chmod(old.Mode() & (fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky))
}

func copyOwner(f *os.File, old fs.FileInfo) error {
	now, err := f.Stat()
	if err != nil {
		return err
	}
	have, want := now.Sys().(*syscall.Stat_t), old.Sys().(*syscall.Stat_t)
	if have.Uid == want.Uid && have.Gid == want.Gid {
		return nil // some file systems refuse every chown
	}
	return f.Chown(int(want.Uid), int(want.Gid))
}

const aclAttribute = "system.posix_acl_access"

func copyExtendedAttributes(to, from string) error {
	want, err := extendedAttributes(from)
	if err != nil {
		return err
	}
	have, err := extendedAttributes(to)
	if err != nil {
		return err
	}
	// A new file takes its folder's default ACL, which the old one may not have.
	if have[aclAttribute] != nil && want[aclAttribute] == nil {
		if err := unix.Removexattr(to, aclAttribute); err != nil {
			return err
		}
	}
	for name, value := range want {
		isChecksum := name == "security.ima" || name == "security.evm" // the kernel works these out from the content
		if current, present := have[name]; isChecksum || (present && bytes.Equal(current, value)) {
			continue
		}
		if err := unix.Setxattr(to, name, value, 0); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func extendedAttributes(path string) (map[string][]byte, error) {
	size, err := unix.Listxattr(path, nil)
	if size == 0 || errors.Is(err, unix.ENOTSUP) {
		return nil, nil
	}
	const longest = 64 << 10 // Linux's limit on a value, and on the list of names
	buffer := make([]byte, longest)
	size, err = unix.Listxattr(path, buffer)
	if err != nil {
		return nil, err
	}
	values := map[string][]byte{}
	for name := range strings.FieldsFuncSeq(string(buffer[:size]), func(r rune) bool { return r == 0 }) {
		length, err := unix.Getxattr(path, name, buffer)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		values[name] = bytes.Clone(buffer[:length])
	}
	return values, nil
}
