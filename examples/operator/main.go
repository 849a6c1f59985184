// Command operator is a small operator that takes its probe overrides from probesmith's library.
package main

import (
	"log"
	"log/slog"

	"github.com/go-logr/logr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/probesmith/probesmith/examples/operator/controller"
)

func main() {
	ctrl.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))
	manager, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{Metrics: server.Options{BindAddress: "0"}})
	if err != nil {
		log.Fatal(err)
	}
	err = controller.Add(manager)
	if err != nil {
		log.Fatal(err)
	}
	err = manager.Start(ctrl.SetupSignalHandler())
	if err != nil {
		log.Fatal(err)
	}
}
