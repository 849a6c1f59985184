package prober_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/prober"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// patience is the timeout of an attempt that should not time out.
const patience = time.Minute

// newProbe reads a probe of a container whose port 80 is named "web".
func newProbe(t *testing.T, target *prober.Target, k engine.Kind, text string) *prober.Probe {
	t.Helper()
	container := &engine.Container{
		Name:  "app",
		Ports: []corev1.ContainerPort{{Name: "web", ContainerPort: 80}},
		Env: func() []corev1.EnvVar {
			return []corev1.EnvVar{{Name: "MODE", Value: "live"}, {Name: "TOKEN", ValueFrom: &corev1.EnvVarSource{}}}
		},
	}
	return newProbeOf(t, container, target, k, text)
}

func newProbeOf(t *testing.T, container *engine.Container, target *prober.Target, k engine.Kind, text string) *prober.Probe {
	t.Helper()
	node, err := document.ParseValue(text)
	if err != nil {
		t.Fatal(err)
	}
	container.Probes[k] = probeyaml.Reader{IsExpression: probeyaml.IsFilledInLater}.Read(node)
	resolution := engine.Resolve(engine.Kubernetes(), container)
	return &prober.Probe{Target: target, Container: container, Resolved: resolution.After[k]}
}

// publishedAt returns a target whose port 80 leads to a listener.
func publishedAt(listener net.Listener) *prober.Target {
	return prober.At("127.0.0.1", map[int]int{80: listener.Addr().(*net.TCPAddr).Port}, false)
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

func run(t *testing.T, target *prober.Target, text string) prober.Result {
	t.Helper()
	return newProbe(t, target, engine.Liveness, text).Run(t.Context(), patience)
}

// expected is an outcome, and parts of the message and of the hint.
type expected struct {
	outcome       prober.Outcome
	message, hint string
}

func (want expected) check(t *testing.T, what string, got prober.Result) {
	t.Helper()
	testkit.Equal(t, what+": "+got.Message, want.outcome, got.Outcome)
	testkit.Contains(t, got.Message, want.message)
	testkit.Contains(t, got.Hint, want.hint)
}

func site() http.Handler {
	mux := http.NewServeMux()
	for _, code := range []int{200, 400, 401, 503} {
		mux.HandleFunc(fmt.Sprint("/", code), func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) })
	}
	mux.HandleFunc("/login", func(http.ResponseWriter, *http.Request) {})
	mux.Handle("/guarded", http.RedirectHandler("/login", http.StatusFound))
	mux.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	mux.Handle("/away", http.RedirectHandler("http://localhost:80/503", http.StatusFound))
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusTeapot)
		fmt.Fprintf(w, "%s %s %s [%s] [%s]", r.Proto, r.Host, r.UserAgent(), r.Header.Get("Accept"), r.Header.Get("X-Id"))
	})
	mux.HandleFunc("/noisy", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "\x1b[2J\n"+strings.Repeat("x", 300), http.StatusInternalServerError)
	})
	mux.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") })
	mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	return mux
}

func newServer(t *testing.T) *httptest.Server {
	t.Helper()
	server := httptest.NewUnstartedServer(site())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(server.Close)
	return server
}

func TestHTTPIsJudgedAsByTheKubelet(t *testing.T) {
	server := newServer(t)
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	const headers = `httpHeaders: [{name: Host, value: shop}, {name: Accept, value: ""}, {name: X-Id, value: hunter2}]`
	for fields, want := range map[string]expected{
		"path: /200":                   {prober.Success, "status 200", ""},
		"path: /400":                   {prober.Failure, "status 400", "Host header"},
		"path: /401":                   {prober.Failure, "status 401", "no credentials"},
		"path: /absent":                {prober.Failure, "status 404: 404 page not found", "check path and port"},
		"path: /503":                   {prober.Failure, "status 503", "unhealthy"},
		"path: /guarded":               {prober.Success, "after a redirect to /login", "login page"},
		"path: /loop":                  {prober.Failure, "stopped after 10 redirects", "in a loop"},
		"path: /away":                  {prober.Warning, "localhost:80/503, which is not followed", "answers 200 itself"},
		"path: /cut":                   {prober.Errored, "status 200 came, but its body broke off", "short answer"},
		"path: /noisy":                 {prober.Failure, `\x1b[2J ` + strings.Repeat("x", 195) + "…", ""},
		"path: /200, scheme: HTTPS":    {prober.Failure, "the probe speaks TLS, and the port does not", "scheme: HTTP"},
		"path: /200, host: localhost":  {prober.Success, `(from 127.0.0.1; the kubelet would connect to "localhost")`, ""},
		"path: /echo":                  {prober.Failure, "HTTP/1.1 127.0.0.1:80 kube-probe/1.34 [*/*] []", ""},
		"path: /echo, protocol: HTTP2": {prober.Failure, "HTTP/2.0", ""},
		"path: /echo, " + headers:      {prober.Failure, "shop kube-probe/1.34 [] [***]", ""},
	} {
		want.check(t, fields, run(t, publishedAt(server.Listener), "httpGet: {port: web, "+fields+"}"))
	}
}

func TestHTTPSChecksNoCertificate(t *testing.T) {
	server := newServer(t)
	server.StartTLS()
	for scheme, want := range map[string]expected{
		"HTTPS": {prober.Success, "status 200", ""},
		"HTTP":  {prober.Failure, "status 400", "set scheme: HTTPS"},
	} {
		want.check(t, scheme, run(t, publishedAt(server.Listener), "httpGet: {port: 80, path: /200, scheme: "+scheme+"}"))
	}
}

func TestAServerThatNeverAnswersTimesOut(t *testing.T) {
	server := newServer(t)
	server.Start()
	p := newProbe(t, publishedAt(server.Listener), engine.Liveness, "httpGet: {port: 80, path: /hang}")
	want := expected{prober.Failure, "timed out: no answer in 20ms", "raise timeoutSeconds"}
	want.check(t, "a hang", p.Run(t.Context(), 20*time.Millisecond))
}

func TestOpenAndClosedPorts(t *testing.T) {
	listener := listen(t)
	target := publishedAt(listener)
	expected{prober.Success, "port 80 is open", ""}.check(t, "open", run(t, target, "tcpSocket: {port: web}"))

	listener.Close()
	for _, handler := range []string{"tcpSocket", "httpGet", "grpc"} {
		want := expected{prober.Failure, "the connection to port 80 was refused", "nothing listens there"}
		want.check(t, handler, run(t, target, handler+": {port: 80}"))
	}
}

// forwardedToNothing is a port-forward whose far end turns out to be closed.
type forwardedToNothing struct{ net.Conn }

func (forwardedToNothing) Confirm(context.Context) error {
	return errors.New("connect: connection refused")
}
func (forwardedToNothing) Close() error { return nil }

func TestAForwardedPortIsOpenOnlyOnceConfirmed(t *testing.T) {
	released := false
	dial := func(context.Context, int) (net.Conn, error) { return forwardedToNothing{}, nil }
	target := &prober.Target{
		Open: func(context.Context) (prober.Dial, func(), error) { return dial, func() { released = true }, nil },
	}
	expected{prober.Failure, "was refused", ""}.check(t, "forwarded", run(t, target, "tcpSocket: {port: 80}"))
	testkit.Equal(t, "released", true, released)
}

type healthServer struct {
	grpc_health_v1.UnimplementedHealthServer
}

func (healthServer) Check(_ context.Context, request *grpc_health_v1.HealthCheckRequest) (*grpc_health_v1.HealthCheckResponse, error) {
	switch request.GetService() {
	case "":
		return &grpc_health_v1.HealthCheckResponse{Status: grpc_health_v1.HealthCheckResponse_SERVING}, nil
	case "down":
		return &grpc_health_v1.HealthCheckResponse{Status: grpc_health_v1.HealthCheckResponse_NOT_SERVING}, nil
	case "old":
		return nil, status.Error(codes.Unimplemented, "")
	case "db":
		return nil, status.Error(codes.Unavailable, "my database refused the connection")
	}
	return nil, status.Error(codes.NotFound, "")
}

func TestGRPC(t *testing.T) {
	listener := listen(t)
	server := grpc.NewServer()
	grpc_health_v1.RegisterHealthServer(server, healthServer{})
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	for fields, want := range map[string]expected{
		"":               {prober.Success, "SERVING", ""},
		"service: down":  {prober.Failure, "NOT_SERVING", "unhealthy"},
		"service: other": {prober.Failure, `the server knows no service "other"`, "leave service out"},
		"service: old":   {prober.Failure, "does not implement grpc.health.v1.Health", "tcpSocket"},
		"service: db":    {prober.Failure, "my database refused the connection", ""},
		"mode: TLS":      {prober.Failure, "handshake", "may speak TLS"},
	} {
		want.check(t, fields, run(t, publishedAt(listener), "grpc: {port: 80, "+fields+"}"))
	}
}

func TestAServerThatSaysRefusedIsNotAClosedPort(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		connection, _, _ := http.NewResponseController(w).Hijack()
		defer connection.Close()
		fmt.Fprint(connection, "login refused\r\n")
	}))
	defer server.Close()
	want := expected{prober.Failure, "malformed HTTP", "does not answer plain HTTP"}
	want.check(t, "another protocol", run(t, publishedAt(server.Listener), "httpGet: {port: 80}"))
}

func TestExecOnThisMachine(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands need sh")
	}
	target := prober.At("127.0.0.1", nil, true)
	for command, want := range map[string]expected{
		`[sh, -c, 'test "$MODE" = live']`: {prober.Success, "exit code 0", ""},
		`[sh, -c, 'echo down; exit 3']`:   {prober.Failure, "exit code 3: down", ""},
		`[/no/such/program]`:              {prober.Errored, "the command cannot be started", "no shell reads the command"},
	} {
		want.check(t, command, run(t, target, "exec: {command: "+command+"}"))
	}
	sleeper := newProbe(t, target, engine.Liveness, "exec: {command: [sleep, '600']}")
	want := expected{prober.Failure, "the command timed out after 20ms", "raise timeoutSeconds"}
	want.check(t, "sleep", sleeper.Run(t.Context(), 20*time.Millisecond))
}

func TestExecInAPodExpandsVariablesAndWithholdsSecrets(t *testing.T) {
	target := &prober.Target{
		InPod: true,
		Exec: func(_ context.Context, command, environment []string) (int, string, error) {
			testkit.Equal(t, "command", []string{"check", "live", "", "$(MODE)", "$(OTHER)"}, command)
			testkit.Equal(t, "environment", []string{"MODE=live"}, environment)
			return 1, "wrong: hunter2", nil
		},
	}
	result := run(t, target, "exec: {command: [check, $(MODE), $(TOKEN), $$(MODE), $(OTHER)]}")
	want := "exit code 1: *** (not shown, since the command uses a variable that may be a secret)"
	testkit.Equal(t, "message", want, result.Message)
}

func TestATargetThatCannotBeUsedSkipsTheProbe(t *testing.T) {
	forbidden := fmt.Errorf("forbidden: %w", prober.ErrUnusable)
	target := &prober.Target{
		Open: func(context.Context) (prober.Dial, func(), error) { return nil, nil, forbidden },
		Exec: func(context.Context, []string, []string) (int, string, error) { return 0, "", forbidden },
	}
	for _, text := range []string{"tcpSocket: {port: 80}", "exec: {command: [check]}"} {
		result := run(t, target, text)
		testkit.Equal(t, text, prober.Skipped, result.Outcome)
		testkit.Equal(t, text, true, errors.Is(result.Err, forbidden))
	}
}

func TestNoAttemptIsMadePastAnObstacle(t *testing.T) {
	unreachable := &prober.Target{} // an attempt would panic
	for text, want := range map[string]expected{
		"{tcpSocket: {port: 80}, grpc: {port: 80}}":       {prober.Errored, "the platform would refuse it", ""},
		"{tcpSocket: {port: admin}}":                      {prober.Errored, "admin", ""},
		"{tcpSocket: {port: $PORT}}":                      {prober.Skipped, "is set by an expression", "--set"},
		"{tcpSocket: {port: 80}, timeoutSeconds: $LIMIT}": {prober.Skipped, "is set by an expression", "--set"},
		"{exec: {command: [check]}}":                      {prober.Skipped, "runs a command from the manifest", "--exec"},
	} {
		want.check(t, text, run(t, unreachable, text))
	}
	for text, missing := range map[string]string{
		"{periodSeconds: 5}":      "handler",
		"{httpGet: {path: /}}":    "port",
		"{tcpSocket: {port: 80}}": "timeoutSeconds",
	} {
		part := newProbeOf(t, &engine.Container{Part: &engine.Part{}}, unreachable, engine.Liveness, text)
		expected{prober.Skipped, "does not tell its " + missing, "try the whole"}.check(t, text, part.Run(t.Context(), patience))
	}
}

func TestNextSaysWhatTheKubeletWouldDo(t *testing.T) {
	const discards = "The kubelet discards an attempt that errors, so it never restarts anything"
	for _, tt := range []struct {
		kind    engine.Kind
		outcome prober.Outcome
		want    string
	}{
		{engine.Liveness, prober.Success, ""},
		{engine.Liveness, prober.Skipped, ""},
		{engine.Liveness, prober.Warning, "The kubelet counts it as a success, and records a ProbeWarning event."},
		{engine.Liveness, prober.Failure, "After 4 in a row the kubelet restarts the container."},
		{engine.Readiness, prober.Failure, "After 4 in a row the pod gets no traffic. Nothing is restarted."},
		{engine.Liveness, prober.Errored, discards + "."},
		{engine.Startup, prober.Errored, discards + ", and the other probes never begin."},
	} {
		p := newProbe(t, nil, tt.kind, "{tcpSocket: {port: 80}, failureThreshold: 4}")
		testkit.Equal(t, fmt.Sprint(tt.kind, " ", tt.outcome), tt.want, p.Next(tt.outcome))
	}
}

func TestRunAllRepeatsWhatIsNotSkipped(t *testing.T) {
	calls := 0
	failsOnce := &prober.Target{Exec: func(context.Context, []string, []string) (int, string, error) {
		calls++
		if calls == 2 {
			return 1, "", nil
		}
		return 0, "", nil
	}}
	probes := []*prober.Probe{
		newProbe(t, failsOnce, engine.Liveness, "exec: {command: [check]}"),
		newProbe(t, &prober.Target{}, engine.Liveness, "exec: {command: [check]}"),
	}
	var done atomic.Int64
	series := prober.RunAll(t.Context(), probes, 3, func() { done.Add(1) })
	testkit.Equal(t, "attempts", []int{3, 1}, []int{len(series[0]), len(series[1])})
	testkit.Equal(t, "calls of done", 4, done.Load())
	testkit.Equal(t, "passed", 2, series[0].Passed())
	testkit.Equal(t, "worst", "exit code 1", series[0].Worst().Message)
	testkit.Equal(t, "times", []time.Duration{1, 2, 3}, prober.Series{{Took: 3}, {Took: 1}, {Took: 2}}.Times())
}
