package helm

import (
	"testing"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/probesmith/probesmith/internal/testkit"
)

func TestALockCountsOnlyForTheRangeThatItFits(t *testing.T) {
	lock := &chart.Lock{Dependencies: []*chart.Dependency{nil, {Name: "web", Version: "1.2.0"}, {Name: "web", Version: "2.5.0"}}}
	for wanted, want := range map[string]string{"1.x": "1.2.0", "^2.0.0": "2.5.0", "3.x": "3.x"} {
		testkit.Equal(t, wanted, want, lockedVersion(&chart.Dependency{Name: "web", Version: wanted}, lock))
	}
}
