package lint_test

import (
	"strconv"
	"strings"
	"testing"
)

// ready returns a readiness probe with a command, and time to run it.
func ready(command string) string {
	return "readinessProbe: {exec: {command: " + command + "}, timeoutSeconds: 9}"
}

// sh returns the command that runs a script.
func sh(script string) string { return "[sh, -c, " + strconv.Quote(script) + "]" }

// mounting returns a Pod whose container has some fields, and a ConfigMap at /s with a file for each name and text.
func mounting(volume, fields string, files ...string) string {
	var data []string
	for i := 0; i < len(files); i += 2 {
		data = append(data, files[i]+": "+strconv.Quote(files[i+1]))
	}
	return pod(
		"volumes: [{name: v, "+volume+"}]",
		"containers: [{name: a, image: a, volumeMounts: [{name: v, mountPath: /s}], "+fields+"}]",
	) + "---\nkind: ConfigMap\nmetadata:\n  name: scripts\ndata: {" + strings.Join(data, ", ") + "}\n"
}

const executable = "configMap: {name: scripts, defaultMode: 0755}"

func TestCommandsThatCannotPass(t *testing.T) {
	runsIt := ready("[/s/a.sh]")
	checkVariants(t, map[string][]variant{"exec-cannot-pass": {
		{"warning", ready(sh("if check; then exit 0"))},
		{"warning", ready(sh("redis-cli -h localhost -a $PASSWORD | grep PONG"))},
		{"warning", ready("[sh, /check.sh worker]")},
		{"warning", mounting("configMap: {name: scripts}", runsIt, "a.sh", "check")},
		{"warning", mounting("configMap: {name: scripts, defaultMode: 420}", runsIt, "a.sh", "#!/usr/bin/python\n")},
		{"warning", mounting(executable, runsIt, "b.sh", "check")},
		{"warning", mounting(executable, runsIt, "a.sh", "echo 'ok")},
		{silent, mounting(executable, runsIt, "a.sh", "#!/usr/bin/python\nprint('ok'")},
		{silent, mounting("configMap: {name: scripts}", ready("[sh, /s/a.sh]"), "a.sh", "check")},
		{silent, mounting("configMap: {name: scripts, items: [{key: b, path: a.sh, mode: 0500}]}", runsIt, "b", "check")},
		{silent, mounting("configMap: {name: other}", runsIt)},
		{silent, mounting("secret: {secretName: scripts}", runsIt)},
		{silent, mounting(executable, ready(sh("if [ -f /s/a.sh ]; then /s/a.sh; fi")), "b.sh", "check")},
		{silent, mounting(executable, runsIt)},
		{silent, ready(sh("echo ping | redis-cli | grep PONG"))},
		{silent, ready(sh("redis-cli $ARGUMENTS | grep PONG"))},
		{silent, ready("[pgrep, '^provisioner-loc.*']")},
	}})
}

func TestCommandsThatPassTooEasily(t *testing.T) {
	checkVariants(t, map[string][]variant{"exec-weak-check": {
		{"warning", ready(sh("check || true"))},
		{"warning", ready(sh("check; echo $?"))},
		{"warning", ready(sh("check | wc -l"))},
		{"warning", ready(sh("ps aux | grep worker"))},
		{"warning", ready(sh("pgrep -f worker || exit 1"))},
		{"warning", ready("[redis-cli, ping]")},
		{"warning", ready(sh("redis-cli -a $PASSWORD ping >/dev/null"))},
		{"warning", ready("[redis-cli]")},
		{"warning", mounting(executable, ready("[/s/a.sh]"), "a.sh", "if check; then echo up; else echo down; fi")},
		{"info", exec("[curl, localhost]")},
		{"info", ready("[mysqladmin, ping]")},
		{"info", ready(sh("exit 0"))},
		{silent, exec("[redis-cli, ping]")},
		{silent, ready("[redis-cli, -e, ping]")},
		{silent, ready("[pgrep, nginx]")},
		{silent, ready(sh("pgrep -f worker"))},
		{silent, ready(sh("pgrep -f '[w]orker' || exit 1"))},
		{silent, ready(sh("ps aux | grep worker | grep -v grep"))},
		{silent, ready(sh("ps aux | grep '[w]orker'"))},
		{silent, ready(sh("curl -s a | grep ok"))},
		{silent, ready(sh("curl -so /tmp/out a && grep ok /tmp/out"))},
		{silent, ready(sh("check || exit 1; exit 0"))},
		{silent, ready("[sh, -ec, 'check; exit 0']")},
	}})
}

func TestTheCostOfCommands(t *testing.T) {
	checkVariants(t, map[string][]variant{
		"exec-timeout": {
			{"warning", exec("[timeout, '5', check]", "timeoutSeconds: 5")},
			{"warning", exec("[curl, -fsm9, a]", "timeoutSeconds: 5")},
			{"warning", exec("[mongosh]", "timeoutSeconds: 3")},
			{"warning", mounting(executable, exec("[/s/a.sh, '5']", "timeoutSeconds: 5"), "a.sh", "timeout -s 15 $1 check")},
			{"info", "readinessProbe: {exec: {command: [check]}}"},
			{silent, exec("[cat, /a]")},
			{silent, exec(sh("test -f /a && grep ok /a"))},
			{silent, exec("[check, --timeout=4s]", "timeoutSeconds: 5")},
			{silent, exec("[check, --timeout=2000]", "timeoutSeconds: 5")},
		},
		"exec-heavy": {
			{"warning", exec(sh("/usr/bin/mongosh --eval 1"))},
			{"warning", exec("[python3, -m, celery, inspect, ping]")},
			{"info", exec("[nodetool, info]", "periodSeconds: 20")},
			{silent, exec("[nodetool, info]", "periodSeconds: 30")},
			{silent, "startupProbe: {exec: {command: [mongosh]}}"},
			{silent, exec("[pgrep, -x, java]")},
			{silent, exec(sh("jps | grep java"))},
		},
	})
}
