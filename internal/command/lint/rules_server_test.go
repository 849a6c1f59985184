package lint_test

import "testing"

func env(name, value string) string { return "env: [{name: " + name + ", value: '" + value + "'}]" }

const (
	only8080      = "ports: [{containerPort: 8080}]"
	readyOnHealth = "readinessProbe: {httpGet: {port: 8080, path: /actuator/health}}"
)

func TestAServerOnLoopback(t *testing.T) {
	checkVariants(t, map[string][]variant{"loopback-bind": {
		{"warning", lines(env("LISTEN_ADDR", "localhost:8080"), readyOn8080)},
		{"warning", lines("args: [--http-addr, '127.0.0.1:8080']", readyOn8080)},
		{"warning", lines("command: [sh, -c, 'setup; run --bind [::1]:8080']", readyOn8080)},
		{"warning", lines("args: [--host, 127.0.0.1, --port, '8080']", readyOn8080)},
		{silent, lines(env("REDIS_ADDR", "localhost:6379"), "readinessProbe: {tcpSocket: {port: 6379}}")},
		{silent, lines(env("CONSUL_HTTP_ADDR", "http://127.0.0.1:8080"), readyOn8080)},
		{silent, lines("args: ['--listen-urls=http://127.0.0.1:8080,http://$(IP):8080']", readyOn8080)},
		{silent, lines("args: [--upstream-addr=127.0.0.1:8080, --listen=127.0.0.1:80801]", readyOn8080)},
	}})
}

func TestAServerOnAnotherPort(t *testing.T) {
	checkVariants(t, map[string][]variant{"port-mismatch": {
		{"warning", lines(only8080, env("PORT", "3000"), readyOn8080)},
		{"warning", lines(env("JAVA_OPTS", "-Xmx1g -Dmanagement.server.port=9000"), readyOnHealth)},
		{"warning", lines("args: [--port, '7000']", exec("[redis-cli, ping]"))},
		{"warning", lines("args: [-c, port=5433]", exec(sh("exec pg_isready -U app")))},
		{"warning", lines("args: [--web.listen-address=:9200]", exec("[curl, -f, 'localhost:9100/metrics']"))},
		{silent, lines("args: [--port=9443]", "ports: [{containerPort: 9443}]", readyOn8080)},
		{silent, lines(only8080, "args: [--port=9443, '--metrics=:8080']", readyOn8080)},
		{silent, lines(only8080, "args: [--host=db, --port=5432]", readyOn8080)},
		{silent, lines(only8080, "command: [sh, -c, 'wait-for --port 5432 && run']", readyOn8080)},
		{silent, lines(only8080, env("PORT", "$(OTHER)"), readyOn8080)},
		{silent, lines("args: [-p, '5433']", env("PGPORT", "5433"), exec("[pg_isready]"))},
		{silent, lines("args: [-p, '5433']", exec(sh("PGPORT=5433 pg_isready")))},
		{silent, lines("args: [-p, '5433']", "envFrom: [{secretRef: {name: db}}]", exec("[pg_isready]"))},
		{silent, lines("args: [--port=3307]", exec("[mysqladmin, status]"))},
		{silent, lines("args: [--port, '7000']", exec(sh("redis-cli $OPTIONS ping")))},
		{silent, pod(
			"containers:",
			"- {name: a, image: a, args: ['--web.listen-address=:1'], "+readyOn8080+"}",
			"- {name: b, image: b, "+only8080+"}",
		)},
	}})
}

func TestAServerWithTLS(t *testing.T) {
	const overTLS = "readinessProbe: {httpGet: {port: 8080, scheme: HTTPS}}"
	checkVariants(t, map[string][]variant{"scheme-mismatch": {
		{"warning", lines("ports: [{name: https, containerPort: 8080}]", readyOn8080)},
		{"warning", lines(env("SERVER_SSL_ENABLED", "true"), readyOn8080)},
		{"warning", lines(env("GF_SERVER_PROTOCOL", "https"), readyOn8080)},
		{"warning", lines(env("APP_TLS_CERT", "/tls/tls.crt"), readyOn8080)},
		{"warning", lines("args: [--secure-port=8080, --metrics-port=1]", readyOn8080)},
		{"warning", lines(env("ASPNETCORE_URLS", "http://+:8080;https://+:8081"), overTLS)},
		{"warning", lines("args: [--grpc-tls]", "readinessProbe: {grpc: {port: 1}}")},
		{silent, lines(env("SERVER_SSL_ENABLED", "true"), overTLS)},
		{silent, lines(env("SERVER_SSL_ENABLED", "false"), "readinessProbe: {httpGet: {port: 8443}}")},
		{silent, lines("args: [--tls=false, --tls-cert=/a.crt]", readyOn8080)},
		{silent, lines(env("REDIS_TLS_ENABLED", "true"), readyOn8080)},
		{silent, lines("args: [--tls-cert-file=/a.crt, --port=9443]", readyOn8080)},
		{silent, lines("args: [--grpc-tls]", readyOn8080)},
		{silent, lines("args: [--grpc-tls]", exec("[grpc_health_probe, --tls, '-addr=:1']"))},
		{silent, lines("ports: [{name: http, containerPort: 8443}]", "livenessProbe: {httpGet: {port: 8443}}")},
		{silent, "livenessProbe: {tcpSocket: {port: 443}}"},
	}})
}

func TestAServerUnderAPrefix(t *testing.T) {
	configured := func(fields string, configMaps ...string) string {
		text := pod("containers: [{name: a, image: a, " + fields + ", " + readyOnHealth + "}]")
		for _, configMap := range configMaps {
			text += "---\nkind: ConfigMap\n" + configMap + "\n"
		}
		return text
	}
	const all = "envFrom: [{configMapRef: {name: c}}]"
	const shop = "metadata: {name: c}\ndata: {CONTEXT_PATH: /shop}"
	checkVariants(t, map[string][]variant{"path-mismatch": {
		{"warning", configured(all, shop)},
		{"warning", configured("envFrom: [{prefix: SERVER_SERVLET_, configMapRef: {name: c}}]", shop)},
		{"warning", configured("env: [{name: CONTEXT_PATH, valueFrom: {configMapKeyRef: {name: c, key: CONTEXT_PATH}}}]", shop)},
		{"warning", lines("args: ['--web.external-url=https://example.com/prometheus/']", live("/-/healthy"))},
		{"warning", lines(env("MANAGEMENT_ENDPOINTS_WEB_BASE_PATH", "/ops"), readyOnHealth)},
		{silent, configured(all+", "+env("CONTEXT_PATH", "/"), shop)},
		{silent, configured(all+", "+env("MANAGEMENT_SERVER_PORT", "8080"), shop)},
		{silent, configured(all, shop, "metadata: {name: c}\ndata: {CONTEXT_PATH: /other}")},
		{silent, configured(all, "metadata: {name: c, namespace: other}\ndata: {CONTEXT_PATH: /shop}")},
		{silent, configured("envFrom: [{secretRef: {name: c}}]", shop)},
		{silent, lines("args: ['--web.external-url=https://example.com/prometheus/', --web.route-prefix=/]", live("/-/healthy"))},
		{silent, lines("args: [--web.route-prefix=/prometheus]", live("/"))},
		{silent, lines(env("CONTEXT_PATH", "${PREFIX}"), readyOnHealth)},
	}})
}
