package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

const (
	livenessLine  = "livenessProbe: {httpGet: {path: /live, port: http}, timeoutSeconds: 2}"
	readinessLine = "readinessProbe: {exec: {command: [ready]}}"
)

// rendered is Helm's output for a small chart. Each rendering has another word in the place of RANDOM.
const rendered = `---
# Source: web/templates/secret.yaml
kind: Secret
metadata: {name: web-RANDOM}
stringData: {user: ada, password: RANDOM}
---
# Source: web/templates/deployment.yaml
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  template:
    spec:
      containers:
      - name: app
        image: web
        ports: [{name: http, containerPort: 9000}]
        ` + livenessLine + `
        ` + readinessLine + `
`

func parse(t *testing.T, text string) rendering {
	t.Helper()
	r, err := parseRendering(text)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func editsIn(t *testing.T, text string) []edit {
	return editsOf(chart{containers: parse(t, text).containers()}, editKinds...)
}

func TestTheJudgeTellsRightFromWrong(t *testing.T) {
	const (
		timeout = "liveness.timeoutSeconds=8"
		swap    = "liveness.tcpSocket={}"
		add     = "startup.strategy=AddIfMissing"
		old     = "timeoutSeconds: 2"
		raised  = "timeoutSeconds: 8"
		httpGet = "httpGet: {path: /live, port: http}"
		line    = "\n        "
		added   = readinessLine + line + "startupProbe: {" + httpGet + ", timeoutSeconds: 2, failureThreshold: 31"
	)
	edits := map[string]edit{}
	for _, e := range editsIn(t, rendered) {
		edits[e.settings[0]] = e
	}
	for name, test := range map[string]struct {
		setting string
		// changes are pairs of old and new text.
		changes []string
		fault   string
	}{
		"a timeout":            {timeout, []string{old, raised}, ""},
		"defaults spelt out":   {timeout, []string{old, raised + ", periodSeconds: 10, initialDelaySeconds: 0, exec: null"}, ""},
		"a swap":               {swap, []string{httpGet, "tcpSocket: {port: http}"}, ""},
		"a swap from exec":     {"readiness.tcpSocket.port=9000", []string{"exec: {command: [ready]}", "tcpSocket: {port: 9000}"}, ""},
		"a startup probe":      {add, []string{readinessLine, added + "}"}, ""},
		"no change":            {timeout, nil, "livenessProbe.timeoutSeconds is 2, and should be 8"},
		"a string":             {timeout, []string{old, `timeoutSeconds: "8"`}, `is "8", and should be 8`},
		"another field too":    {timeout, []string{old, raised + ", periodSeconds: 5"}, "periodSeconds is 5"},
		"an unknown field":     {timeout, []string{old, raised + ", enabled: true"}, "enabled is true, and should be absent"},
		"another probe too":    {timeout, []string{old, raised, "[ready]}", "[ready]}, " + raised}, "readinessProbe.timeoutSeconds is 8"},
		"the replicas too":     {timeout, []string{old, raised, "replicas: 1", "replicas: 2"}, ".spec.replicas is 2"},
		"beside a random one":  {timeout, []string{old, raised, "ada", "bob"}, `stringData.user is "bob"`},
		"another object":       {timeout, []string{old, raised, "[ready]}}", "[ready]}}\n---\nkind: Job"}, `#2 .kind is "Job"`},
		"a duplicate key":      {timeout, []string{old, old + ", " + raised}, "has a duplicate key"},
		"a lost container":     {timeout, []string{old, raised, "name: app", "name: other"}, "the container is gone"},
		"the old handler kept": {swap, []string{old, old + ", tcpSocket: {port: http}"}, `httpGet.path is "/live", and should be absent`},
		"an empty old handler": {swap, []string{httpGet, "tcpSocket: {port: http}, exec: {}"}, "exec is {}"},
		"no startup probe":     {add, nil, "startupProbe.failureThreshold is absent"},
		"the chart's delay":    {add, []string{readinessLine, added + ", initialDelaySeconds: 30}"}, "initialDelaySeconds is 30"},
	} {
		t.Run(name, func(t *testing.T) {
			renderings := 0
			j, _ := newJudge(func() (rendering, error) {
				renderings++
				// The first two renderings agree, as two within one second do on the time.
				return parseRendering(strings.ReplaceAll(rendered, "RANDOM", fmt.Sprint("r", renderings/3)))
			})
			after := parse(t, strings.NewReplacer(test.changes...).Replace(rendered))
			fault, err := j.fault(edits[test.setting], after)
			if err != nil || (fault == "") != (test.fault == "") {
				t.Fatalf("the fault is %q, and the error %v", fault, err)
			}
			testkit.Contains(t, fault, test.fault)
		})
	}
}

func TestEachProbeOfAWholeContainerGetsItsEdits(t *testing.T) {
	edits := editsIn(t, `
kind: List
items:
- kind: Pod
  metadata: {name: db}
  spec:
    initContainers:
    - {name: proxy, image: proxy, readinessProbe: {exec: {command: [ok]}}, livenessProbe: {}}
    containers:
    - name: db
      image: db
      livenessProbe: {tcpSocket: {port: 5432, host: db}}
      startupProbe: {grpc: {port: 7000, service: db}}
---
kind: Prometheus
spec:
  containers:
  - {name: part, livenessProbe: {timeoutSeconds: 3}}
`)
	var got []string
	for _, e := range edits {
		got = append(got, e.String())
	}
	testkit.Equal(t, "edits", []string{
		"Pod/db, container db, liveness.timeoutSeconds=7",
		"Pod/db, container db, liveness.httpGet.path=/swapped",
		"Pod/db, container db, startup.timeoutSeconds=7",
		"Pod/db, container db, startup.tcpSocket={}",
		"Pod/db, container proxy, readiness.timeoutSeconds=7",
		"Pod/db, container proxy, readiness.tcpSocket.port=8080",
	}, got)
	testkit.Equal[any](t, "handler", mapping{"path": "/swapped", "port": 5432.0, "host": "db", "scheme": "HTTP"}, edits[1].want["httpGet"])
}
