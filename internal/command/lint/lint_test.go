package lint_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/builtin"
	"github.com/probesmith/probesmith/internal/command/lint"
	"github.com/probesmith/probesmith/internal/format/operator"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func check(t *testing.T, files ...*source.File) []model.Finding {
	t.Helper()
	linter, err := lint.New(platforms, lint.Config{Enable: lint.Names(platforms)})
	if err != nil {
		t.Fatal(err)
	}
	profiles, _ := operator.NewCatalog(true, nil)
	in := pipeline.New(builtin.All().Formats(profiles), files...)
	in.Services = true
	result, err := linter.Run(in)
	if err != nil || result.Coverage.Unreadable != nil {
		t.Fatal(err, result)
	}
	return result.List
}

var platforms = builtin.All().Platforms

// severity returns how a rule rates whole objects, or the fields of a Deployment's container. It is empty for silence.
func severity(t *testing.T, rule, example string) string {
	t.Helper()
	if !regexp.MustCompile(`^(kind:|apiVersion:|properties:|resource )`).MatchString(example) {
		example = "kind: Deployment\nspec:\n selector: {}\n template:\n  spec:\n   containers:\n   - name: app\n     image: app\n     " + strings.ReplaceAll(example, "\n", "\n     ")
	}
	var found []string
	for _, f := range check(t, &source.File{Name: source.StdinName, Text: []byte(example)}) {
		if f.Rule != rule {
			continue
		}
		if f.Message == "" || f.Hint == "" || f.Position.Line == 0 || (f.Excerpt.Marked == "" && rule != "invalid-policy") {
			t.Errorf("%s: incomplete finding %#v", rule, f)
		}
		if found = append(found, string(f.Severity)); f.Rejected {
			found[len(found)-1] = "rejected"
		}
	}
	return strings.Join(slices.Compact(found), " ")
}

func TestEachRuleFiresOnItsBadExampleAndNotOnItsGoodOne(t *testing.T) {
	if names := lint.Names(platforms); len(slices.Compact(slices.Sorted(slices.Values(names)))) != len(names) || len(names) < 36 {
		t.Errorf("the rules are %v", names)
	}
	for _, rule := range lint.Rules(platforms) {
		if severity(t, rule.Name, rule.Bad) == "" || severity(t, rule.Name, rule.Good) != "" {
			t.Errorf("%s: bad gives %q, good gives %q", rule.Name, severity(t, rule.Name, rule.Bad), severity(t, rule.Name, rule.Good))
		}
	}
}

func TestVariantsAndNearMisses(t *testing.T) {
	exec := func(command string, fields ...string) string {
		return "livenessProbe: {exec: {command: " + command + "}, " + strings.Join(fields, ", ") + "}"
	}
	pod := func(spec string) string {
		return "kind: Pod\nmetadata: {namespace: ns, labels: {a: b}}\nspec: {" + strings.NewReplacer("[{name: a", "[{image: a, name: a", "{name: b", "{image: b, name: b").Replace(spec) + "}"
	}
	const (
		web      = "\nreadinessProbe: {httpGet: {port: 8080}}"
		withHost = "containers: [{name: a, readinessProbe: {tcpSocket: {port: 1, host: 127.0.0.1}}}]"
		enforced = "\n---\nkind: Namespace\nmetadata: {name: ns, labels: {pod-security.kubernetes.io/enforce: baseline%s}}"
		service  = "\n---\nkind: Service\nmetadata: {name: s}\nspec: {selector: {a: b}, %s}"
	)
	for rule, cases := range map[string]map[string]string{
		"no-handler": {
			"livenessProbe: {}": "rejected",
			"kind: Deployment\nspec: {template: {spec: {containers: [{name: a, livenessProbe: {periodSeconds: 1}}]}}}": "",
			"kind: Anything\nspec: {containers: [{name: a, image: a, livenessProbe: {periodSeconds: 1}}]}":             "",
		},
		"unknown-field": {
			"livenesProbe: {}": "rejected", "readiness_probe: {}": "rejected", "lifecycle: {}": "",
			"livenessProbe: {enabled: true, grpc: {port: 1}}":                   "rejected",
			"livenessProbe: {httpGet: {port: 1, protocol: HTTP2}}":              "",
			pod("startupProbe: {}, containers: [{name: a}]"):                    "rejected",
			"kind: Anything\nspec: {startupProbe: {}, containers: [{name: a}]}": "",
		},
		"invalid-value": {
			exec("[sleep, 5]"): "rejected", exec("[yes]"): "rejected", exec(`[""]`): "error", exec("[a]", "periodSeconds: 5.0"): "",
			`livenessProbe: {httpGet: {port: 1, httpHeaders: [{name: A, value: "a\n"}]}}`: "error",
		},
		"gated-field": {
			"livenessProbe: {httpGet: {port: 1, protocol: HTTP2}}":                "warning",
			"livenessProbe: {httpGet: {port: 1, protocol: HTTP2, scheme: HTTPS}}": "error warning",
		},
		"port-number-undeclared": {web: "", pod("containers: [{name: a, ports: [{containerPort: 1}], livenessProbe: {grpc: {port: 2}}}, {name: b, ports: [{containerPort: 2}]}]"): ""},
		"host-is-node":           {"livenessProbe: {tcpSocket: {port: 1, host: '::'}}": "error", pod("hostNetwork: true, " + withHost): ""},
		"host-forbidden": {
			pod(withHost): "", pod("hostNetwork: true, " + withHost): "info",
			pod(withHost) + fmt.Sprintf(enforced, ""):                                                    "rejected",
			pod(withHost) + fmt.Sprintf(enforced, ", pod-security.kubernetes.io/enforce-version: v1.33"): "",
		},
		"loopback-bind": {
			"env: [{name: LISTEN_ADDR, value: 'localhost:8080'}]" + web:              "warning",
			"command: [sh, -c, 'run --bind [::1]:8080']" + web:                       "warning",
			"args: ['--listen-urls=http://127.0.0.1:8080,http://$(IP):8080']" + web:  "",
			"args: [--upstream-addr=127.0.0.1:8080, --listen=127.0.0.1:80801]" + web: "",
		},
		"scheme-mismatch": {
			"ports: [{name: https, containerPort: 8080}]" + web:                                  "warning",
			"ports: [{name: http, containerPort: 8443}]\nlivenessProbe: {httpGet: {port: 8443}}": "",
			"livenessProbe: {tcpSocket: {port: 443}}":                                            "",
		},
		"http-variable":      {"livenessProbe: {httpGet: {port: 1, httpHeaders: [{name: A, value: '${B}'}]}}": "warning", "livenessProbe: {httpGet: {port: 1, path: /$metadata}}": ""},
		"literal-credential": {"livenessProbe: {httpGet: {port: 1, httpHeaders: [{name: x-api-key, value: a}]}}": "warning", "livenessProbe: {httpGet: {port: 1, httpHeaders: [{name: Cookie, value: id=readiness-probe}]}}": ""},
		"exec-one-string":    {exec(`["a | b", c]`): "error", exec(`['C:\Program Files\a']`): "", exec(`[/opt/my app/check]`): "", exec(`[/bin/cat /tmp/ok]`): "error"},
		"exec-needs-shell":   {exec("[ping, $HOST]"): "warning", exec("[a, '2>&1']"): "warning", exec("[awk, '$NF']"): "", exec("[grep, 'a|b$', f]"): "", exec("[a, $(B)]"): ""},
		"exec-split-script":  {exec("[bash, -ec, curl, -f]"): "warning", exec(`[sh, -c, '$0', a]`): "", exec("[sh, check.sh, -c, a, b]"): ""},
		"exec-var-empty":     {exec("[cat, $(NOPE)]"): "warning", exec("[sh, -c, 'a $(hostname)']"): "", "env: [{name: A, valueFrom: {}}]\n" + exec("[sh, -c, 'a $(A)']"): "error", "env: [{name: A, valueFrom: {}}]\n" + exec("[a, $$(A)]"): ""},
		"exec-weak-check": {
			exec("[sh, -c, 'check || true']"): "info", exec("[pgrep, nginx]"): "info", exec("[pgrep, -x, nginx]"): "",
			exec("[sh, -c, 'curl -s a | grep ok']"): "", exec("[sh, -c, 'check || exit 1; exit 0']"): "", exec("[sh, -ec, 'check; exit 0']"): "",
		},
		"exec-timeout": {
			exec("[cat, /a]"): "", exec("[sh, -c, 'test -f /a && grep ok /a']"): "",
			exec("[timeout, '5', check]", "timeoutSeconds: 5"): "warning", exec("[curl, -m, '9', a]", "timeoutSeconds: 5"): "warning",
			exec("[check, --timeout=4s]", "timeoutSeconds: 5"): "", exec("[check, --timeout=2000]", "timeoutSeconds: 5"): "",
		},
		"exec-heavy":             {exec("[sh, -c, '/usr/bin/mongosh --eval 1']"): "info", exec("[pgrep, -x, java]"): ""},
		"liveness-tight-timeout": {"resources: {limits: {cpu: 0.5}}\nlivenessProbe: {grpc: {port: 1}}": "warning", "resources: {limits: {cpu: 1}}\nlivenessProbe: {grpc: {port: 1}}": "info", "livenessProbe: {tcpSocket: {port: 1}}": ""},
		"liveness-no-start-allowance": {
			"kind: StatefulSet\nspec: {selector: {}, template: {spec: {containers: [{name: a, image: a, livenessProbe: {grpc: {port: 1}}}]}}}": "info",
			"livenessProbe: {grpc: {port: 1}}\nstartupProbe: {grpc: {port: 1}}\nreadinessProbe: {grpc: {port: 1}, initialDelaySeconds: 99}":    "",
		},
		"startup-adds-nothing": {"livenessProbe: {grpc: {port: 1}, initialDelaySeconds: 300}\nstartupProbe: {grpc: {port: 1}, failureThreshold: 9}": "info"},
		"liveness-equals-readiness": {
			"ports: [{name: a, containerPort: 8080}]\nlivenessProbe: {httpGet: {port: a, path: /, scheme: HTTP}}" + web:                                    "warning",
			"ports: [{name: a, containerPort: 1}, {name: b, containerPort: 2}]\nlivenessProbe: {httpGet: {port: a}}\nreadinessProbe: {httpGet: {port: b}}": "",
			"livenessProbe: {grpc: {port: 1}}\nreadinessProbe: {grpc: {port: 1, service: a}}":                                                              "",
			"livenessProbe: {tcpSocket: {port: 1}}\nreadinessProbe: {tcpSocket: {port: 1}}":                                                                "",
		},
		"liveness-deep-path": {"livenessProbe: {httpGet: {port: 1, path: /actuator/health/}}": "warning", "livenessProbe: {httpGet: {port: 1, path: /already}}": ""},
		"service-without-readiness": {
			pod("containers: [{name: a}]") + fmt.Sprintf(service, "ports: [{port: 1}], clusterIP: None"):                     "",
			pod("containers: [{name: a}]") + fmt.Sprintf(service, "ports: [{port: 1, name: metrics}]"):                       "",
			pod("containers: [{name: a}, {name: b}]") + fmt.Sprintf(service, "ports: [{port: 1}]"):                           "",
			pod("containers: [{name: a, ports: [{name: p}]}, {name: b}]") + fmt.Sprintf(service, "ports: [{targetPort: p}]"): "info",
		},
	} {
		for example, want := range cases {
			if got := severity(t, rule, example); got != want {
				t.Errorf("%s: got %q, want %q for\n%s", rule, got, want, example)
			}
		}
	}
}

func TestRealManifestsHaveNoErrors(t *testing.T) {
	findings := check(t, source.Load([]string{testkit.Corpus(t, "data", "manifests")}, nil, ".yaml", ".json").Files...)
	if counts := model.Tally(findings); counts.Errors > 0 || counts.Warnings == 0 || slices.ContainsFunc(findings, func(f model.Finding) bool { return f.Rejected }) {
		t.Errorf("got %v", counts)
	}
}

func TestGeneratedRulesPage(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Rules\n\n<!-- Generated from internal/command/lint by make generate. -->\n\nThese are the rules of [lint](lint.md). An example shows a container's fields, or else whole objects, cut short.\n\n| Rule | Severity | Finds |\n|---|---|---|\n")
	for _, rule := range lint.Rules(platforms) {
		level := string(rule.Severity)
		if rule.OptIn {
			level += ", off by default"
		}
		fmt.Fprintf(&page, "| [%s](#%[1]s) | %s | %s |\n", rule.Name, level, rule.Summary)
	}
	for _, rule := range lint.Rules(platforms) {
		fence := "```yaml\n"
		if strings.HasPrefix(rule.Bad, "resource ") {
			fence = "```hcl\n"
		}
		fmt.Fprintf(&page, "\n## %s\n\n%s. %s\n\nBad:\n\n%s\n```\n\nGood:\n\n%s\n```\n\nHint: %s.\n", rule.Name, rule.Summary, rule.Reason, fence+rule.Bad, fence+rule.Good, rule.Hint)
	}
	testkit.Generated(t, testkit.Root("docs", "rules.md"), page.String())
}
