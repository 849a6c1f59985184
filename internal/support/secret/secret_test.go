package secret_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// In these tables, " ¦ " stands between the arguments of a command.
const separator = " ¦ "

func shown(command string) string {
	return strings.Join(secret.InCommand(strings.Split(command, separator)), separator)
}

func TestOnlyTheSecretOfACommandIsMasked(t *testing.T) {
	for _, want := range []string{
		"redis-cli ¦ -h ¦ db ¦ -p ¦ 6379 ¦ -a ¦ *** ¦ ping",
		"redis-cli ¦ --no-auth-warning ¦ --pass ¦ *** ¦ ping",
		"redis-cli ¦ AUTH ¦ ***",
		"redis-cli ¦ -u ¦ redis://***@localhost:6379 ¦ ping",
		"mysqladmin ¦ ping ¦ -uapp ¦ -p***",
		"/opt/bin/mariadb-admin ¦ --password=*** ¦ status",
		"timeout ¦ 5 ¦ mongosh ¦ -u ¦ root ¦ -p ¦ *** ¦ --quiet",
		"mongo ¦ --eval ¦ db.auth(***)",
		"sqlcmd ¦ -U ¦ sa ¦ -P ¦ *** ¦ -Q ¦ SELECT 1",
		"curl ¦ -fsu ¦ *** ¦ localhost",
		"curl ¦ -fsH ¦ X-Anything: *** ¦ localhost",
		"curl ¦ -HX-Anything:*** ¦ localhost",
		"wget ¦ --header=X-Anything: *** ¦ -qO- ¦ localhost/health?a=***&b=***",
		"grpc_health_probe ¦ -addr=:9000 ¦ -rpc-header ¦ x-id: ***",
		"java ¦ -Ddb.password=*** ¦ -jar ¦ check.jar",
		"env ¦ ANYTHING=*** ¦ PGHOST=db ¦ check",
		"psql ¦ host=db password=*** sslmode=disable",
		"check ¦ --dsn ¦ ***@tcp(db:3306)/app",
		"check ¦ jdbc:sqlserver://db;password=***",
		"/health.sh ¦ -p ¦ *** ¦ -w ¦ 5",
		"bash ¦ /health.sh ¦ -a ¦ ***",
		"sh ¦ -c ¦ PGPASSWORD=*** psql -c 'select 1'",
		`sh ¦ -ec ¦ export MYSQL_PWD="***"; mysql -e "select 1" | grep -q 1`,
		`sh ¦ -c ¦ reply=$(redis-cli -a '***' ping) && test "$reply" = PONG`,
		`su ¦ app ¦ -c ¦ sh -c "mysqladmin ping -p'***'"`,
		"sh ¦ -c ¦ curl -f \\\n  -u *** \\\n  localhost",
		`sh ¦ -c ¦ curl -d '***' localhost`,
		`sh ¦ -c ¦ printf 'GET / HTTP/1.0\r\nAuthorization: ***' | nc localhost 80`,
		"sh ¦ -c ¦ echo *** | login --password-stdin",
		"sh ¦ -c ¦ echo *** | sudo -S true",
		"pwsh ¦ -File ¦ h.ps1 ¦ -Password ¦ *** ¦ -ApiKey ¦ *** ¦ -Token ¦ ***",
		"isql-fb ¦ -pas ¦ ***",
		`sh ¦ -c ¦ echo "AUTH ***" | nc localhost 6379`,
		`sh ¦ -c ¦ printf 'PING\r\nauth ***\r\nPING\r\n' | nc localhost 6379`,
		"vault ¦ login ¦ ***",
		"db2 ¦ connect ¦ to ¦ db ¦ user ¦ u ¦ using ¦ ***",
		"gsql ¦ -W ¦ ***",
		"python ¦ -u ¦ /h.py ¦ -p ¦ ***",
		"python ¦ -c ¦ pymysql.connect('h','root',***)",
	} {
		for _, password := range []string{"hunter2", "Xy9+z%41_.-", "90210210"} {
			if strings.Contains(want, "***@tcp") {
				password = "app:" + password
			}
			command := strings.ReplaceAll(want, secret.Mask, password)
			testkit.Equal(t, command, want, shown(command))
		}
	}
}

func TestAPasswordIsMaskedWhateverItHolds(t *testing.T) {
	for command, want := range map[string]string{
		"sqlplus ¦ -s ¦ system/pw ¦ as ¦ sysdba":     "sqlplus ¦ -s ¦ *** ¦ as ¦ sysdba",
		"psql ¦ postgres://u:p@s/s@localhost/db":     "psql ¦ postgres://***@localhost/db",
		"redis-cli ¦ -a ¦ -two words ¦ ping":         "redis-cli ¦ -a ¦ *** ¦ ping",
		"redis-cli ¦ -a ¦ 1234 ¦ ping":               "redis-cli ¦ -a ¦ *** ¦ ping",
		"redis-cli ¦ -a ¦ $ecret ¦ ping":             "redis-cli ¦ -a ¦ *** ¦ ping",
		"env ¦ TOKEN=two words ¦ check":              "env ¦ TOKEN=*** ¦ check",
		"sh ¦ -c ¦ redis-cli -a ${PASS:-hunter2}":    "sh ¦ -c ¦ redis-cli -a ***",
		"sh ¦ -c ¦ redis-cli -a 'never closed; ping": "sh ¦ -c ¦ redis-cli -a ***",
	} {
		testkit.Equal(t, command, want, shown(command))
	}
}

func TestWhatIsNoSecretIsShown(t *testing.T) {
	for _, command := range []string{
		"python ¦ -u ¦ /app/health.py",
		"sh ¦ -c ¦ SCRIPT_NAME=/ping REQUEST_METHOD=GET cgi-fcgi -bind",
		"pg_isready ¦ -U ¦ postgres ¦ -p ¦ 5432 ¦ -t ¦ 5",
		"grpc_health_probe ¦ -addr=localhost:9000 ¦ -tls",
		"/check ¦ -port ¦ 8080 ¦ -p ¦ 80 ¦ --config=/etc/app.yaml",
		"curl ¦ -fs ¦ -H ¦ Host: shop ¦ http://keycloak:8080/auth/health",
		"rabbitmq-diagnostics ¦ -q ¦ -n ¦ rabbit@localhost ¦ ping",
		`sh ¦ -c ¦ redis-cli -a "$REDIS_PASSWORD" ping; mysql -p${PASS} -e status; PGPASSWORD=$(cat /run/secrets/db) psql`,
		`sh ¦ -c ¦ curl -H "Authorization: Bearer $TOKEN" localhost && ps -p 1 | grep -w java`,
		`bash ¦ -ec ¦ status=$?; if [ "$mode" = up ]; then mkdir -p /tmp/a; fi`,
	} {
		testkit.Equal(t, command, command, shown(command))
	}
}

func TestInText(t *testing.T) {
	for text, want := range map[string]string{
		"/health?token=a&full=1#top":           "/health?token=***&full=***",
		"/health?hunter2":                      "/health?***",
		"/health;jsessionid=a":                 "/health;jsessionid=***",
		`Get "https://me:a@db/x?k=v": refused`: `Get "https://***@db/x?k=***": refused`,
		`{"status":"DOWN","password":"a b"}`:   `{"status":"DOWN","password":"***"}`,
		"is it up? db=down, mail me@example":   "is it up? db=down, mail me@example",
	} {
		testkit.Equal(t, text, want, secret.InText(text))
	}
}

func TestAnEchoIsMasked(t *testing.T) {
	t.Setenv("FROM_THIS_MACHINE", "local-value")
	env := []corev1.EnvVar{
		{Name: "A", Value: "pin"},
		{Name: "DB_PASSWORD", Value: "abc"},
		{Name: "MODE", Value: "live"},
		{Name: "B", Value: "a-long-value"},
	}
	known := secret.InHandlers(&engine.Container{Env: func() []corev1.EnvVar { return env }}, []engine.Action{
		{
			Path:    new("/h?k=a%26b%3Cc&full=1"),
			Headers: []corev1.HTTPHeader{{Name: "X", Value: "Basic bWU6aHVudGVyMg=="}, {Name: "Host", Value: "shop"}},
		},
		{Command: []string{"sh", "-c", "redis-cli -a in-flag $(A) $FROM_THIS_MACHINE"}},
	})
	for said, want := range map[string]string{
		"no user hunter2 at shop":                  "no user *** at shop",
		`a&b<c a&amp;b&lt;c a\u0026b\u003cc`:       "*** *** ***",
		"bad in-flag, pin, abc and local-value":    "bad ***, ***, *** and ***",
		"pinned at 10.0.0.11, live, a-long-value.": "pinned at 10.0.0.11, live, ***.",
	} {
		testkit.Equal(t, said, want, known.InPod(said))
	}
}

func TestOutputIsWithheldIfAPodHasASecretThatTheManifestLacks(t *testing.T) {
	env := []corev1.EnvVar{{Name: "A", ValueFrom: &corev1.EnvVarSource{}}}
	for script, withheld := range map[string]bool{"check $A": true, "check $API_TOKEN": true, "check $MODE $DB_HOST": false} {
		container := &engine.Container{Env: func() []corev1.EnvVar { return env }}
		known := secret.InHandlers(container, []engine.Action{{Command: []string{"sh", "-c", script}}})
		testkit.Equal(t, script, withheld, !strings.Contains(known.InPod("it said hunter2"), "hunter2"))
	}
}

func TestHeaders(t *testing.T) {
	for _, tt := range []struct {
		name, value, shown string
		isCredential       bool
	}{
		{"HOST", "shop", "shop", false},
		{"X-Anything", "a", secret.Mask, false},
		{"X-Api-Key", "a", secret.Mask, true},
		{"Authorization", "", "", true},
	} {
		testkit.Equal(t, tt.name, tt.shown, secret.HeaderValue(tt.name, tt.value))
		testkit.Equal(t, tt.name+" is a credential", tt.isCredential, secret.IsCredential(tt.name))
	}
}

func TestInComment(t *testing.T) {
	for comment, want := range map[string]string{
		" slow on Mondays":           " slow on Mondays",
		" the password is hunter2":   " ***",
		" redis-cli -a hunter2 ping": " redis-cli -a *** ping",
	} {
		testkit.Equal(t, comment, want, secret.InComment(comment))
	}
}

func FuzzInCommand(f *testing.F) {
	f.Add(`PGPASSWORD="a\" b" psql $(x 'y) -fsH`, "-a")
	f.Fuzz(func(t *testing.T, a, b string) {
		masked := secret.InCommand([]string{"redis-cli", "-a", "hunter2", a, b})
		if len(masked) != 5 || masked[2] != secret.Mask {
			t.Errorf("got %q", masked)
		}
	})
}
