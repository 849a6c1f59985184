package documents

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/probe/engine"
)

// services holds the Services that send traffic only to ready pods.
type services struct {
	all []*service
	// byLabel lists each Service under the rarest label of its selector, so that a pod meets few.
	byLabel map[label][]*service
}

type label struct{ key, value string }

type service struct {
	namespace, name string
	selector        labels.ValidatedSetSelector
	// targets holds the numbers and the names of the ports that get traffic.
	targets []string
}

// readService returns nil for a Service that does not wait for readiness.
func readService(o *manifest.Object) *service {
	spec := document.Get(o.Node, "spec")
	isHeadless := document.TextAt(spec, "clusterIP") == corev1.ClusterIPNone
	if isHeadless || document.IsTrue(document.Get(spec, "publishNotReadyAddresses")) {
		return nil
	}
	added := &service{namespace: o.Namespace, name: o.Name, selector: document.StringMap(document.Get(spec, "selector"))}
	for _, port := range document.Items(document.Get(spec, "ports")) {
		target := document.TextAt(port, "targetPort")
		// Prometheus scrapes a pod whether or not it is ready.
		if !strings.Contains(document.TextAt(port, "name")+target+o.Name, "metrics") {
			added.targets = append(added.targets, cmp.Or(target, document.TextAt(port, "port")))
		}
	}
	if len(added.selector) == 0 || len(added.targets) == 0 {
		return nil
	}
	return added
}

// finish fills in byLabel, once all the Services are there.
func (s *services) finish() {
	uses := map[label]int{}
	for _, service := range s.all {
		for key, value := range service.selector {
			uses[label{key, value}]++
		}
	}
	s.byLabel = map[label][]*service{}
	for _, service := range s.all {
		var rarest label
		for key, value := range service.selector {
			if l := (label{key, value}); uses[rarest] == 0 || uses[l] < uses[rarest] {
				rarest = l
			}
		}
		s.byLabel[rarest] = append(s.byLabel[rarest], service)
	}
}

// serving returns the first by name of the Services that send traffic to a container, or "".
func (s *services) serving(pod *model.Pod, c *model.Container) string {
	first := ""
	for key, value := range pod.PodLabels {
		for _, service := range s.byLabel[label{key, value}] {
			if (first == "" || service.name < first) && service.serves(pod, c) {
				first = service.name
			}
		}
	}
	return first
}

func (s *service) serves(pod *model.Pod, c *model.Container) bool {
	inOneNamespace := mayShareNamespace(s.namespace, pod.Namespace)
	reaches := func(target string) bool { return listensOn(pod, c, target) }
	return inOneNamespace && s.selector.Matches(labels.Set(pod.PodLabels)) && slices.ContainsFunc(s.targets, reaches)
}

// listensOn goes by the declared ports. A pod's only container need not declare a number.
func listensOn(pod *model.Pod, c *model.Container, target string) bool {
	number, err := strconv.Atoi(target)
	isNumber := err == nil
	isTarget := func(p corev1.ContainerPort) bool {
		return p.Name == target || (isNumber && int(p.ContainerPort) == number)
	}
	if slices.ContainsFunc(c.Ports, isTarget) {
		return true
	}
	runsBeside := func(other *model.Container) bool { return other != c && other.Role.TakesProbes() }
	return isNumber && c.Role == engine.RoleApp && !slices.ContainsFunc(pod.Containers, runsBeside)
}
