// Package builtin lists the formats, the Terraform resource types and the platforms. Nothing else knows which there are.
package builtin

import (
	"slices"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/arm"
	"github.com/probesmith/probesmith/internal/format/bicep"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/foreign"
	"github.com/probesmith/probesmith/internal/format/gitops"
	"github.com/probesmith/probesmith/internal/format/helm"
	"github.com/probesmith/probesmith/internal/format/kustomize"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/format/terraform"
	"github.com/probesmith/probesmith/internal/format/terraform/azure"
	"github.com/probesmith/probesmith/internal/format/terraform/google"
	tfkubernetes "github.com/probesmith/probesmith/internal/format/terraform/kubernetes"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/platform/cloudrun"
	"github.com/probesmith/probesmith/internal/platform/containerapps"
	"github.com/probesmith/probesmith/internal/platform/knative"
	"github.com/probesmith/probesmith/internal/platform/kubernetes"
	"github.com/probesmith/probesmith/internal/platform/kubevirt"
)

// Set is what a run can read, and judge.
type Set struct {
	// Formats returns the list, in the order of reports. A later format takes a file from an earlier one.
	Formats   func(profiles *profile.Catalog) []format.Format
	Platforms []platform.Platform
}

// All returns the set that the command has.
func All() Set {
	return Set{Formats: formats, Platforms: platforms}
}

// Cloud Run stands before Knative, since it takes those of Knative's objects that are meant for it.
var platforms = []platform.Platform{
	kubernetes.Platform{},
	containerapps.New(),
	cloudrun.New(),
	knative.New(),
	kubevirt.New(),
}

func formats(profiles *profile.Catalog) []format.Format {
	resourceTypes := slices.Concat(
		azure.Types(),
		google.Types(),
		tfkubernetes.Types(profiles),
	)
	manifests := documents.Format{
		Profiles: profiles,
		Hosts:    platform.Hosts(platforms),
		Others: []format.Document{
			arm.Format{},
			terraform.Plan{Types: resourceTypes},
		},
		Installers: []documents.Installer{
			gitops.HelmRelease{},
			gitops.Application{},
		},
	}
	return []format.Format{
		manifests,
		helm.Format{Documents: manifests, UsedBy: gitops.UsedCharts},
		terraform.Format{Types: resourceTypes},
		bicep.Format{},
		foreign.Format{},
		kustomize.Format{Documents: manifests},
	}
}
