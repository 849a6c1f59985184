package knative

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	netconfig "knative.dev/networking/pkg/config"
	"knative.dev/pkg/apis"
	"knative.dev/pkg/logging"
	"knative.dev/pkg/system"
	apiconfig "knative.dev/serving/pkg/apis/config"
	servingv1 "knative.dev/serving/pkg/apis/serving/v1"
	"knative.dev/serving/pkg/deployment"
	"knative.dev/serving/pkg/observability"
	"knative.dev/serving/pkg/queue/readiness"
	revisionconfig "knative.dev/serving/pkg/reconciler/revision/config"
	"knative.dev/serving/pkg/reconciler/revision/resources"
)

const cases = 1500

func services() (all []*servingv1.Service) {
	g := generator{rand.New(rand.NewPCG(19, 1))}
	for i := range cases {
		all = append(all, g.service(i))
	}
	return all
}

// run gives probesmith the services, and returns its output and whether it has exited with 0.
func run(t *testing.T, all []*servingv1.Service, args ...string) (output []byte, passed bool) {
	t.Helper()
	input, err := json.Marshal(all)
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "probesmith", args...)
	command.Stdin = bytes.NewReader(input)
	output, err = command.Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) && exit.ExitCode() == 1 {
		return output, false
	}
	if err != nil {
		t.Fatalf("probesmith %v: %v", args, err)
	}
	return output, true
}

func decode[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func describe(service *servingv1.Service) string {
	text, _ := json.Marshal(service.Spec.Template.Spec)
	return service.Name + " " + string(text)
}

// configFor is Knative's default, with init containers. Like probesmith, it takes a probe on a sidecar to show the feature for that.
func configFor(service *servingv1.Service) *apiconfig.Config {
	config := apiconfig.FromContextOrDefaults(context.Background())
	config.Features.PodSpecInitContainers = apiconfig.Enabled
	for _, c := range service.Spec.Template.Spec.Containers[1:] {
		if c.LivenessProbe != nil || c.ReadinessProbe != nil || c.StartupProbe != nil {
			config.Features.MultiContainerProbing = apiconfig.Enabled
		}
	}
	return config
}

// deploy returns the pod spec that Knative makes from a service, or what its webhook or the API server would refuse.
func deploy(t *testing.T, service *servingv1.Service, config *apiconfig.Config) (*corev1.PodSpec, error) {
	t.Helper()
	t.Setenv(system.NamespaceEnvKey, "knative-serving")
	ctx := apiconfig.ToContext(apis.WithinCreate(t.Context()), config)
	service = service.DeepCopy()
	service.SetDefaults(ctx)
	if err := service.Validate(ctx).Filter(apis.ErrorLevel); err != nil {
		return nil, err
	}
	revision := &servingv1.Revision{ObjectMeta: metav1.ObjectMeta{Name: service.Name}, Spec: service.Spec.Template.Spec}
	revision.SetDefaults(ctx)
	made, err := resources.MakeDeployment(revision, &revisionconfig.Config{
		Config:        config,
		Deployment:    &deployment.Config{},
		Network:       &netconfig.Config{},
		Observability: observability.DefaultConfig(),
		Logging:       &logging.Config{},
	})
	if err != nil {
		return nil, err
	}
	return &made.Spec.Template.Spec, refusedInPod(&made.Spec.Template.Spec)
}

// refusedInPod has those of the API server's checks that the generated probes can fail. Knative leaves them to it.
func refusedInPod(spec *corev1.PodSpec) error {
	for _, c := range spec.Containers {
		for _, probe := range []*corev1.Probe{c.LivenessProbe, c.ReadinessProbe, c.StartupProbe} {
			switch {
			case probe == nil:
			case min(probe.InitialDelaySeconds, probe.PeriodSeconds, probe.TimeoutSeconds, probe.FailureThreshold) < 0:
				return errors.New("a timing is negative")
			case probe != c.ReadinessProbe && probe.SuccessThreshold > 1:
				return errors.New("successThreshold must be 1")
			case probe.Exec == nil && portOf(probe) == intstr.FromInt32(0):
				return errors.New("a probe has no port")
			}
		}
	}
	return nil
}

func portOf(probe *corev1.Probe) intstr.IntOrString {
	switch {
	case probe.HTTPGet != nil:
		return probe.HTTPGet.Port
	case probe.TCPSocket != nil:
		return probe.TCPSocket.Port
	case probe.GRPC != nil:
		return intstr.FromInt32(probe.GRPC.Port)
	}
	return intstr.IntOrString{}
}

type workload struct{ Name string }

func TestLintSaysWhichServicesAreRefused(t *testing.T) {
	all := services()
	output, _ := run(t, all, "lint", "-o", "json")
	type report struct {
		Findings []struct {
			Workload workload
			Rejected bool
			Message  string
		}
	}
	rejections := map[string]string{}
	for _, f := range decode[report](t, output).Findings {
		if f.Rejected {
			rejections[f.Workload.Name] = f.Message
		}
	}
	for _, service := range all {
		_, err := deploy(t, service, configFor(service))
		if message := rejections[service.Name]; (err != nil) != (message != "") {
			t.Errorf("%s\nKnative: %v\nprobesmith: %s", describe(service), err, message)
		}
	}
	t.Logf("%d of %d are refused", len(rejections), cases)
	if len(rejections) < cases/4 || len(rejections) > cases*3/4 {
		t.Error("the cases are one-sided")
	}
}

// probeInPod returns a probe of the container that serves. queue-proxy has the readiness probe, unless that is a command.
func probeInPod(t *testing.T, spec *corev1.PodSpec, kind string) *corev1.Probe {
	t.Helper()
	web := spec.Containers[0]
	own := map[string]*corev1.Probe{"liveness": web.LivenessProbe, "readiness": web.ReadinessProbe, "startup": web.StartupProbe}
	if own[kind] != nil {
		return own[kind]
	}
	env := spec.Containers[len(spec.Containers)-1].Env
	encoded := env[slices.IndexFunc(env, func(v corev1.EnvVar) bool { return v.Name == "SERVING_READINESS_PROBE" })].Value
	probes, err := readiness.DecodeProbes(encoded, strings.HasPrefix(encoded, "["))
	if err != nil {
		t.Fatal(err)
	}
	return probes[0]
}

func TestExplainHasThePortsOfThePod(t *testing.T) {
	pods := map[string]*corev1.PodSpec{}
	all := slices.DeleteFunc(services(), func(service *servingv1.Service) bool {
		pod, err := deploy(t, service, configFor(service))
		pods[service.Name] = pod
		return err != nil
	})
	output, _ := run(t, all, "explain", "-o", "json")
	type report struct {
		Probes []struct {
			Workload         workload
			Container, Probe string
			Effective        corev1.Probe
		}
	}
	compared := 0
	for _, explained := range decode[report](t, output).Probes {
		if explained.Container != "web" {
			continue
		}
		compared++
		want := portOf(probeInPod(t, pods[explained.Workload.Name], explained.Probe))
		if got := portOf(&explained.Effective); got != want {
			t.Errorf("%s, %s: the port is %v, and explain says %v", explained.Workload.Name, explained.Probe, want, got)
		}
	}
	if compared < 500 {
		t.Errorf("only %d probes were compared", compared)
	}
}

func TestPatchWritesNothingThatKnativeRefuses(t *testing.T) {
	settings := []string{
		"readiness.timeoutSeconds=5",
		"readiness.atLeast.failureThreshold=9",
		"readiness.periodSeconds=7",
		"readiness.from=liveness",
		"startup.from=liveness",
		"startup.from=readiness",
		"liveness.from=readiness",
		"liveness.grpc={}",
		"liveness.tcpSocket.port=http",
		"startup.httpGet.path=/up",
	}
	written, refused := 0, 0
	for i, service := range services()[:600] {
		config := configFor(service)
		if _, err := deploy(t, service, config); err != nil {
			continue
		}
		setting := settings[i%len(settings)]
		output, passed := run(t, []*servingv1.Service{service}, "patch", "--set", setting)
		if !passed {
			refused++
			continue
		}
		written++
		if _, err := deploy(t, decode[[]*servingv1.Service](t, output)[0], config); err != nil {
			t.Errorf("%s\nwith %s: %v", describe(service), setting, err)
		}
	}
	t.Logf("%d written and %d refused", written, refused)
	if written < 50 || refused < 50 {
		t.Error("the cases are one-sided")
	}
}
