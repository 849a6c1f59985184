package version

import (
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

func TestTheLinkersReleaseComesFirst(t *testing.T) {
	testkit.Equal(t, "a test binary", "dev", String())
	release = "v1.2.3"
	defer func() { release = "" }()
	testkit.Equal(t, "a release", "v1.2.3", String())
}
