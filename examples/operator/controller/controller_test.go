package controller

import (
	"net/http"
	"net/http/httptest"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/examples/operator/api"
	"github.com/probesmith/probesmith/internal/testkit"
)

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// exampleShop reads the resource that the README applies.
func exampleShop(t *testing.T) *api.Shop {
	t.Helper()
	shop := &api.Shop{}
	noError(t, yaml.UnmarshalStrict([]byte(testkit.Read(t, "../shop.yaml")), shop))
	return shop
}

// reconcile stores a shop in a fake cluster, reconciles it once, and reads its status back.
func reconcile(t *testing.T, shop *api.Shop) client.Client {
	t.Helper()
	scheme := runtime.NewScheme()
	noError(t, api.AddToScheme(scheme))
	noError(t, appsv1.AddToScheme(scheme))
	cluster := fake.NewClientBuilder().WithScheme(scheme).WithObjects(shop).WithStatusSubresource(shop).Build()

	key := client.ObjectKeyFromObject(shop)
	_, err := reconciler{Client: cluster}.Reconcile(t.Context(), ctrl.Request{NamespacedName: key})
	noError(t, err)
	noError(t, cluster.Get(t.Context(), key, shop))
	return cluster
}

func deployment(t *testing.T, cluster client.Client, name string) *appsv1.Deployment {
	t.Helper()
	found := &appsv1.Deployment{}
	noError(t, cluster.Get(t.Context(), client.ObjectKey{Name: name}, found))
	return found
}

func TestTheExampleShopGetsItsOverrides(t *testing.T) {
	shop := exampleShop(t)
	cluster := reconcile(t, shop)

	frontend := deployment(t, cluster, "demo-frontend").Spec.Template.Spec.Containers[0]
	testkit.Equal(t, "the old handler", nil, frontend.LivenessProbe.TCPSocket)
	testkit.Equal(t, "the inherited port", 7233, frontend.LivenessProbe.GRPC.Port)
	cache := deployment(t, cluster, "demo-cache").Spec.Template.Spec.Containers[0]
	testkit.Equal(t, "the user's timeout", 8, cache.LivenessProbe.TimeoutSeconds)
	testkit.Equal(t, "the operator's period", 15, cache.LivenessProbe.PeriodSeconds)
	testkit.Equal(t, "the derived threshold", 61, cache.StartupProbe.FailureThreshold)
	testkit.Equal(t, "the condition", metav1.ConditionTrue, shop.Status.Conditions[0].Status)
}

func TestARefusedOverrideShowsInTheStatus(t *testing.T) {
	shop := exampleShop(t)
	shop.Spec.Cache.LivenessProbe.PeriodSeconds = new(int32(0))
	cluster := reconcile(t, shop)

	cache := deployment(t, cluster, "demo-cache").Spec.Template.Spec.Containers[0]
	testkit.Equal(t, "the period", 15, cache.LivenessProbe.PeriodSeconds)
	testkit.Equal(t, "the condition", metav1.ConditionFalse, shop.Status.Conditions[0].Status)
	testkit.Contains(t, shop.Status.Conditions[0].Message, "spec.cache.livenessProbe.periodSeconds")
}

func TestAShopThatIsGoneIsNoError(t *testing.T) {
	cluster := reconcile(t, exampleShop(t))
	gone := ctrl.Request{NamespacedName: client.ObjectKey{Name: "gone"}}
	_, err := reconciler{Client: cluster}.Reconcile(t.Context(), gone)
	noError(t, err)
}

func TestAddRegistersTheShopResource(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	// A controller's name must otherwise be unique in the process, which fails under go test -count=2.
	options := ctrl.Options{Controller: config.Controller{SkipNameValidation: new(true)}}
	manager, err := ctrl.NewManager(&rest.Config{Host: server.URL}, options)
	noError(t, err)

	noError(t, Add(manager))
	testkit.Equal(t, "the scheme knows Shop", true, manager.GetScheme().Recognizes(api.GroupVersion.WithKind("Shop")))
}
