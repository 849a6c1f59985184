package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"slices"
	"time"

	"github.com/probesmith/probesmith/internal/command/diagnose"
	"github.com/probesmith/probesmith/internal/command/try"
	"github.com/probesmith/probesmith/internal/command/tune"
	"github.com/probesmith/probesmith/internal/pipeline/apply"
	"github.com/probesmith/probesmith/internal/pipeline/live"
	"github.com/probesmith/probesmith/internal/policy"
	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

func (c *tuneCommand) runLive(ctx context.Context, targets []string) error {
	unaimed, err := c.targets.target()
	if err != nil {
		return err
	}
	prometheus, err := c.prometheusServer()
	if err := cmp.Or(err, c.checkNumbers()); err != nil {
		return err
	}
	if len(targets) != 1 || c.targets.ports != nil {
		return errors.New("--live takes one TYPE/NAME, and no --port")
	}
	running, err := c.chooseRunning(ctx, targets, unaimed)
	if err != nil {
		return err
	}
	records, err := c.records(ctx, prometheus, running.Subject())
	if err != nil {
		return c.unusable(err)
	}
	notes, isMeasured := running.Measure(ctx, &c.advisor, c.experiment.Samples, records)
	for _, note := range notes {
		c.say("%s", note)
	}
	if !isMeasured {
		c.say("No answer could be timed, so there is no policy. probesmith diagnose may say why.")
		return exitFindings
	}
	_, err = io.WriteString(c.Out, c.advisor.Policy())
	return err
}

// prometheusServer returns nil without the flag.
func (c *tuneCommand) prometheusServer() (*tune.Prometheus, error) {
	if c.prometheus == "" {
		return nil, nil
	}
	address, err := url.Parse(c.prometheus)
	if err != nil || (address.Scheme != "http" && address.Scheme != "https") || c.history < time.Minute {
		return nil, errors.New("--prometheus takes a URL such as http://localhost:9090, and --history at least 1m")
	}
	return &tune.Prometheus{URL: address, History: c.history}, nil
}

func (c *tuneCommand) chooseRunning(ctx context.Context, targets []string, unaimed *prober.Target) (*tune.Running, error) {
	events, err := c.inputs.live.startEvents(ctx, c.env, c.inputs.namespace)
	if err != nil {
		return nil, err
	}
	in, err := c.inputs.load(ctx, c.env, targets, onlyReading(), live.Needs{OnlyPods: true})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(in.Files(), func(file *source.File) bool { return !file.Live }) {
		return nil, errors.New("--live takes TYPE/NAME and no file")
	}
	try.OnlyRunning(in)
	observed, err := diagnose.Observe(in, events)
	if err != nil {
		return nil, c.unusable(err)
	}
	all, err := c.targets.filter.Choose(in, apply.New(policy.NewSet(nil, ""), false), unaimed)
	if err != nil {
		return nil, c.unusable(err)
	}
	if err := c.unusable(all.Unreadable...); err != nil {
		return nil, err
	}
	running, err := tune.NewRunning(all.Results, observed, c.inputs.live.source.Client, c.targets.exec)
	return running, c.unusable(err)
}

// records returns nil where the user may not ask the kubelets. A Prometheus that the user has named must answer.
func (c *tuneCommand) records(ctx context.Context, prometheus *tune.Prometheus, subject *tune.Subject) (*tune.Records, error) {
	if prometheus != nil {
		records, err := prometheus.Records(ctx, subject)
		if err == nil && records.IsEmpty() {
			c.say("Note: Prometheus has no probe metrics for these pods. It must scrape each kubelet's /metrics/probes.")
		}
		return records, err
	}
	records, err := tune.FromKubelets(ctx, c.inputs.live.source.Client, subject)
	if err != nil {
		c.say("Note: the kubelet's probe metrics are left out: %v", err)
	}
	return records, nil
}
