package fetch

import (
	"bytes"
	_ "crypto/sha256" // The digest package uses only the hashes that are linked in.
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/opencontainers/go-digest"
)

// folder is the part of the cache for one chart of one repository. It holds each archive under the hash of its bytes,
// and a small file for each pin, which holds that hash. Every name is a hash, so no input can lead out of the folder.
type folder string

const archiveSuffix = ".tgz"

func folderOf(chart location) (folder, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder for the chart: %w; set that variable to a folder", err)
	}
	repository := *chart.repository
	repository.User = nil
	name := digest.FromString(repository.String() + "\n" + chart.name)
	return folder(filepath.Join(cache, "probesmith", "charts", name.Encoded()[:32])), nil
}

func (f folder) archivePath(sum digest.Digest) string {
	return filepath.Join(string(f), sum.Encoded()+archiveSuffix)
}

func (f folder) pinPath(name pin) string {
	return filepath.Join(string(f), digest.FromString(string(name)).Encoded()+".pin")
}

// find returns the archive with a digest, unless it is absent or damaged.
func (f folder) find(sum digest.Digest) (path string, found bool) {
	if sum.Validate() != nil {
		return "", false
	}
	path = f.archivePath(sum)
	archive, err := os.ReadFile(path)
	if err != nil || digest.FromBytes(archive) != sum {
		return "", false
	}
	return path, true
}

func (f folder) lookUp(name pin) (path string, found bool) {
	if name == "" {
		return "", false
	}
	hash, err := os.ReadFile(f.pinPath(name))
	if err != nil {
		return "", false
	}
	return f.find(digest.NewDigestFromEncoded(digest.SHA256, string(hash)))
}

// remember notes that a pin stands for an archive of this folder.
func (f folder) remember(name pin, archivePath string) error {
	if name == "" {
		return nil
	}
	hash := strings.TrimSuffix(filepath.Base(archivePath), archiveSuffix)
	return f.write(f.pinPath(name), []byte(hash))
}

// store keeps an archive, if it has the digest that was promised. An empty digest promises nothing.
func (f folder) store(archive []byte, promised digest.Digest) (path string, err error) {
	const gzipMagic = "\x1f\x8b"
	if !bytes.HasPrefix(archive, []byte(gzipMagic)) {
		return "", errors.New("what the server sent is not a chart's archive; check that no login page or proxy is in the way")
	}
	if promised != "" {
		if err := verify(archive, promised); err != nil {
			return "", err
		}
	}
	path = f.archivePath(digest.FromBytes(archive))
	return path, f.write(path, archive)
}

func verify(content []byte, promised digest.Digest) error {
	if promised.Validate() != nil {
		return fmt.Errorf("the server gives %q, which is not a valid digest; tell the chart's publisher", promised)
	}
	if actual := promised.Algorithm().FromBytes(content); actual != promised {
		return fmt.Errorf("the download has the digest %s, and should have %s; try again, and then tell the chart's publisher",
			actual, promised)
	}
	return nil
}

func (f folder) write(path string, content []byte) error {
	if err := f.writeAtomically(path, content); err != nil {
		return fmt.Errorf("the cache cannot be written: %w; make room there, or correct its permissions", err)
	}
	return nil
}

// writeAtomically lets another run see the whole file or none of it. Only the user can read it.
func (f folder) writeAtomically(path string, content []byte) error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(string(f), "partial-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, writeErr := file.Write(content)
	closeErr := file.Close()
	if err := errors.Join(writeErr, closeErr); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
