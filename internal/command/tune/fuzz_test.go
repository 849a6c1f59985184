package tune

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/probesmith/probesmith/internal/model"
)

const (
	ownLabels = `container="app",namespace="shop",pod="web-1",probe_type="Liveness"`

	exposition = `# TYPE prober_probe_total counter
prober_probe_total{` + ownLabels + `,result="failed"} 4
# TYPE prober_probe_duration_seconds histogram
prober_probe_duration_seconds_bucket{` + ownLabels + `,le="0.25"} 7
prober_probe_duration_seconds_bucket{` + ownLabels + `,le="+Inf"} 7
`
	vector = `{"status": "success", "data": {"result": [
  {"metric": {"probe_type": "Liveness", "le": "0.25"}, "value": [1, "7"]},
  {"metric": {"probe_type": "Liveness", "le": "+Inf"}, "value": [1, "7"]}]}}`
)

// FuzzMetrics reads a text as a kubelet's metrics, and as an answer of Prometheus. Whatever it holds, the counts and times stay in range.
func FuzzMetrics(f *testing.F) {
	for _, text := range []string{exposition, vector} {
		f.Add(text)
		for _, odd := range []string{"NaN", "-1", "1e300", "+Inf"} {
			f.Add(strings.NewReplacer("7", odd, " 4", " "+odd).Replace(text))
			f.Add(strings.ReplaceAll(text, "0.25", odd))
		}
	}
	subject := &Subject{Workload: model.Workload{Namespace: "shop"}, Container: "app", Pods: []string{"web-1"}}
	prometheus := Prometheus{URL: &url.URL{}}
	f.Fuzz(func(t *testing.T, text string) {
		var records Records
		_ = records.addExposition([]byte(text), subject)
		items, _ := prometheus.readVector(strings.NewReader(text), "200 OK")
		records.addVectors(items, items)
		for _, record := range records.ByKind {
			const timeout = 5 * time.Second
			if slowest := record.slowest(timeout); record.Failed < 0 || record.Timed() < 0 || slowest < 0 || slowest > timeout {
				t.Errorf("the record is %+v, and its slowest answer took %v", record, slowest)
			}
		}
	})
}
