package tune

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	prommodel "github.com/prometheus/common/model"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// The kubelet's metrics. It times only the attempts that do not fail.
const (
	attemptsMetric = "prober_probe_total"
	durationMetric = "prober_probe_duration_seconds"
)

// Record is what the kubelet has counted for one probe, over several pods.
type Record struct {
	Failed int64
	// within counts, by a bound in seconds, the timed attempts that took no longer.
	within map[float64]int64
}

// Records holds one for each kind of probe. Source names where they come from.
type Records struct {
	Source string
	ByKind [3]Record
}

// IsEmpty is true if no attempt is on record.
func (r *Records) IsEmpty() bool {
	return !slices.ContainsFunc(r.ByKind[:], func(record Record) bool { return record.Failed > 0 || record.Timed() > 0 })
}

// Timed counts the attempts whose time is known.
func (r *Record) Timed() int64 { return r.within[math.Inf(1)] }

// addBucket takes a bucket of a histogram. It leaves out one whose bound is not a time.
func (r *Record) addBucket(bound, count float64) {
	if bound > 0 {
		r.within[bound] += asCount(count)
	}
}

// asCount returns 0 for a value that cannot be a count of attempts, such as NaN.
func asCount(value float64) int64 {
	const mostAttempts = 1 << 40
	if value > 0 && value < mostAttempts {
		return int64(value)
	}
	return 0
}

// slowest returns the lowest bound that all the timed attempts are within. None of them has outlasted the timeout.
func (r *Record) slowest(timeout time.Duration) time.Duration {
	lowest := timeout.Seconds()
	for bound, count := range r.within {
		if count >= r.Timed() {
			lowest = min(lowest, bound)
		}
	}
	return time.Duration(lowest * float64(time.Second))
}

// of takes the label probe_type. An unknown one gets a record that nothing reads.
func (r *Records) of(probeType string) *Record {
	k, isKnown := engine.ParseKind(strings.ToLower(probeType))
	if !isKnown {
		return &Record{within: map[float64]int64{}}
	}
	if r.ByKind[k].within == nil {
		r.ByKind[k].within = map[float64]int64{}
	}
	return &r.ByKind[k]
}

// Subject is the container to find records of.
type Subject struct {
	Workload  model.Workload
	Container string
	// Pods names those that run now, and Nodes holds their nodes.
	Pods, Nodes []string
}

// mostNodes bounds the requests for a workload that runs on many.
const mostNodes = 10

// FromKubelets asks the nodes, which needs the right to get nodes/proxy. They know only the pods that run now.
func FromKubelets(ctx context.Context, client *cluster.Client, s *Subject) (*Records, error) {
	records := &Records{Source: "the kubelet"}
	for _, node := range s.Nodes[:min(len(s.Nodes), mostNodes)] {
		request := client.Request(http.MethodGet, "/api/v1/nodes/"+node+"/proxy/metrics/probes").SetHeader("Accept", "text/plain, */*")
		text, err := cluster.Body(ctx, request)
		if err != nil {
			return nil, err
		}
		if err := records.addExposition(text, s); err != nil {
			return nil, fmt.Errorf("the metrics of node %s: %w", node, err)
		}
	}
	return records, nil
}

func (r *Records) addExposition(text []byte, s *Subject) error {
	parser := expfmt.NewTextParser(prommodel.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(text))
	if err != nil {
		return err
	}
	for _, m := range slices.Concat(families[attemptsMetric].GetMetric(), families[durationMetric].GetMetric()) {
		labels := labelsOf(m)
		if labels["namespace"] != s.Workload.Namespace || labels["container"] != s.Container || !slices.Contains(s.Pods, labels["pod"]) {
			continue
		}
		record := r.of(labels["probe_type"])
		if labels["result"] == "failed" {
			record.Failed += asCount(m.GetCounter().GetValue())
		}
		for _, bucket := range m.GetHistogram().GetBucket() {
			record.addBucket(bucket.GetUpperBound(), max(float64(bucket.GetCumulativeCount()), bucket.GetCumulativeCountFloat()))
		}
	}
	return nil
}

func labelsOf(m *dto.Metric) map[string]string {
	labels := map[string]string{}
	for _, pair := range m.GetLabel() {
		labels[pair.GetName()] = pair.GetValue()
	}
	return labels
}
