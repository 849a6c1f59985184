// Package controller runs a Shop's Deployments.
package controller

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/probesmith/probesmith/examples/operator/api"
	"github.com/probesmith/probesmith/probe"
)

// ProbesApplied is the type of the condition that reports on the overrides.
const ProbesApplied = "ProbesApplied"

// Add registers the controller with a manager.
func Add(manager ctrl.Manager) error {
	err := api.AddToScheme(manager.GetScheme())
	if err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(manager).
		For(&api.Shop{}).
		Owns(&appsv1.Deployment{}).
		Complete(reconciler{Client: manager.GetClient()})
}

type reconciler struct{ client.Client }

func (r reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	shop := &api.Shop{}
	err := r.Get(ctx, request.NamespacedName, shop)
	if err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}

	// These two calls are all the override code that the operator has.
	frontend, frontendResult := probe.ApplyToTemplate(frontendTemplate(shop), probe.Change{
		Container: "frontend",
		Defaults:  api.FrontendDefaults,
		Overrides: shop.Spec.Frontend,
		Path:      field.NewPath("spec", "frontend"),
	})
	cache, cacheResult := probe.ApplyToTemplate(cacheTemplate(shop), probe.Change{
		Container:  "cache",
		Defaults:   api.CacheDefaults,
		Parameters: map[string]int64{api.CacheStartSeconds: int64(shop.Spec.CacheStartSeconds)},
		Overrides:  shop.Spec.Cache,
		Path:       field.NewPath("spec", "cache"),
	})

	for _, template := range []*corev1.PodTemplateSpec{frontend, cache} {
		err = r.deploy(ctx, shop, template)
		if err != nil {
			return ctrl.Result{}, err
		}
	}
	condition := probe.Join(frontendResult, cacheResult).Condition(ProbesApplied, shop.Generation)
	changed := meta.SetStatusCondition(&shop.Status.Conditions, condition)
	if changed {
		return ctrl.Result{}, r.Status().Update(ctx, shop)
	}
	return ctrl.Result{}, nil
}

// The templates hold the handlers. The numbers are in the declaration alone.

func frontendTemplate(shop *api.Shop) *corev1.PodTemplateSpec {
	handler := corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromString("rpc")}}
	return podTemplate(shop, corev1.Container{
		Name:          "frontend",
		Ports:         []corev1.ContainerPort{{Name: "rpc", ContainerPort: 7233}},
		LivenessProbe: &corev1.Probe{ProbeHandler: handler},
	})
}

func cacheTemplate(shop *api.Shop) *corev1.PodTemplateSpec {
	handler := corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromInt32(8080)}}
	return podTemplate(shop, corev1.Container{
		Name:          "cache",
		LivenessProbe: &corev1.Probe{ProbeHandler: handler},
		StartupProbe:  &corev1.Probe{ProbeHandler: handler},
	})
}

func podTemplate(shop *api.Shop, container corev1.Container) *corev1.PodTemplateSpec {
	container.Image = shop.Spec.Image
	labels := map[string]string{
		"app.kubernetes.io/instance":  shop.Name,
		"app.kubernetes.io/component": container.Name,
	}
	return &corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: labels},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{container}},
	}
}

// deploy creates or updates the Deployment for a template, by server-side apply.
func (r reconciler) deploy(ctx context.Context, shop *api.Shop, template *corev1.PodTemplateSpec) error {
	deployment := &appsv1.Deployment{
		TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: shop.Namespace,
			Name:      shop.Name + "-" + template.Spec.Containers[0].Name,
		},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: template.Labels},
			Template: *template,
		},
	}
	err := ctrl.SetControllerReference(shop, deployment, r.Scheme())
	if err != nil {
		return err
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(deployment)
	if err != nil {
		return err
	}
	configuration := client.ApplyConfigurationFromUnstructured(&unstructured.Unstructured{Object: content})
	return r.Apply(ctx, configuration, client.FieldOwner("shop-operator"), client.ForceOwnership)
}
