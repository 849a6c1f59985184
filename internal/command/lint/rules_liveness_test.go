package lint_test

import "testing"

func live(path string) string { return "livenessProbe: {httpGet: {port: 8080, path: '" + path + "'}}" }

func TestLivenessThatDependsOnSomethingElse(t *testing.T) {
	const withMaster = "env: [{name: MASTER, value: cache-0.cache}]"
	const both = `here="$(dirname "$0")"; status=0; "$here/one.sh" localhost || status=$?; ` +
		`"$here/one.sh" $MASTER || status=$?; exit $status`
	const one = `answer=$(timeout 5 redis-cli -h "$1" ping); [ "$answer" = PONG ]`
	checkVariants(t, map[string][]variant{"liveness-dependency": {
		{"warning", "livenessProbe: {tcpSocket: {host: db, port: 5432}}"},
		{"warning", exec("[pg_isready, -hdb]")},
		{"warning", exec("[wget, -qO-, 'http://user:pass@api.shop:80/health']")},
		{"warning", exec(sh("nc -z -w 2 broker 5672"))},
		{"warning", exec("[bash, -c, ': </dev/tcp/broker/5672']")},
		{"warning", lines(withMaster, exec("[redis-cli, -h, $(MASTER), ping]"))},
		{"warning", mounting(executable, withMaster+", "+exec("[/s/both.sh]"), "both.sh", both, "one.sh", one)},
		{"warning", exec("[etcdctl, --endpoints=http://127.0.0.1:2379, endpoint, health]")},
		{silent, mounting(executable, exec("[/s/both.sh]"), "both.sh", both, "one.sh", one)},
		{silent, exec("[curl, 'localhost/a?as=me@example.com']")},
		{silent, ready("[pg_isready, -h, db]")},
		{silent, exec("[psql, -h, /var/run/postgresql]")},
		{silent, exec("[mysqladmin, -pwithhost, status]")},
		{silent, exec(sh("redis-cli -h $(hostname) ping"))},
		{silent, exec(sh("curl -f http://monitor/beat || true; check"))},
		{silent, exec("[curl, --unix-socket, /run/a.sock, 'http://app/health']")},
		{silent, exec("[curl, -H, 'Host: shop', 'localhost/health']")},
		{silent, exec("[consul, operator, raft, list-peers, -stale]")},
	}})
}

func TestLivenessThatAsksTooMuch(t *testing.T) {
	checkVariants(t, map[string][]variant{"liveness-deep-path": {
		{"warning", live("/actuator/health/")},
		{"warning", live("/shop/q/health")},
		{"warning", live("/healthz?full=true")},
		{"warning", live("/health/deep")},
		{"warning", live("/_cluster/health")},
		{"warning", exec("[curl, -f, 'localhost:8080/readyz']")},
		{"warning", lines("env: [{name: MANAGEMENT_ENDPOINTS_WEB_BASE_PATH, value: /ops}]", live("/ops/health"))},
		{silent, live("/health")},
		{silent, live("/already")},
		{silent, live("/healthz?full=false")},
		{silent, live("/_cluster/health?local=true")},
		{silent, live("/v1/sys/health?standbyok=true")},
	}})
}

func TestLivenessThatEqualsReadiness(t *testing.T) {
	twins := func(handler string) string {
		return lines("livenessProbe: {"+handler+"}", "readinessProbe: {"+handler+"}")
	}
	const withDatabase = "env: [{name: DATABASE_URL, valueFrom: {secretKeyRef: {name: db, key: url}}}]"
	checkVariants(t, map[string][]variant{"liveness-equals-readiness": {
		{"warning", lines(withDatabase, twins("httpGet: {port: 1, path: /health}"))},
		{"info", lines(withDatabase, twins("httpGet: {port: 1, path: /status}"))},
		{"info", lines(
			"ports: [{name: a, containerPort: 8080}]",
			"livenessProbe: {httpGet: {port: a, path: /health, scheme: HTTP}}",
			"readinessProbe: {httpGet: {port: 8080, path: /health}}",
		)},
		{silent, lines(
			"ports: [{name: a, containerPort: 1}, {name: b, containerPort: 2}]",
			"livenessProbe: {httpGet: {port: a, path: /health}}",
			"readinessProbe: {httpGet: {port: b, path: /health}}",
		)},
		{silent, lines("livenessProbe: {grpc: {port: 1}}", "readinessProbe: {grpc: {port: 1, service: a}}")},
		{silent, twins("tcpSocket: {port: 1}")},
		{silent, twins("httpGet: {port: 1}")},
		{silent, twins("exec: {command: [pgrep, a]}")},
		{silent, twins("httpGet: {port: 1, path: /ready}")},
	}})
}
