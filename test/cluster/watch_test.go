//go:build e2e

package cluster

import (
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/probesmith/probesmith/internal/testkit"
)

// readyCount follows every change to some pods.
type readyCount struct {
	mutex        sync.Mutex
	ready        map[types.UID]bool
	fewest, most int
}

// awaitReady waits until an app has so many ready pods, and counts them from then on.
func (s space) awaitReady(app string, pods int) *readyCount {
	s.Helper()
	r := &readyCount{}
	options := metav1.ListOptions{LabelSelector: "app=" + app}
	testkit.Eventually(s, "the pods of "+app, func() (string, bool) {
		list, err := client.CoreV1().Pods(s.name).List(s.Context(), options)
		if err != nil {
			return err.Error(), false
		}
		r.ready = map[types.UID]bool{}
		for i := range list.Items {
			r.note(&list.Items[i], false)
		}
		r.fewest, r.most = len(r.ready), len(r.ready)
		if r.fewest == pods {
			options.ResourceVersion = list.ResourceVersion
		}
		return list.String(), r.fewest == pods
	})
	changes, err := client.CoreV1().Pods(s.name).Watch(s.Context(), options)
	if err != nil {
		s.Fatal(err)
	}
	go func() {
		for change := range changes.ResultChan() {
			if pod, isPod := change.Object.(*corev1.Pod); isPod {
				r.note(pod, change.Type == watch.Deleted)
			}
		}
	}()
	return r
}

func (r *readyCount) note(pod *corev1.Pod, isGone bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	isReady := func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue }
	if !isGone && pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, isReady) {
		r.ready[pod.UID] = true
	} else {
		delete(r.ready, pod.UID)
	}
	r.fewest = min(r.fewest, len(r.ready))
	r.most = max(r.most, len(r.ready))
}

// limits returns the fewest and the most that have been ready.
func (r *readyCount) limits() [2]int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return [2]int{r.fewest, r.most}
}

// rollout runs the command without asking, and checks its exit code. It returns all that it printed.
func (s space) rollout(code int, args ...string) string {
	s.Helper()
	out := testkit.Try(s, "", "probesmith", append([]string{"rollout", "-n", s.name, "--yes"}, args...)...)
	if out.Code != code {
		s.Fatalf("rollout %q: exit code %d\n%s%s", args, out.Code, out.Stdout, out.Stderr)
	}
	return out.Stdout + out.Stderr
}

// fault applies files of testdata/faults.
func (s space) fault(names ...string) {
	s.Helper()
	for _, name := range names {
		s.kubectl("apply", "-f", "testdata/faults/"+name+".yaml")
	}
}

// identities is the JSONPath of each pod's UID, and of all that a surge changes.
const identities = `{range .items[*]}{.metadata['uid','labels']} {.metadata.ownerReferences[*]['kind','controller']}{"\n"}{end}`

// awaitSame waits until the pods are those that an earlier look at their identities found.
func (s space) awaitSame(before string) {
	s.Helper()
	testkit.Eventually(s, "the pods to be as before:\n"+before, func() (string, bool) {
		now := s.get("pods", identities)
		return now, now == before
	})
}

// tenant returns the flag for a user with the chart's roles, less the rules and the verbs that have some words.
func (s space) tenant(without ...string) string {
	s.Helper()
	role, err := client.RbacV1().ClusterRoles().Get(s.Context(), "probesmith-rollout", metav1.GetOptions{})
	if err != nil {
		s.Fatal(err)
	}
	user := s.name + "-" + strings.ReplaceAll(strings.Join(without, "-"), "/", "-") + "tenant"
	isWithheld := func(word string) bool { return slices.Contains(without, word) }
	for i := range role.Rules {
		rule := &role.Rules[i]
		rule.Verbs = slices.DeleteFunc(rule.Verbs, isWithheld)
		if slices.ContainsFunc(rule.Resources, isWithheld) {
			rule.Resources = []string{"nothing"}
		}
	}
	role.ObjectMeta = metav1.ObjectMeta{Name: user}
	if _, err := client.RbacV1().ClusterRoles().Create(s.Context(), role, metav1.CreateOptions{}); err != nil {
		s.Fatal(err)
	}
	s.deleteAtEnd("clusterrole/"+user, "clusterrolebinding/"+user)
	s.kubectl("create", "clusterrolebinding", user, "--clusterrole=probesmith-cluster-policy-viewer", "--user="+user)
	s.kubectl("create", "rolebinding", user, "--clusterrole="+user, "--user="+user)
	testkit.Eventually(s, "the user's rights", func() (string, bool) { return "", s.try("", "get", "pods", "--as="+user).Code == 0 })
	return "--as=" + user
}
