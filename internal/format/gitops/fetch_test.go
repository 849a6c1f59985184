package gitops_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/opencontainers/go-digest"

	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/clitest"
)

// serveShop starts a chart repository that is an OCI registry too. It returns its host, and counts its requests.
func serveShop(t *testing.T) (host string, requests *atomic.Int32) {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "DOCKER_CONFIG", "HELM_CONFIG_HOME"} {
		t.Setenv(name, filepath.Join(home, name))
	}
	archive := string(testkit.Archive(t, testkit.Shop()))
	sum := digest.FromString(archive)
	manifest := fmt.Sprintf(`{"layers": [{"mediaType": "application/vnd.cncf.helm.chart.content.v1.tar+gzip", "digest": %q, "size": %d}]}`,
		sum, len(archive))
	contents := map[string]string{
		"/index.yaml":                           "entries:\n  shop:\n  - {name: shop, version: 1.0.0, urls: [shop-1.0.0.tgz]}\n",
		"/shop-1.0.0.tgz":                       archive,
		"/v2/charts/shop/manifests/1.0.0":       manifest,
		"/v2/charts/shop/blobs/" + sum.String(): archive,
	}
	requests = &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		content, isThere := contents[r.URL.Path]
		if !isThere {
			http.NotFound(w, r)
			return
		}
		if content == manifest {
			w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		}
		fmt.Fprint(w, content)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), requests
}

const (
	helmRelease = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web}\nspec:\n"
	fluxSource  = "---\napiVersion: source.toolkit.fluxcd.io/v1\nmetadata: {name: vendor}\n"
	application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web}\nspec:\n"

	fromRepository = "  chart: {spec: {chart: shop, version: 1.0.0, sourceRef: {kind: HelmRepository, name: vendor}}}\n"
)

func TestAChartIsDownloadedOnlyWithFetch(t *testing.T) {
	for name, tt := range map[string]struct{ path, text string }{
		"a HelmRepository": {"web.yaml", helmRelease + fromRepository + fluxSource + "kind: HelmRepository\nspec: {url: 'http://HOST'}\n"},
		"a HelmRepository of OCI": {
			"web.yaml",
			helmRelease + fromRepository + fluxSource + "kind: HelmRepository\nspec: {type: oci, url: 'oci://HOST/charts'}\n",
		},
		"a name with a folder": {
			"web.yaml",
			helmRelease + strings.Replace(fromRepository, "shop", "charts/shop", 1) +
				fluxSource + "kind: HelmRepository\nspec: {type: oci, url: 'oci://HOST'}\n",
		},
		"an Application that names its image twice": {
			"web.yaml",
			application + "  source: {repoURL: 'oci://HOST/charts/shop', chart: shop, targetRevision: 1.0.0}\n",
		},
		"an OCIRepository": {
			"web.yaml",
			helmRelease + "  chartRef: {kind: OCIRepository, name: vendor}\n" +
				fluxSource + "kind: OCIRepository\nspec: {url: 'oci://HOST/charts/shop', ref: {tag: 1.0.0}}\n",
		},
		"an Application":        {"web.yaml", application + "  source: {repoURL: 'http://HOST', chart: shop, targetRevision: 1.0.0}\n"},
		"an Application of OCI": {"web.yaml", application + "  source: {repoURL: 'HOST/charts', chart: shop, targetRevision: 1.0.0}\n"},
		"an Application of an OCI image": {
			"web.yaml",
			application + "  source: {repoURL: 'oci://HOST/charts/shop', path: ., targetRevision: 1.0.0}\n",
		},
		"a dependency": {
			"site/Chart.yaml",
			"{apiVersion: v2, name: site, version: 1.0.0, dependencies: [{name: shop, version: 1.0.0, repository: 'http://HOST'}]}\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			host, requests := serveShop(t)
			pipelinetest.Files{tt.path: strings.ReplaceAll(tt.text, "HOST", host), "site/values.yaml": ""}.Enter(t)
			testkit.Contains(t, clitest.Run(t, "lint", ".").Stderr, "not read", "--fetch")
			testkit.Equal(t, "requests without --fetch", 0, requests.Load())

			patched := clitest.Run(t, "patch", ".", "--fetch", "--set", "liveness.timeoutSeconds=7", "-w")
			testkit.Contains(t, patched.Stderr, "timeoutSeconds 2 -> 7", "Changed 1 probe in 1 file.")
			testkit.Contains(t, clitest.Run(t, "explain", ".", "--fetch", "-o", "json").Stdout, `"timeoutSeconds":7`)
		})
	}
}

func TestAChartThatCannotBeDownloadedLeavesTheRestChecked(t *testing.T) {
	host, _ := serveShop(t)
	files := pipelinetest.Files(testkit.Shop())
	files["web.yaml"] = application + "  source: {repoURL: 'http://" + host + "', chart: shop, targetRevision: 2.0.0}\n"
	files.Enter(t)
	testkit.Contains(t, clitest.Run(t, "lint", ".", "--fetch").Stderr, "web.yaml:1 (Application/web)", "2.0.0", "Checked 1 probe")
}
