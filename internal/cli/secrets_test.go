package cli_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/internal/testkit"
)

// secretPositions are handlers, in JSON, with SECRET wherever one may stand.
// A command that starts with "fail" prints its arguments and the variables A and API_KEY, and fails.
var secretPositions = []string{
	`"exec": {"command": ["redis-cli", "-a", "SECRET", "ping"]}`,
	`"exec": {"command": ["mysqladmin", "ping", "-uroot", "-pSECRET"]}`,
	`"exec": {"command": ["redis-cli -a SECRET ping"]}`,
	`"exec": {"command": "redis-cli -a SECRET ping"}`,
	`"exec": {"command": ["sh", "-c", "PGPASSWORD=SECRET", "psql"]}`,
	`"exec": {"command": ["sh", "-c", "ANYTHING='SECRET' psql -c 'select 1'"]}`,
	`"exec": {"command": ["sh", "-c", "curl -sH 'X-Auth: SECRET' localhost:1"]}`,
	`"exec": {"command": ["fail", "--password", "SECRET", "|", "cat"]}`,
	`"exec": {"command": ["fail", "curl", "-fsu", "me:SECRET"]}`,
	`"exec": {"command": ["fail", "postgres://u:p@SECRET@localhost/db"]}`,
	`"exec": {"command": ["fail", "redis://:SECRET@localhost"]}`,
	`"exec": {"command": ["fail", "https://SECRET@localhost/?a=SECRET"]}`,
	`"exec": {"command": ["fail", "$(A)", "$(UNDECLARED)"]}`,
	`"httpGet": {"port": 80, "path": "/ready?token=SECRET&b=SECRET"}`,
	`"httpGet": {"port": "80", "path": "http://me:SECRET@localhost/ready"}`,
	`"httpGet": {"port": 80, "path": "/redirect?SECRET"}`,
	`"httpGet": {"port": 80, "host": "me:SECRET@localhost"}`,
	`"httpGet": {"port": 80, "httpHeaders": [{"name": "X-Anything", "value": "Scheme SECRET"}]}`,
	`"httpGet": {"port": 80, "httpHeaders": [{"name": "Cookie", "value": "a=b; id=SECRET"}], "pth": "/?a=SECRET"}`,
}

// secretHolders are objects with a PROBE in them.
var secretHolders = []string{
	`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p", "annotations": {"note": "SECRET"}}, "spec": {"containers": [{
	  "name": "prometheus", "image": "a", "args": ["--password=SECRET"],
	  "env": [{"name": "A", "value": "SECRET"}, {"name": "API_KEY", "value": "SECRET"}],
	  "livenessProbe": PROBE, "readinessProbe": PROBE}]}}`,

	`{"apiVersion": "monitoring.coreos.com/v1", "kind": "Prometheus", "metadata": {"name": "p"},
	  "spec": {"containers": [{"name": "prometheus", "livenessProbe": PROBE}]}}`,

	`{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "p"},
	  "spec": {"password": "SECRET", "livenessProbe": PROBE}}`,

	`{"apiVersion": "v1", "kind": "List", "items": [
	  {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "s"},
	   "spec": {"selector": {}, "template": {"spec": {"containers": [{"name": "prometheus", "image": "a", "livenessProbe": PROBE}]}}}},
	  {"apiVersion": "v1", "kind": "Pod",
	   "metadata": {"name": "s-0", "ownerReferences": [{"kind": "StatefulSet", "name": "s", "controller": true}]},
	   "spec": {"containers": [
	     {"name": "prometheus", "image": "a", "livenessProbe": {"httpGet": {"port": 80, "path": "/old?a=SECRET"}}}]}}]}`,
}

// effective is the one part of a report that is meant to be applied, and so keeps its values.
var effective = regexp.MustCompile(`"effective":.*,"sources":`)

// echoRequest answers with what a probe has sent. For /redirect, that is in a redirect to this server under another name.
func echoRequest(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/redirect" {
		port := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr).Port
		http.Redirect(w, r, fmt.Sprintf("http://localhost:%d/%s", port, r.URL.RawQuery), http.StatusFound)
		return
	}
	w.WriteHeader(http.StatusForbidden)
	sent := []string{r.Header.Get("X-Anything"), r.Header.Get("Cookie"), r.URL.Query().Get("token"), r.URL.String()}
	_ = json.NewEncoder(w).Encode(sent)
}

// secretManifest is a manifest, and the password that it has in several places.
type secretManifest struct{ text, password string }

// secretManifests returns each position in each holder, as JSON and as YAML, each with a password of its own.
func secretManifests(t *testing.T) (all []secretManifest) {
	passwords := rapid.StringMatching(`[A-Za-z0-9]{5}[A-Za-z0-9+_.,%!*~-]{0,4}Zq[0-9]{3}`)
	for _, asYAML := range []bool{false, true} {
		for _, holder := range secretHolders {
			for _, handler := range secretPositions {
				password := passwords.Example(len(all))
				text := strings.ReplaceAll(holder, "PROBE", "{"+handler+`, "periodSeconds": 0, "timeoutSeconds": 1}`)
				text = strings.ReplaceAll(text, "SECRET", password)
				if asYAML {
					text = toYAML(t, text)
				}
				all = append(all, secretManifest{text: text, password: password})
			}
		}
	}
	return all
}

func toYAML(t *testing.T, asJSON string) string {
	text, err := yaml.JSONToYAML([]byte(asJSON))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// checkHidden fails the test if what a command has shown has either end of the password.
func (m *secretManifest) checkHidden(t *testing.T, args []string, shown string) {
	if strings.Contains(shown, m.password[:5]) || strings.Contains(shown, m.password[len(m.password)-5:]) {
		t.Fatalf("%v shows %s of\n%s\n%s", args, m.password, m.text, shown)
	}
}

func TestNoReportShowsASecret(t *testing.T) {
	port := serve(t, echoRequest)
	port += "," + strings.Replace(port, "--port=80", "9090", 1) // Prometheus's own probes
	programs := t.TempDir()
	testkit.Run(t, "#!/bin/sh\necho \"$*\" \"$A\" \"$API_KEY\"\nexit 1\n", "install", "-m755", "/dev/stdin", programs+"/fail")
	t.Setenv("PATH", programs) // so that no real client runs

	reports := append([][]string{
		{"drift"}, {"drift", "-o", "json"}, {"drift", "-o", "sarif"}, {"drift", "-o", "github"},
		{"try", "--at=127.0.0.1", port, "--exec"}, {"try", "--at=127.0.0.1", port, "--exec", "-o", "json"},
		{"explain", "--container=prometheus", "--set=liveness.timeoutSeconds=9"},
	}, everyReport...)
	sawEcho := false
	for _, manifest := range secretManifests(t) {
		for _, args := range reports {
			out := run(t, manifest.text, args...)
			manifest.checkHidden(t, args, effective.ReplaceAllString(out.Stdout, "")+out.Stderr)
			sawEcho = sawEcho || strings.Contains(out.Stdout, "exit code 1: *** $(UNDECLARED) *** ***")
			if out.Stdout+out.Stderr == "" {
				t.Errorf("%v says nothing of\n%s", args, manifest.text)
			}
		}

		// These print manifests, so only their messages are a report.
		for _, args := range [][]string{
			{"patch", "--container=prometheus", "--set=liveness.httpGet.path=/new?a=" + manifest.password},
			{"patch", "--set=startup.from=liveness"},
			{"lint", "--diff"},
			{"convert", "--to=arm"},
		} {
			manifest.checkHidden(t, args, run(t, manifest.text, args...).Stderr)
		}
	}
	testkit.Equal(t, "a command's output was shown, masked", true, sawEcho)
}

func TestWhatIsMeantToBeAppliedKeepsItsSecrets(t *testing.T) {
	pods := testkit.Read(t, "testdata/faults/secrets/pods.yaml")
	testkit.Equal(t, "explain", 0, strings.Count(run(t, pods, "explain").Stdout, "s3cret"))
	for args, want := range map[string]int{
		"explain -o json":                              7,
		"patch --set=liveness.timeoutSeconds=5":        7,
		"patch --set=liveness.timeoutSeconds=5 --diff": 7,
		"convert --to=kubernetes":                      7,
	} {
		testkit.Equal(t, args, want, strings.Count(run(t, pods, strings.Fields(args)...).Stdout, "s3cret"))
	}
}
