package cli_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/probesmith/probesmith/internal/cluster"
	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/internal/testkit/apiserver"
)

// rolloutCluster plays the webhook and the workloads' controllers. A new pod is ready at once.
type rolloutCluster struct {
	standIn
	// newLiveness is the fields of a new pod's liveness probe.
	newLiveness string
	webhookDown atomic.Bool
	controllers []*podController
}

// podController keeps a number of pods.
type podController struct {
	apiVersion, kind, name string
	replicas               int
	// labels are its pods', beside "app". Each ends in a comma.
	labels string
	// byOrdinal says that a new pod takes the name of the one that it replaces.
	byOrdinal bool
	made      int
}

const (
	podsPath    = "/api/v1/namespaces/shop/pods"
	rolloutFast = "rollout --yes --soak=0 "
)

// newRolloutCluster starts with the policy "slow", which the pods of the workloads that are added do not have.
func newRolloutCluster(t *testing.T) *rolloutCluster {
	c := &rolloutCluster{
		standIn:     newStandIn(t, apiserver.PolicyCRDs, livePolicy("slow", "timeoutSeconds: 60")),
		newLiveness: liveCheck + ", timeoutSeconds: 60",
	}
	c.Handle("POST "+podsPath, c.answerPing)
	c.AfterWrite(c.reconcile)
	return c
}

func (c *rolloutCluster) answerPing(w http.ResponseWriter, r *http.Request) {
	defer apiserver.Answer(w, &corev1.Pod{})
	if c.webhookDown.Load() {
		return
	}
	var connection cluster.Flags
	flags := pflag.NewFlagSet("", pflag.PanicOnError)
	connection.Register(flags)
	_ = flags.Set("kubeconfig", c.Kubeconfig)
	client, err := connection.Connect(r.Context())
	if err != nil {
		c.t.Error(err)
		return
	}
	policies, err := client.Policies(r.Context(), apiserver.Namespace)
	if err != nil {
		c.t.Error(err)
		return
	}
	apiserver.Warn(w, admission.PingPrefix+policies.Digest(apiserver.Namespace))
}

func (c *rolloutCluster) reconcile() {
	for _, controller := range c.controllers {
		c.keepPods(controller, c.newLiveness)
	}
}

// keepPods makes the pods that are missing, and of too many removes the one with the lowest deletion cost.
func (c *rolloutCluster) keepPods(controller *podController, liveness string) {
	var counted []*apiserver.Object
	for _, pod := range c.List("pods") {
		owner := metav1.GetControllerOf(pod)
		isMarked := strings.HasPrefix(pod.GetLabels()["pod-template-generation"], "replaced-")
		switch {
		case owner == nil || owner.Name != controller.name:
		case !isMarked:
			counted = append(counted, pod)
		case pod.GetAnnotations()["probesmith.dev/retired-at"] != "":
			c.Delete("pods", pod.GetName())
		}
	}
	for range controller.replicas - len(counted) {
		c.makePod(controller, liveness)
	}
	if len(counted) > controller.replicas {
		cheapest := slices.MinFunc(counted, func(a, b *apiserver.Object) int { return cmp.Compare(deletionCost(a), deletionCost(b)) })
		c.Delete("pods", cheapest.GetName())
	}
}

func deletionCost(pod *apiserver.Object) (cost int) {
	_, _ = fmt.Sscan(pod.GetAnnotations()[corev1.PodDeletionCost], &cost)
	return cost
}

func (c *rolloutCluster) makePod(controller *podController, liveness string) {
	number := controller.made
	controller.made++
	if controller.byOrdinal {
		number = 0
		for c.Get("pods", fmt.Sprint(controller.name, "-", number)).Object != nil {
			number++
		}
	}
	const metadata = `name: %[1]s-%[2]d, labels: {%[3]s app: %[1]s},
		ownerReferences: [{apiVersion: %[4]s, kind: %[5]s, name: %[1]s, uid: %[1]s, controller: true}]`
	c.Apply(livePod(fmt.Sprintf(metadata, controller.name, number, controller.labels, controller.apiVersion, controller.kind), liveness))
}

func (c *rolloutCluster) addPods(controller *podController) {
	c.controllers = append(c.controllers, controller)
	c.keepPods(controller, liveCheck)
}

// appsObject returns a workload whose UID is its name. metadata and spec are more fields, and app is its pods' label.
func appsObject(kind, name, app, metadata, spec string) string {
	return fmt.Sprintf(`
apiVersion: apps/v1
kind: %[1]s
metadata: {name: %[2]s, uid: %[2]s, %[4]s}
spec: {
  selector: {matchLabels: {app: %[3]s}},
  template: {spec: {containers: [{name: app, image: "app:1", ports: [{name: http, containerPort: 8080}], livenessProbe: {%[6]s}}]}},
  %[5]s}
`, kind, name, app, metadata, spec, liveCheck)
}

// addDeployment adds "web", which may surge by one pod and lack none.
func (c *rolloutCluster) addDeployment() {
	const owner = "ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: web, controller: true}]"
	c.Apply(
		appsObject("Deployment", "web", "web-abc", "", "replicas: 2"),
		appsObject("ReplicaSet", "web-abc", "web-abc", "labels: {app: web-abc}, "+owner, "replicas: 2"),
	)
	c.addPods(&podController{apiVersion: "apps/v1", kind: "ReplicaSet", name: "web-abc", replicas: 2, labels: "pod-template-hash: abc,"})
}

// addReplicaSet adds one of two pods that no Deployment owns.
func (c *rolloutCluster) addReplicaSet(name string) {
	c.Apply(appsObject("ReplicaSet", name, name, "", "replicas: 2"))
	c.addPods(&podController{apiVersion: "apps/v1", kind: "ReplicaSet", name: name, replicas: 2})
}

// addStatefulSet adds "db". Its pods have the revision "db-1".
func (c *rolloutCluster) addStatefulSet(replicas int) {
	c.Apply(appsObject("StatefulSet", "db", "db", "", fmt.Sprint("replicas: ", replicas)) +
		"status: {observedGeneration: 9, updateRevision: db-1}")
	c.addPods(&podController{
		apiVersion: "apps/v1",
		kind:       "StatefulSet",
		name:       "db",
		replicas:   replicas,
		labels:     "controller-revision-hash: db-1,",
		byOrdinal:  true,
	})
}

// pods returns each pod's name, with ":new" after it if the pod has the policy's timeout.
func (c *rolloutCluster) pods() string {
	var all []string
	for _, pod := range c.List("pods") {
		name := pod.GetName()
		if strings.Contains(apiserver.Field(pod, "spec"), "timeoutSeconds:60") {
			name += ":new"
		}
		all = append(all, name)
	}
	return strings.Join(all, " ")
}

func TestRolloutNeedsToBeToldWhatToTake(t *testing.T) {
	c := newRolloutCluster(t)
	testkit.Contains(t, c.run(2, "rollout"), "name a policy or a TYPE/NAME, or else give --all")
	testkit.Contains(t, c.run(2, "rollout --all --timeout=0"), "--timeout must be more than 0")
	testkit.Contains(t, c.run(0, "rollout --all"), "No stale pod in namespace shop.")
	testkit.Contains(t, c.run(0, "rollout absent"), "there is no such policy")
	testkit.Contains(t, newStandIn(t).run(2, "rollout --all"), "install the probesmith chart first")
}

func TestRolloutChangesNothingUntilItIsToldYes(t *testing.T) {
	c := newRolloutCluster(t)
	c.addStatefulSet(2)
	testkit.Contains(t, c.run(0, "rollout slow --dry-run"),
		"StatefulSet/shop/db: 2 stale pods",
		"container app, liveness: timeoutSeconds 1 -> 60",
		"restart: db-1, db-0",
		"2 pods to replace, 0 blocked, and 0 left alone. Nothing was changed.")
	testkit.Contains(t, c.run(0, "rollout probepolicy/other --dry-run"), "No stale pod")
	testkit.Contains(t, c.run(2, "rollout --all"), "nobody answered")
	testkit.Contains(t, c.runWithInput("n\n", 1, "rollout --all").Stderr, "Replace 2 pods? [y/N]", "Nothing was changed.")
	testkit.Equal(t, "writes", nil, c.Writes())

	testkit.Contains(t, c.runWithInput("y\n", 0, "rollout --all --soak=0").Stderr, "Replaced 2 pods")
	testkit.Equal(t, "writes", []string{"create pods/eviction db-1", "create pods/eviction db-0"}, c.Writes())
	testkit.Equal(t, "pods", "db-0:new db-1:new", c.pods())
}

func TestRolloutReportsEachPodAsJSON(t *testing.T) {
	type pod struct {
		Name, Action string
		Replaced     bool
	}
	type workload struct {
		Outcome string
		Pods    []pod
	}
	c := newRolloutCluster(t)
	c.addStatefulSet(2)
	c.Apply(livePod("name: alone", liveCheck))
	report := func(flags string) []workload {
		return testkit.Decode[struct{ Workloads []workload }](t, c.runWithInput("", 0, rolloutFast+"--all -o json "+flags).Stdout).Workloads
	}
	alone := workload{"left-alone", []pod{{"alone", "left-alone", false}}}
	planned := workload{"planned", []pod{{"db-1", "evict", false}, {"db-0", "evict", false}}}
	replaced := workload{"replaced", []pod{{"db-1", "evict", true}, {"db-0", "evict", true}}}
	testkit.Equal(t, "the plan", []workload{alone, planned}, report("--dry-run"))
	testkit.Equal(t, "the run", []workload{alone, replaced}, report(""))
}

func TestRolloutSurgesADeploymentByPatchingOnlyItsOldPods(t *testing.T) {
	c := newRolloutCluster(t)
	c.addDeployment()
	testkit.Contains(t, c.run(0, rolloutFast+"--all"), "starting a replacement for web-abc-1", "retiring web-abc-0")
	testkit.Equal(t, "pods", "web-abc-2:new web-abc-3:new", c.pods())
	want := []string{"patch pods web-abc-1", "patch pods web-abc-1", "patch pods web-abc-0", "patch pods web-abc-0"}
	testkit.Equal(t, "writes", want, c.Writes())
}

func TestRolloutSurgesADaemonSet(t *testing.T) {
	c := newRolloutCluster(t)
	const (
		generation = "annotations: {deprecated.daemonset.template.generation: '1'}"
		surges     = "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"
	)
	c.Apply(appsObject("DaemonSet", "agent", "agent", generation, surges) + "status: {desiredNumberScheduled: 1}")
	c.addPods(&podController{apiVersion: "apps/v1", kind: "DaemonSet", name: "agent", replicas: 1, labels: "pod-template-generation: '1',"})
	c.run(0, rolloutFast+"--all")
	testkit.Equal(t, "pods", "agent-1:new", c.pods())
	testkit.Equal(t, "writes", []string{"patch pods agent-0", "patch pods agent-0"}, c.Writes())
}

func TestAFailedRolloutPutsThePodBackAndStops(t *testing.T) {
	c := newRolloutCluster(t)
	c.addDeployment()
	c.addReplicaSet("zoo")
	owners := c.Get("pods", "web-abc-1").GetOwnerReferences()
	c.newLiveness = liveCheck // the webhook misses new pods
	testkit.Contains(t, c.run(1, rolloutFast+"--all -o json"),
		"the new pod web-abc-2 is stale too", `"outcome": "failed"`, `"outcome": "not-reached"`)
	testkit.Equal(t, "pods", "web-abc-0 web-abc-1 zoo-0 zoo-1", c.pods())
	testkit.Equal(t, "the old pod's owners", owners, c.Get("pods", "web-abc-1").GetOwnerReferences())
}

func TestRolloutRestartsNothingWhileTheWebhookIsDown(t *testing.T) {
	c := newRolloutCluster(t)
	c.addStatefulSet(2)
	c.webhookDown.Store(true)
	testkit.Contains(t, c.run(1, rolloutFast+"--all --timeout=1ms"), "the webhook is not serving namespace shop")
	testkit.Equal(t, "writes", nil, c.Writes())
}

func TestRolloutStopsIfThePolicyChangesOnTheWay(t *testing.T) {
	c := newRolloutCluster(t)
	c.addStatefulSet(2)
	c.AfterWrite(func() {
		c.reconcile()
		c.Apply(livePolicy("slow", "timeoutSeconds: 7"))
	})
	testkit.Contains(t, c.run(1, rolloutFast+"--all"), "the policies have just changed", "Not done")
	testkit.Equal(t, "pods", "db-0 db-1:new", c.pods())
}

func TestRolloutTriesANewHandlerFirst(t *testing.T) {
	c := newRolloutCluster(t)
	c.addStatefulSet(2)
	c.Listen(8080, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/live" {
			http.NotFound(w, r)
		}
	})
	for handler, want := range map[string]string{
		"httpGet: {path: /live}":   "first look: the new liveness handler of container app passes on db-1",
		"exec: {command: [check]}": "the first look was skipped, since the new handler is a command",
	} {
		c.Apply(livePolicy("slow", "timeoutSeconds: 60, "+handler))
		testkit.Contains(t, c.run(0, "rollout --all --dry-run"), want, "2 pods to replace")
	}
	c.Apply(livePolicy("slow", "timeoutSeconds: 60, httpGet: {path: /typo}"))
	testkit.Contains(t, c.run(1, rolloutFast+"--all"), "the new liveness handler of container app fails on db-1", "404")
	testkit.Equal(t, "writes", nil, c.Writes())
	testkit.Contains(t, c.run(0, "rollout --all --dry-run --skip-first-look"), "2 pods to replace")
}

func TestRolloutNeedsANameForASideEffect(t *testing.T) {
	const revision = `
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: db-1}
data: {spec: {template: {spec: {containers: [{name: app, image: "app:0"}]}}}}
`
	c := newRolloutCluster(t)
	c.addStatefulSet(1)
	c.Apply(revision, appsObject("StatefulSet", "db", "db", "", "updateStrategy: {type: OnDelete}")+
		"status: {observedGeneration: 9, updateRevision: db-2}")
	testkit.Contains(t, c.run(1, rolloutFast+"--all"),
		"side effect: a new pod also gets a held-back change: the image of container app, app:0 -> app:1",
		"side effect: downtime",
		"probesmith rollout -n shop statefulset/db")
	testkit.Equal(t, "writes", nil, c.Writes())
	c.run(0, rolloutFast+"sts/db")
	testkit.Equal(t, "pods", "db-0:new", c.pods())
}

// disruptionBudget takes how many of its two pods must stay ready.
const disruptionBudget = `
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: keep}
spec: {selector: {matchLabels: {app: db}}}
status: {expectedPods: 2, desiredHealthy: %d}
`

func refuseByBudget(w http.ResponseWriter, _ *http.Request) {
	refusal := apierrors.NewTooManyRequests("Cannot evict pod", 0)
	refusal.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: policyv1.DisruptionBudgetCause}}
	apiserver.Refuse(w, refusal)
}

func TestRolloutKeepsToABudgetAndGoesOnWithOtherWorkloads(t *testing.T) {
	c := newRolloutCluster(t)
	c.addStatefulSet(2)
	c.addDeployment()
	c.Handle("POST "+podsPath+"/{name}/eviction", refuseByBudget)
	c.Apply(fmt.Sprintf(disruptionBudget, 2))
	testkit.Contains(t, c.run(1, rolloutFast+"--all"), "the disruption budget keep never allows a ready pod to be evicted", "web: replaced")

	c.Apply(fmt.Sprintf(disruptionBudget, 1))
	testkit.Contains(t, c.run(1, rolloutFast+"--all --timeout=1ms"),
		"waits first: the disruption budget keep does not allow the eviction of db-1",
		"blocked: after 1ms, a disruption budget does not allow the eviction of db-1")
	testkit.Equal(t, "pods", "db-0 db-1 web-abc-2:new web-abc-3:new", c.pods())
}

func TestAnEvictionThatIsPutOffInEverNewWordsTimesOut(t *testing.T) {
	c := newRolloutCluster(t)
	c.addStatefulSet(2)
	var attempts atomic.Int32
	c.Handle("POST "+podsPath+"/{name}/eviction", func(w http.ResponseWriter, _ *http.Request) {
		attempt := attempts.Add(1)
		if attempt > 10 {
			apiserver.Refuse(w, apierrors.NewBadRequest("the run should have given up"))
			return
		}
		apiserver.Refuse(w, apierrors.NewTooManyRequests(fmt.Sprint("busy with request ", attempt), 0))
	})
	testkit.Contains(t, c.run(1, rolloutFast+"--all --timeout=1ms"),
		"after 1ms, the API server has put off the eviction of db-1: busy with request")
}

func TestRolloutRescuesAPodPastItsBudgetOnlyWithTheRightToDelete(t *testing.T) {
	const killed = `
status:
  containerStatuses:
    - name: app
      restartCount: 3
      state: {waiting: {}}
      lastState: {terminated: {exitCode: 137, startedAt: "2020-01-01T00:00:00Z", finishedAt: "2020-01-01T00:00:30Z"}}
`
	inOutage := func() *rolloutCluster {
		c := newRolloutCluster(t)
		c.addStatefulSet(1)
		pod, _, _ := strings.Cut(livePod(`name: db-0, labels: {app: db, controller-revision-hash: db-1},
			ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: db, controller: true}]`, liveCheck), "\nstatus:")
		c.Apply(pod+killed, fmt.Sprintf(disruptionBudget, 1))
		c.Handle("POST "+podsPath+"/{name}/eviction", refuseByBudget)
		return c
	}
	c := inOutage()
	testkit.Contains(t, c.run(0, rolloutFast+"--all"), "removing db-0, which a probe has broken")
	testkit.Equal(t, "writes", []string{"delete pods db-0"}, c.Writes())

	c = inOutage()
	c.Forbid("delete", "pods")
	testkit.Contains(t, c.run(1, rolloutFast+"--all"), "ask someone with that right to run: kubectl delete pod -n shop db-0")
}

func TestRolloutSaysWhichRightItLacks(t *testing.T) {
	for right, want := range map[string]string{
		"create pods/eviction":             "an eviction needs the right to create pods/eviction",
		"get statefulsets.apps":            `cannot get resource "statefulsets.apps"`,
		"list poddisruptionbudgets.policy": "you may not list disruption budgets",
		"list events":                      "you may not list events",
	} {
		c := newRolloutCluster(t)
		c.addStatefulSet(2)
		verb, resource, _ := strings.Cut(right, " ")
		c.Forbid(verb, resource)
		testkit.Contains(t, c.run(0, "rollout --all --dry-run"), want)
	}
}

func TestAClusterPolicysNameLooksInEveryNamespace(t *testing.T) {
	c := newStandIn(t, apiserver.PolicyCRDs, livePod("name: far, namespace: other", liveCheck), `
{apiVersion: v1, kind: Namespace, metadata: {name: other, labels: {tier: gold}}}
---
apiVersion: probesmith.dev/v1alpha1
kind: ClusterProbePolicy
metadata: {name: gold}
spec:
  target: {namespaceSelector: {matchLabels: {tier: gold}}}
  containers: [{name: app, livenessProbe: {timeoutSeconds: 60}}]
`)
	testkit.Contains(t, c.run(0, "rollout gold --dry-run"), "Pod/other/far: 1 stale pod", "the pod has no owner")
	c.Forbid("get", "namespaces")
	testkit.Contains(t, c.run(2, "rollout --all -n other"), "you may not read the labels of namespace other")
}

func TestRolloutGoesByAPodsOwner(t *testing.T) {
	c := newRolloutCluster(t)
	c.addReplicaSet("bare")
	c.addPods(&podController{apiVersion: "batch/v1", kind: "Job", name: "job", replicas: 1})
	c.addPods(&podController{apiVersion: "example.com/v1", kind: "Gadget", name: "gadget", replicas: 1})
	testkit.Contains(t, c.run(0, rolloutFast+"--all"),
		"a Job's pod would lose its work",
		"no profile says how Gadget restarts its pods",
		"Replaced 2 pods, and left 2 alone.")
	testkit.Equal(t, "pods", "bare-2:new bare-3:new gadget-0 job-0", c.pods())
}

const poolAndItsCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.example.com}
spec: {group: example.com, scope: Namespaced, names: {kind: Pool, plural: pools}, versions: [{name: v1}]}
---
{apiVersion: example.com/v1, kind: Pool, metadata: {name: db, uid: db}, spec: {}}
`

// poolProfile takes the method of a restart.
const poolProfile = `
apiVersion: probesmith.dev/v1alpha1
kind: OperatorProfile
name: pool-operator
group: example.com
releases:
  - name: any
    apiVersions: [v1]
    resources:
      - kind: Pool
        plural: pools
        workloads:
          - kind: Pool
            name: "{name}"
            restart: {method: %s, annotation: restart}
            containers:
              - name: app
                handlers: {liveness: {httpGet: {port: 8080}}}
                paths: ["spec.{probe}Probe"]
`

func TestRolloutAsksAnOperatorAsItsProfileSays(t *testing.T) {
	for method, want := range map[string][]string{
		"AnnotateResource": {"patch pools.example.com db"},
		"AnnotatePod":      {"patch pods db-1", "patch pods db-0"},
	} {
		c := newRolloutCluster(t)
		c.Apply(poolAndItsCRD)
		c.addPods(&podController{apiVersion: "example.com/v1", kind: "Pool", name: "db", replicas: 2, byOrdinal: true})
		c.AfterWrite(func() {
			restartsAll := c.Get("pools.example.com", "db").GetAnnotations()["restart"] != ""
			for _, pod := range c.List("pods") {
				if restartsAll || pod.GetAnnotations()["restart"] != "" {
					c.Delete("pods", pod.GetName())
				}
			}
			c.reconcile()
		})
		profile := testkit.Write(t, t.TempDir()+"/profile.yaml", fmt.Sprintf(poolProfile, method))
		c.run(0, rolloutFast+"pool/db --profile", profile)
		testkit.Equal(t, method, want, c.Writes())
		testkit.Equal(t, method, "db-0:new db-1:new", c.pods())
	}
}
