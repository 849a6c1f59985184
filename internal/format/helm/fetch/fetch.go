// Package fetch downloads charts from HTTP repositories and OCI registries, with the user's Helm credentials,
// and keeps them in the user's cache.
//
// It does without Helm's own getter, repo and registry packages, which would slow the start of every command.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"oras.land/oras-go/v2/registry/remote/auth"
)

// Chart returns the path of the chart's archive in the user's cache, downloading it if need be. It is safe for several goroutines.
// An exact version or a digest that is in the cache needs no connection. A range or a tag is looked up once in each run.
func Chart(ctx context.Context, ref Reference) (path string, err error) {
	return shared().chart(ctx, ref)
}

var shared = sync.OnceValue(newFetcher)

var errTooSlow = errors.New("the server took too long; check the network, and try again")

// limits bound what a server can make a run spend.
type limits struct {
	indexBytes   int64
	archiveBytes int64
	tags         int
	// perChart is the time for all the requests that one chart needs.
	perChart time.Duration
}

// fetcher holds what one run has downloaded.
type fetcher struct {
	limits    limits
	transport *http.Transport
	tokens    auth.Cache

	charts       memo[Reference, string]
	repositories memo[string, *repository]
	archives     memo[archiveKey, string]
}

// archiveKey tells when two references, such as a range and a version, have led to the same archive.
type archiveKey struct {
	folder folder
	source string
}

func newFetcher() *fetcher {
	return &fetcher{
		limits: limits{
			indexBytes:   256 << 20,
			archiveBytes: 100 << 20,
			tags:         100_000,
			perChart:     3 * time.Minute,
		},
		transport: newTransport(),
		tokens:    auth.NewCache(),
	}
}

func (f *fetcher) chart(ctx context.Context, ref Reference) (string, error) {
	chart, err := locate(ref)
	if err != nil {
		return "", fmt.Errorf("cannot fetch the chart %q: %w", ref.Name, err)
	}
	path, err := f.charts.get(ctx, ref, func() (string, error) { return f.findOrDownload(ctx, chart) })
	if err != nil {
		return "", fmt.Errorf("cannot fetch the chart %q from %s: %w", chart.name, shown(chart.repository), err)
	}
	return path, nil
}

// download is an archive in the cache, and the exact versions and digests that stand for it.
type download struct {
	path string
	pins []pin
}

func (f *fetcher) findOrDownload(ctx context.Context, chart location) (string, error) {
	folder, err := folderOf(chart)
	if err != nil {
		return "", err
	}
	if path, found := folder.lookUp(chart.pin()); found {
		return path, nil
	}

	limited, cancel := context.WithTimeoutCause(ctx, f.limits.perChart, errTooSlow)
	defer cancel()
	from := f.fromRepository
	if chart.isOCI() {
		from = f.fromRegistry
	}
	got, err := from(limited, chart, folder)
	if ctx.Err() == nil && (errors.Is(err, errTooSlow) || errors.Is(err, context.DeadlineExceeded)) {
		return "", errTooSlow
	}
	if err != nil {
		return "", err
	}

	for _, name := range append(got.pins, chart.pin()) {
		if err := folder.remember(name, got.path); err != nil {
			return "", err
		}
	}
	return got.path, nil
}
