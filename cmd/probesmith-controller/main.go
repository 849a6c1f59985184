// Command probesmith-controller applies ProbePolicies to pods as they are created.
package main

import (
	"flag"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/probesmith/probesmith/internal/cluster/controller"
	"github.com/probesmith/probesmith/internal/support/version"
)

// gcPercent is how far the heap grows between collections. Most of it is the cache, which stays, so Go's default of 100 wastes memory.
const gcPercent = 40

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	var options controller.Options
	flag.StringVar(&options.Namespace, "namespace", "probesmith", "the controller's own namespace")
	flag.StringVar(&options.Name, "name", "probesmith", "the name of its Service, Secret and Lease")
	flag.StringVar(&options.CertDir, "cert-dir", os.TempDir(), "a folder that the controller may write its certificate to")
	flag.IntVar(&options.WebhookPort, "webhook-port", 9443, "the port of the webhook")
	flag.StringVar(&options.HealthAddress, "health-address", ":8081", "where /healthz and /readyz are served")
	flag.StringVar(&options.MetricsAddress, "metrics-address", ":8080", "where /metrics is served")
	flag.DurationVar(&options.Drain, "drain", 5*time.Second, "how long to go on serving after SIGTERM")
	flag.Parse()

	logger := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil))
	ctrl.SetLogger(logger)
	klog.SetLogger(logger)
	logger.Info("Starting", "version", version.String())
	err := controller.Run(ctrl.SetupSignalHandler(), ctrl.GetConfigOrDie(), options)
	if err != nil {
		logger.Error(err, "Stopped")
		os.Exit(1)
	}
}
