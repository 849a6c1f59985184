package model_test

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/testkit"
)

var web = model.Workload{Kind: "Deployment", Namespace: "shop", Name: "web"}

func TestWorkloadsSortByNamespaceThenNameThenKind(t *testing.T) {
	workloads := []model.Workload{
		web,
		{Kind: "Job", Namespace: "shop", Name: "api"},
		{Kind: "CronJob", Namespace: "shop", Name: "web"},
		{Kind: "Pod", Name: "zebra"},
	}
	slices.SortFunc(workloads, model.Workload.Compare)
	testkit.Equal(t, "the order", "[Pod/zebra Job/shop/api CronJob/shop/web Deployment/shop/web]", fmt.Sprint(workloads))
}

func TestARefKnowsItsAPI(t *testing.T) {
	for _, tt := range []struct {
		apiVersion, group, version string
		isCustom                   bool
	}{
		{"v1", "", "v1", false},
		{"apps/v1", "apps", "v1", false},
		{"networking.k8s.io/v1", "networking.k8s.io", "v1", false},
		{"sparkoperator.k8s.io/v1beta2", "sparkoperator.k8s.io", "v1beta2", true},
		{"jobset.x-k8s.io/v1alpha2", "jobset.x-k8s.io", "v1alpha2", true},
		{"postgresql.cnpg.io/v1", "postgresql.cnpg.io", "v1", true},
	} {
		ref := model.Ref{APIVersion: tt.apiVersion}
		testkit.Equal(t, tt.apiVersion, []any{tt.group, tt.version, tt.isCustom}, []any{ref.Group(), ref.Version(), ref.IsCustom()})
	}
}

func TestNotesNameTheResourceBehindAPod(t *testing.T) {
	pod := &model.Pod{Subject: model.Subject{Workload: web}, Notes: []string{"a guess"}, Assumed: "the newest version"}
	testkit.Equal(t, "with no owner", []string{"Deployment/shop/web: a guess", "the newest version"}, pod.QualifiedNotes())

	pod.Owner = model.Workload{Kind: "Cluster", Name: "db"}
	testkit.Equal(t, "with an owner", []string{"Cluster/db: a guess", "the newest version"}, pod.QualifiedNotes())
}

func TestAReplicaIsACopyOfItsTemplate(t *testing.T) {
	for object, want := range map[model.Workload][2]bool{
		web:                                 {false, false},
		{Kind: "ReplicaSet", Name: "web-1"}: {true, false},
		{Kind: "Pod", Name: "web-1-a"}:      {true, true},
	} {
		pod := &model.Pod{Subject: model.Subject{Workload: web}, Object: object}
		testkit.Equal(t, object.Kind+" is a copy, and a Pod", want, [2]bool{pod.IsCopy(), pod.IsPod()})
	}
}

func TestAnOriginEndsWhereAPersonWouldEdit(t *testing.T) {
	values := model.Origin{File: "values.yaml", Line: 7}
	template := model.Origin{File: "templates/web.yaml", Line: 30, From: &values}
	rendered := model.Origin{File: "rendered.yaml", Line: 12, From: &template}
	testkit.Equal(t, "a chain", values, rendered.End())
	testkit.Equal(t, "no chain", values, values.End())
}

func TestOnlySettingsAndWhatWasNamedBlockACheck(t *testing.T) {
	mayYield := &model.UnreadCause{Code: "chart"}
	hasSettings := &model.UnreadCause{Code: "helm-values", HasSettings: true}
	testkit.Equal(t, "found by a walk", false, (&model.Unread{Cause: mayYield}).Blocks())
	testkit.Equal(t, "named", true, (&model.Unread{Cause: mayYield, Named: true}).Blocks())
	testkit.Equal(t, "with settings", true, (&model.Unread{Cause: hasSettings}).Blocks())
}

func TestAPodThatIsEndingIsNotJudged(t *testing.T) {
	testkit.Equal(t, "running", false, model.IsEnding(corev1.PodRunning, false, false))
	testkit.Equal(t, "pending", false, model.IsEnding(corev1.PodPending, false, false))
	testkit.Equal(t, "succeeded", true, model.IsEnding(corev1.PodSucceeded, false, false))
	testkit.Equal(t, "failed", true, model.IsEnding(corev1.PodFailed, false, false))
	testkit.Equal(t, "deleted", true, model.IsEnding(corev1.PodRunning, true, false))
	testkit.Equal(t, "a mirror", true, model.IsEnding(corev1.PodRunning, false, true))
}
