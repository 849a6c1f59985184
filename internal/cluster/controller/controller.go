// Package controller applies a cluster's policies to pods as they are created, and reports on them.
package controller

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/probesmith/probesmith/api/v1alpha1"
	"github.com/probesmith/probesmith/internal/cluster/admission"
	"github.com/probesmith/probesmith/internal/cluster/health"
)

// Options say where the controller runs.
type Options struct {
	// Namespace is its own, and Name is that of its Service, its Secret and its Lease.
	Namespace, Name string
	// CertDir is a folder that it may write to.
	CertDir                       string
	WebhookPort                   int
	HealthAddress, MetricsAddress string
	// Drain is how long it goes on serving after it is told to stop, while API servers turn to other replicas.
	Drain time.Duration
}

// signOffTime fits, with the drain, in a pod's grace period.
const signOffTime = 15 * time.Second

// Run serves until ctx ends and the drain is over.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	scheme := clientgoscheme.Scheme
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return err
	}
	certificate := &certificate{folder: options.CertDir}
	manager, err := ctrl.NewManager(config, ctrl.Options{
		Scheme:                        scheme,
		Cache:                         cacheOptions(options),
		LeaderElection:                true,
		LeaderElectionID:              options.Name,
		LeaderElectionNamespace:       options.Namespace,
		LeaderElectionReleaseOnCancel: true,
		HealthProbeBindAddress:        options.HealthAddress,
		Metrics:                       metricsserver.Options{BindAddress: options.MetricsAddress},
		WebhookServer: webhook.NewServer(webhook.Options{
			Port:    options.WebhookPort,
			TLSOpts: []func(*tls.Config){certificate.configure},
		}),
	})
	if err != nil {
		return err
	}

	view := &view{cache: manager.GetCache(), live: manager.GetAPIReader()}
	hook := &mutator{view: view, stopping: ctx}
	manager.GetWebhookServer().Register("/mutate", hook)
	ready := func(*http.Request) error {
		if !view.synced.Load() || certificate.current.Load() == nil || ctx.Err() != nil {
			return errors.New("not serving")
		}
		return nil
	}
	var silenced atomic.Bool
	err = errors.Join(
		manager.Add(view),
		certificate.manage(ctx, manager, options),
		addReporter(manager, view, &silenced),
		manager.AddHealthzCheck("alive", healthz.Ping),
		manager.AddReadyzCheck("serving", ready),
	)
	if err != nil {
		return err
	}

	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	context.AfterFunc(ctx, func() {
		defer stop()
		time.Sleep(options.Drain)
		silenced.Store(true)
		last, cancel := context.WithTimeout(running, signOffTime)
		defer cancel()
		if err := signOff(last, view, manager.GetClient()); err != nil {
			ctrl.Log.Error(err, "Cannot tell the policies that the webhook is gone")
		}
	})
	return manager.Start(running)
}

// cacheOptions keeps the cache to the objects, and the parts of them, that the controller reads.
func cacheOptions(options Options) cache.Options {
	ownNamespace := map[string]cache.Config{options.Namespace: {}}
	named := func(name string) fields.Selector { return fields.OneTermEqualSelector("metadata.name", name) }
	ofOwnService := labels.SelectorFromSet(labels.Set{discoveryv1.LabelServiceName: options.Name})
	return cache.Options{
		DefaultTransform: slim,
		NewInformer:      newPagingInformer,
		ByObject: map[client.Object]cache.ByObject{
			&corev1.Secret{}:             {Namespaces: ownNamespace, Field: named(options.Name)},
			&discoveryv1.EndpointSlice{}: {Namespaces: ownNamespace, Label: ofOwnService},
			&corev1.Event{}:              {Field: fields.ParseSelectorOrDie(health.KillEvents)},

			&admissionv1.MutatingWebhookConfiguration{}: {Field: named(admission.WebhookName)},
		},
	}
}
