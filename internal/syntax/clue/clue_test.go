package clue_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestWhichTextsHaveAProbeOrContainers(t *testing.T) {
	for text, want := range map[string]bool{
		"livenessProbe:":                              true,
		`{\"readinessProbe\": {}}`:                    true,
		"startup_probe {":                             true,
		"--set livenessProbe.timeoutSeconds=5":        true,
		"probes: [{ httpGet: {} }]":                   true,
		"path: /spec/containers/0/livenessProbe/exec": true,
		"  containers: # the app\n  - name: a":        true,
		`"initContainers": [`:                         true,
		"containers:\r\n":                             true,
		"# the livenessProbe is set elsewhere":        false,
		"probes:\n  enabled: true":                    false,
		`"containers": "Containers"`:                  false,
		"testcontainers:\n":                           false,
		"container: golang":                           false,
	} {
		padded := strings.Repeat("# a probe in containers\n", 20) + text
		testkit.Equal(t, text, want, clue.HasProbeOrContainers([]byte(padded)))
	}
}

func TestWhichTextsAreTemplates(t *testing.T) {
	for text, want := range map[string]bool{
		"a: {{ .b }}":          true,
		"{% if a %}":           true,
		"a: <%= b %>":          true,
		"a: ${{ github.sha }}": false,
		"a: {b: {c: 1}}":       false,
	} {
		testkit.Equal(t, text, want, clue.IsTemplate([]byte(text)))
	}
}

func TestSearch(t *testing.T) {
	forms := [...]string{clue.Stanza: "stanza", clue.Setting: "setting", clue.Text: "text", clue.Operation: "operation"}
	for text, want := range map[string]string{
		"a: {customLivenessProbe: {timeoutSeconds: 5}}":                     "stanza a.customLivenessProbe",
		"probes: {readiness: {custom: true, spec: {tcpSocket: {port: 1}}}}": "stanza probes.readiness.spec",
		"startup: {failureThreshold: 5}":                                    "stanza startup",
		"livenessProbe: {timeoutSecond: 5}":                                 "stanza livenessProbe",
		"probes: {startup: {enabled: true}}":                                "setting probes.startup",
		"livenessProbeTimeout: 5":                                           "setting livenessProbeTimeout",
		"probe: {periodSeconds: 5}":                                         "setting probe",
		"[{a: 'livenessProbe: {}'}, {op: add, path: /a/startupProbe/x}]":    "text [0].a, operation [1]",
		"[{name: a.livenessProbe.enabled, value: 'false'}]":                 "operation [0]",
		"startup: {timeoutSeconds: 5, enabled: true}":                       "",
		"livenessProbe: {image: {repository: csi/livenessprobe}}":           "",
		"livenessProbe: {properties: {periodSeconds: {type: integer}}}":     "",
		"healthCheck: {periodSeconds: 5, failureThreshold: 5}":              "",
	} {
		root, err := document.ParseValue(text)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, s := range clue.Search(root, nil) {
			got = append(got, fmt.Sprint(forms[s.Form], " ", s.Path))
		}
		testkit.Equal(t, text, want, strings.Join(got, ", "))
	}
}
