package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	prommodel "github.com/prometheus/common/model"
)

// Prometheus is a server that scrapes the kubelets' /metrics/probes.
type Prometheus struct {
	URL *url.URL
	// History is how far back to look.
	History time.Duration
}

// Records covers the workload's earlier pods too. A counter starts anew with its kubelet, so the counts are lower bounds.
func (p *Prometheus) Records(ctx context.Context, s *Subject) (*Records, error) {
	labels := fmt.Sprintf("namespace=%q, container=%q, pod=~%q", s.Workload.Namespace, s.Container, s.podPattern())
	window := prommodel.Duration(p.History)
	// A pod's counters start at zero, so their highest values are its totals. increase() would miss what came before the first scrape.
	const totals = `sum by (probe_type, le) (max_over_time(%s{%s}[%s]))`
	failures, err := p.query(ctx, fmt.Sprintf(totals, attemptsMetric, labels+`, result="failed"`, window))
	if err != nil {
		return nil, err
	}
	buckets, err := p.query(ctx, fmt.Sprintf(totals, durationMetric+"_bucket", labels, window))
	if err != nil {
		return nil, err
	}
	records := &Records{Source: "Prometheus, over " + window.String() + ","}
	records.addVectors(failures, buckets)
	return records, nil
}

func (r *Records) addVectors(failures, buckets []vectorItem) {
	for _, sample := range failures {
		r.of(sample.Labels["probe_type"]).Failed += asCount(sample.number())
	}
	for _, sample := range buckets {
		if bound, err := strconv.ParseFloat(sample.Labels["le"], 64); err == nil {
			r.of(sample.Labels["probe_type"]).addBucket(bound, sample.number())
		}
	}
}

// podSuffixes holds the pattern of what a controller adds to its name, to name a pod.
var podSuffixes = map[string]string{"Deployment": `-[a-z0-9]{6,10}-[a-z0-9]{5}`, "StatefulSet": `-[0-9]+`, "DaemonSet": `-[a-z0-9]{5}`}

func (s *Subject) podPattern() string {
	var names []string
	for _, pod := range s.Pods {
		names = append(names, regexp.QuoteMeta(pod))
	}
	if suffix, isKnown := podSuffixes[s.Workload.Kind]; isKnown {
		names = append(names[:min(len(names), mostNodes)], regexp.QuoteMeta(s.Workload.Name)+suffix)
	}
	return strings.Join(names, "|")
}

type vectorItem struct {
	Labels map[string]string `json:"metric"`
	// Value is a time, and a number in a string.
	Value [2]jsontext.Value `json:"value"`
}

func (s *vectorItem) number() float64 {
	number, _ := strconv.ParseFloat(strings.Trim(string(s.Value[1]), `"`), 64)
	return number
}

const (
	longestQuery    = time.Minute
	mostAnswerBytes = 1 << 20
)

func (p *Prometheus) query(ctx context.Context, query string) ([]vectorItem, error) {
	ctx, cancel := context.WithTimeout(ctx, longestQuery)
	defer cancel()
	address := p.URL.JoinPath("api/v1/query")
	address.RawQuery = url.Values{"query": {query}}.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Prometheus at %s: %w", p.URL.Host, errors.Unwrap(err))
	}
	defer response.Body.Close()
	return p.readVector(response.Body, response.Status)
}

// readVector reads the answer to a query. status is that of the HTTP response.
func (p *Prometheus) readVector(body io.Reader, status string) ([]vectorItem, error) {
	var answer struct {
		Status string `json:"status"`
		Error  string `json:"error"`
		Data   struct {
			Result []vectorItem `json:"result"`
		} `json:"data"`
	}
	if json.UnmarshalRead(io.LimitReader(body, mostAnswerBytes), &answer) != nil || answer.Status != "success" {
		return nil, fmt.Errorf("%s does not answer as Prometheus: %.200s", p.URL.Host, cmp.Or(answer.Error, status))
	}
	return answer.Data.Result, nil
}
