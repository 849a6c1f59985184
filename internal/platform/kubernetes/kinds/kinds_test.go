package kinds_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/kubernetes/kinds"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestANameAloneMeansTheUsualKind(t *testing.T) {
	testkit.Equal(t, "StatefulSet", "apps", kinds.Named("StatefulSet").Group)
	testkit.Equal(t, "Kruise's is no built-in", false, kinds.Find("apps.kruise.io", "StatefulSet").BuiltIn)
	testkit.Equal(t, "a core Service holds no pod", true, kinds.Find("", "Service") == nil)
	testkit.Equal(t, "an unknown name", kinds.Kind{}, *kinds.Named("Shop"))
	for _, kind := range kinds.BuiltIn() {
		testkit.Equal(t, kind.Name, kind, *kinds.Named(kind.Name))
	}
}

func TestAPodsWorkloadIsTheTopObjectWithItsTemplate(t *testing.T) {
	named := func(kind, name string) model.Workload { return model.Workload{Kind: kind, Name: name} }
	controllers := map[model.Workload]model.Workload{
		named("ReplicaSet", "web-1"):  named("Rollout", "web"),
		named("ReplicaSet", "bare-1"): {},
		named("Job", "backup-1"):      named("CronJob", "backup"),
		named("Job", "init"):          named("Cluster", "db"),
	}
	controllerOf := func(w model.Workload) (model.Workload, bool) {
		controller, known := controllers[w]
		return controller, known
	}
	for controller, want := range map[model.Workload]model.Workload{
		{}:                            named("Pod", "p"),
		named("ReplicaSet", "web-1"):  named("Rollout", "web"),
		named("ReplicaSet", "bare-1"): named("ReplicaSet", "bare-1"),
		named("ReplicaSet", "gone-1"): named("Deployment", "gone"),
		named("Job", "backup-1"):      named("CronJob", "backup"),
		named("Job", "init"):          named("Job", "init"),
		named("StatefulSet", "db"):    named("StatefulSet", "db"),
	} {
		got := kinds.WorkloadOf(named("Pod", "p"), controller, map[string]string{"pod-template-hash": "1"}, controllerOf)
		testkit.Equal(t, controller.String(), want, got)
	}
}
