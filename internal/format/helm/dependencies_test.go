package helm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/clitest"
)

// addShop puts a version of the chart shop into a folder. Its pod is named after the chart, or its alias.
func addShop(files pipelinetest.Files, folder, version string) pipelinetest.Files {
	for name, text := range testkit.Shop() {
		text = strings.NewReplacer("1.0.0", version, ".Release.Name", ".Chart.Name").Replace(text)
		files[folder+strings.TrimPrefix(name, "shop")] = text
	}
	return files
}

func site(dependencies, values string) pipelinetest.Files {
	return pipelinetest.Files{
		"site/Chart.yaml":  "{apiVersion: v2, name: site, version: 1.0.0, dependencies: [" + dependencies + "]}\n",
		"site/values.yaml": values,
		"prod.yaml":        "",
	}
}

// timeoutsOf returns each workload's name and liveness timeout.
func timeoutsOf(t *testing.T, args ...string) (timeouts []string) {
	t.Helper()
	for _, p := range clitest.Explain(t, args...).Probes {
		timeouts = append(timeouts, fmt.Sprint(p.Workload.Name, "=", p.Effective["timeoutSeconds"]))
	}
	return timeouts
}

func TestAChartMayWantTwoVersionsOfAnother(t *testing.T) {
	files := site("{name: shop, alias: old, version: 1.x, repository: 'file://../one'}, "+
		"{name: shop, alias: new, version: 2.x, repository: 'file://../two'}", "new: {check: {timeoutSeconds: 5}}\n")
	addShop(addShop(files, "one", "1.0.0"), "two", "2.0.0").Enter(t)
	testkit.Equal(t, "timeouts", []string{"new=5", "old=2"}, timeoutsOf(t, "site"))
}

func TestADependencyOfAnotherVersionKeepsItsAliasOrIsRefused(t *testing.T) {
	files := site("{name: shop, alias: api, version: 1.0.0, repository: 'file://../shop'}", "api: {check: {timeoutSeconds: 5}}\n")
	addShop(files, "shop", "1.1.0").Enter(t)
	testkit.Equal(t, "with --chart", []string{"api=5"}, timeoutsOf(t, "site", "--chart", "shop=shop"))
	refused := clitest.Run(t, "lint", "site")
	testkit.Equal(t, "the exit code", 2, refused.Code)
	testkit.Contains(t, refused.Stderr, "must have the version 1.0.0, but has 1.1.0")
}

func TestAWalkListsALocalDependencyThatNothingRenders(t *testing.T) {
	const dependency = "{name: shop, version: 1.0.0, repository: 'file://../shop', condition: shop.enabled}"
	for name, tt := range map[string]struct {
		files     pipelinetest.Files
		isLeftOut bool
	}{
		"switched on":  {site(dependency, ""), false},
		"switched off": {site(dependency, "shop: {enabled: false}\n"), true},
		"a copy":       {addShop(site(dependency, ""), "site/charts/shop", "1.0.0"), true},
	} {
		addShop(tt.files, "shop", "1.0.0").Enter(t)
		report := clitest.Run(t, "lint", ".").Stderr
		testkit.Equal(t, name+": "+report, tt.isLeftOut, strings.Contains(report, "does not render from this folder"))
	}
}

func TestASubchartsFolderNeedNotHaveItsName(t *testing.T) {
	files := addShop(site("", ""), "site/charts/shop-chart", "1.0.0")
	files.Enter(t)
	testkit.Contains(t, clitest.Run(t, "explain", "site").Stdout, "site/charts/shop-chart/templates/pod.yaml")
}

func TestANullInAChartTakesOutADefaultOfItsDependency(t *testing.T) {
	const swapped = "shop: {check: {tcpSocket: null, grpc: {port: 1}}}\n"
	files := addShop(site("{name: shop, version: 1.0.0}", swapped), "site/charts/shop", "1.0.0")
	files.Enter(t)
	testkit.Equal(t, "the exit code with one handler", 0, clitest.Run(t, "lint", "site").Code)
	testkit.Equal(t, "the exit code of an edit", 0, clitest.Run(t, "patch", "site", "-w", "--set=liveness.timeoutSeconds=5").Code)

	files = addShop(site("{name: shop, version: 1.0.0}", "shop: {health: null}\n"), "site/charts/shop", "1.0.0")
	for _, name := range []string{"site/charts/shop/values.yaml", "site/charts/shop/templates/pod.yaml"} {
		files[name] = strings.ReplaceAll(files[name], "check", "health")
	}
	files.Enter(t)
	testkit.Contains(t, clitest.Run(t, "explain", "site").Stdout, "no probes", "sets shop.health to null, which Helm 4.2")
	clitest.Run(t, "patch", "site", "-f", "prod.yaml", "-w", "--set=liveness.timeoutSeconds=5")
	testkit.Equal(t, "the values, for a probe that is switched off", "", testkit.Read(t, "prod.yaml"))
}

func TestNoNullIsWrittenThatSomeHelmWouldDrop(t *testing.T) {
	addShop(site("{name: shop, version: 1.0.0}", "title: home\n"), "site/charts/shop", "1.0.0").Enter(t)
	refused := clitest.Run(t, "patch", "site", "-w", "--set=liveness.grpc.port=1")
	testkit.Contains(t, refused.Stderr, "Helm 4.2 takes only from a values file", "[not-settable]")
	withFile := clitest.Run(t, "patch", "site", "-f", "prod.yaml", "-w", "--set=liveness.grpc.port=1")
	testkit.Equal(t, "the exit code with -f", 0, withFile.Code)
	testkit.Contains(t, testkit.Read(t, "prod.yaml"), "tcpSocket: null")
}

func TestAGivenNullForADependencyFailsAsInHelm(t *testing.T) {
	files := addShop(site("{name: mid, version: 1.0.0}", ""), "site/charts/mid/charts/shop", "1.0.0")
	files["site/charts/mid/Chart.yaml"] = "{apiVersion: v2, name: mid, version: 1.0.0}\n"
	files["site/charts/mid/values.yaml"] = "shop: {check: {timeoutSeconds: null}}\n"
	files.Enter(t)
	testkit.Equal(t, "timeouts", []string{"shop=1"}, timeoutsOf(t, "site"))
	testkit.Write(t, "prod.yaml", "mid: null\n")
	testkit.Contains(t, clitest.Run(t, "lint", "site", "-f", "prod.yaml").Stderr, "type mismatch on mid")
}
