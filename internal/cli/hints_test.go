package cli_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/builtin"
	"github.com/probesmith/probesmith/internal/command/lint"
	"github.com/probesmith/probesmith/internal/testkit"
)

type hinted struct{ Rule, Severity, Hint string }

func (h hinted) isCommand() bool { return strings.HasPrefix(h.Hint, "probesmith patch ") }

// hintsOf runs lint with the rules that are off by default too.
func hintsOf(t *testing.T, stdin string, args ...string) []hinted {
	t.Helper()
	out := run(t, stdin, slices.Concat([]string{"lint", "-o", "json", "--enable", "timeout-over-period"}, args)...)
	var report struct{ Findings []hinted }
	if err := json.Unmarshal([]byte(out.Stdout), &report); err != nil || out.Code == 2 {
		t.Fatalf("lint %q: %v\n%s", args, err, out.Stderr)
	}
	return report.Findings
}

// follow has a real shell split a hint, and runs it.
func follow(t *testing.T, stdin, hint string) string {
	t.Helper()
	split, err := exec.CommandContext(t.Context(), "sh", "-c", `probesmith() { printf '%s\0' "$@"; }; `+hint).Output()
	if err != nil {
		t.Fatalf("%s: %v", hint, err)
	}
	out := run(t, stdin, strings.Split(strings.TrimSuffix(string(split), "\x00"), "\x00")...)
	if out.Code != 0 {
		t.Fatalf("%s\n%s", hint, out.Stderr)
	}
	return out.Stdout
}

// settle follows the hint of a rule's only finding. That must clear it, and bring no new error.
func settle(t *testing.T, rule string, args ...string) (hint string) {
	t.Helper()
	before := hintsOf(t, "", args...)
	found := slices.DeleteFunc(slices.Clone(before), func(h hinted) bool { return h.Rule != rule })
	if len(found) != 1 || !found[0].isCommand() {
		t.Fatalf("%s: want one finding with a command, got %v", rule, before)
	}
	follow(t, "", found[0].Hint)
	for _, h := range hintsOf(t, "", args...) {
		if h.Rule == rule || h.Severity == "error" {
			t.Errorf("after %s there is %v", found[0].Hint, h)
		}
	}
	return found[0].Hint
}

// fileWith saves whole objects, or a Pod with some fields in its container, under a name that needs quotes.
func fileWith(t *testing.T, example string) string {
	if !strings.HasPrefix(example, "kind:") {
		example = "kind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n  - name: app" + strings.ReplaceAll("\n"+example, "\n", "\n    ")
		if !strings.Contains(example, "image:") {
			example += "\n    image: app"
		}
	}
	return testkit.Write(t, filepath.Join(t.TempDir(), "it's $mine.yaml"), example+"\n")
}

// rulesWithAFix are those whose bad example an override settles.
var rulesWithAFix = strings.Fields(`success-threshold host-is-node host-forbidden http-variable port-mismatch scheme-mismatch
	path-mismatch exec-one-string exec-needs-shell exec-split-script exec-var-empty exec-cannot-pass exec-weak-check exec-timeout exec-heavy
	liveness-tight-timeout liveness-no-start-allowance startup-adds-nothing timeout-over-period slow-liveness-kill liveness-dependency
	liveness-deep-path liveness-equals-readiness service-without-readiness helper-gates-pod`)

func TestFollowingTheHintOfEachRuleClearsItsFinding(t *testing.T) {
	settled := 0
	for _, rule := range lint.Rules(builtin.All().Platforms) {
		if slices.Contains(rulesWithAFix, rule.Name) {
			t.Run(rule.Name, func(t *testing.T) { settle(t, rule.Name, fileWith(t, rule.Bad)) })
			settled++
		}
	}
	testkit.Equal(t, "the rules that were tried", len(rulesWithAFix), settled)
}

func TestEachOtherFormOfAFix(t *testing.T) {
	ready := func(command string) string {
		return "readinessProbe: {timeoutSeconds: 9, exec: {command: " + command + "}}"
	}
	for _, c := range []struct{ rule, example, want string }{
		{"exec-weak-check", ready("[redis-cli, ping]"), `"redis-cli ping | grep -q PONG"`},
		{"exec-weak-check", ready("[sh, -c, 'redis-cli -a $PASSWORD ping']"), `$PASSWORD ping | grep -q PONG`},
		{"exec-weak-check", ready("['true']"), "readiness.strategy=Remove"},
		{"exec-cannot-pass", ready("[sh, -c, 'redis-cli | grep PONG']"), "redis-cli ping | grep PONG"},
		{"exec-cannot-pass", ready("[sh, /a.sh b]"), `["sh", "/a.sh", "b"]`},
		{"exec-needs-shell", ready("[check, 'a b', $HOME/x]"), `\"$HOME/x\"`},
		{"exec-no-shell-image", "image: distroless\n" + ready("[curl, -f, 'https://localhost:81/a']"), "httpGet.scheme=HTTPS"},
		{"port-mismatch", "args: [--port, '7000']\n" + ready("[redis-cli, -e, ping]"), `"redis-cli", "-p", "7000", "-e"`},
		{"scheme-mismatch", "args: [--grpc-tls]\n" + ready("[grpc_health_probe, '-addr=:1']"), `"-tls"`},
		{"scheme-mismatch", "args: [--tls=false]\nreadinessProbe: {httpGet: {port: 1, scheme: HTTPS}}", "scheme=HTTP "},
		{"liveness-deep-path", "livenessProbe: {httpGet: {port: 1, path: /a/actuator/health}}", "/a/actuator/health/liveness"},
		{
			"exec-heavy",
			"ports: [{containerPort: 27017}]\nlivenessProbe: {timeoutSeconds: 9, exec: {command: [mongosh]}}\n" + ready("[mongosh]"),
			"periodSeconds=30 --set liveness.tcpSocket.port=27017",
		},
		{
			"scheme-mismatch",
			"livenessProbe: {httpGet: {port: 443}}\nreadinessProbe: {httpGet: {port: 443}}",
			"liveness.httpGet.scheme=HTTPS --set readiness.httpGet.scheme=HTTPS",
		},
		{
			"port-name-unresolved",
			"kind: Pod\nspec:\n  containers:\n  - {name: a, image: a, readinessProbe: {tcpSocket: {port: web}}}\n" +
				"  - {name: b, image: b, ports: [{name: web, containerPort: 81}]}",
			"tcpSocket.port=81",
		},
	} {
		testkit.Contains(t, settle(t, c.rule, fileWith(t, c.example)), c.want)
	}
}

const slowCommand = "livenessProbe: {exec: {command: [pg_isready]}}"

func deployment(name, fields string) string {
	return "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: " + name + "\nspec:\n  selector: {}\n  template:\n    spec:\n" +
		"      containers:\n        - name: app\n          image: app\n          " + fields + "\n"
}

// inFolder works in a new folder, which has a file for each name and text.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		testkit.Write(t, name, text)
	}
}

func TestAHintNamesAChartWithItsValues(t *testing.T) {
	const defaults = "probe:\n  exec: {command: [pg_isready]}\n"
	inFolder(t, map[string]string{
		"db/Chart.yaml":          "{apiVersion: v2, name: db, version: 1.0.0}",
		"db/values.yaml":         defaults,
		"db/templates/db.yaml":   deployment("{{ .Release.Name }}", "livenessProbe: {{ toYaml .Values.probe | nindent 12 }}"),
		"db/templates/hard.yaml": deployment("hard", "readinessProbe:\n            httpGet:\n              port: 443"),
		"a.yaml":                 "other: 1\n",
		"b.yaml":                 "other: 2\n",
	})
	hint := settle(t, "exec-timeout", "db", "-f", "a.yaml", "-f", "b.yaml", "--release", "shop")
	testkit.Contains(t, hint, "probesmith patch db -f a.yaml -f b.yaml --release=shop --workload Deployment/shop -c app ")
	testkit.Equal(t, "the chart's own values", defaults, testkit.Read(t, "db/values.yaml"))
	left := hintsOf(t, "", "db", "-f", "b.yaml")
	if len(left) != 1 || left[0].isCommand() {
		t.Errorf("want no command for a field that no value sets, got %v", left)
	}
}

func TestAValueThatFeedsSeveralContainersGivesOneFinding(t *testing.T) {
	const probe = "livenessProbe: {{ toYaml .Values.probe | nindent 12 }}"
	inFolder(t, map[string]string{
		"db/Chart.yaml":       "{apiVersion: v2, name: db, version: 1.0.0}",
		"db/values.yaml":      "probe:\n  exec: {command: [pg_isready]}\n",
		"db/templates/a.yaml": deployment("a", probe),
		"db/templates/b.yaml": strings.Replace(deployment("b", probe), "name: app", "name: other", 1),
	})
	testkit.Contains(t, run(t, "", "lint", "db").Stdout, "the same value sets it for container other in Deployment/b")
	testkit.Contains(t, settle(t, "exec-timeout", "db"), "--workload Deployment/a --workload Deployment/b -c app -c other ")
}

func TestAHintUsesAChartsPlaceForAWholeProbe(t *testing.T) {
	const probe = `livenessProbe:
            {{- if .Values.customLivenessProbe }}{{ toYaml .Values.customLivenessProbe | nindent 12 }}{{ else }}
            exec: {command: [redis-cli, -h, primary, ping]}
            timeoutSeconds: {{ .Values.livenessProbe.timeoutSeconds }}{{ end }}
          ports: [{containerPort: 6379}]`
	inFolder(t, map[string]string{
		"db/Chart.yaml":       "{apiVersion: v2, name: db, version: 1.0.0}",
		"db/values.yaml":      "livenessProbe:\n  timeoutSeconds: 5\ncustomLivenessProbe: {}\n",
		"db/templates/a.yaml": deployment("a", probe),
	})
	testkit.Contains(t, settle(t, "liveness-dependency", "db"), "liveness.tcpSocket.port=6379")
}

func TestAHintNamesEachOverlayThatShowsTheFinding(t *testing.T) {
	inFolder(t, map[string]string{
		"base/kustomization.yaml": "resources: [db.yaml]\n",
		"base/db.yaml":            deployment("db", slowCommand),
		"dev/kustomization.yaml":  "resources: [../base]\nnamePrefix: dev-\n",
		"prod/kustomization.yaml": "resources: [../base]\n",
	})
	hint := settle(t, "exec-timeout", ".")
	testkit.Contains(t, hint, "probesmith patch dev prod --workload Deployment/dev-db --workload Deployment/db -c app ")
}

func TestAHintWritesToAnOperatorsResource(t *testing.T) {
	inFolder(t, map[string]string{
		"db.yaml": "apiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nmetadata: {name: db}\nspec:\n  probes:\n    liveness:\n" +
			"      timeoutSeconds: 1\n",
	})
	settle(t, "liveness-tight-timeout", "db.yaml")
	testkit.Contains(t, testkit.Read(t, "db.yaml"), "timeoutSeconds: 5")
}

func TestAHintLeavesOtherFilesAlone(t *testing.T) {
	other := deployment("db", "readinessProbe: {httpGet: {port: 80}}")
	inFolder(t, map[string]string{"a.yaml": deployment("db", "readinessProbe: {httpGet: {port: 443}}"), "b.yaml": other})
	settle(t, "scheme-mismatch", ".")
	testkit.Equal(t, "a workload of the same name", other, testkit.Read(t, "b.yaml"))
}

func TestAHintForStandardInputIsAFilter(t *testing.T) {
	manifest := deployment("db", slowCommand)
	patched := follow(t, manifest, hintsOf(t, manifest)[0].Hint)
	testkit.Equal(t, "the findings that are left", 0, len(hintsOf(t, patched)))
}

func TestAHintIsNoCommandWhereThatWouldShowASecretOrBeRefused(t *testing.T) {
	const locked = "kind: Pod\nmetadata: {annotations: {probesmith.dev/lock: all}}\nspec: {containers: [{name: a, image: a, " +
		slowCommand + "}]}"
	for _, manifest := range []string{
		podWith("readinessProbe: {timeoutSeconds: 9, exec: {command: [redis-cli, -a, s3cret, ping]}}"),
		podWith("readinessProbe: {timeoutSeconds: 9, exec: {command: [sh, -c, 'curl -u me:s3cret localhost']}}"),
		podWith("readinessProbe: {timeoutSeconds: 9, exec: {command: [sh, -c, redis-cli, -a, s3cret]}}"),
		podWith("readinessProbe: {timeoutSeconds: 9, exec: {command: [/bin/mysql -ps3cret | cat]}}"),
		podWith("livenessProbe: {timeoutSeconds: 9, exec: {command: [curl, -f, 'http://me:s3cret@db/?token=s3cret']}}"),
		podWith("env: [{name: CONTEXT_PATH, value: /a}], readinessProbe: {httpGet: {port: 1, path: '/b?token=s3cret'}}"),
		podWith("env: [{name: TOKEN, value: s3cret}], readinessProbe: {httpGet: {port: 1, path: /$(TOKEN)}}"),
		podWith("env: [{name: TOKEN, value: s3cret}], livenessProbe: {timeoutSeconds: 9, " +
			"exec: {command: [sh, -c, 'curl -f localhost/$TOKEN/ready']}}"),
		locked,
	} {
		found := hintsOf(t, manifest)
		if text := run(t, manifest, "lint").Stdout; len(found) == 0 || slices.ContainsFunc(found, hinted.isCommand) ||
			strings.Contains(text, "s3cret") {
			t.Errorf("%s\ngives %v\n%s", manifest, found, text)
		}
	}
}
