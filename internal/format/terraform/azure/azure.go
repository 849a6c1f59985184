// Package azure has the Terraform resource types that declare Azure Container Apps.
package azure

import (
	"strings"

	"github.com/probesmith/probesmith/internal/format/terraform"
	"github.com/probesmith/probesmith/internal/platform/containerapps"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
	"github.com/probesmith/probesmith/probe/engine"
)

// Types returns them all.
func Types() terraform.Types {
	return terraform.Types{
		azurerm{name: "azurerm_container_app", kind: containerapps.KindApp},
		azurerm{name: "azurerm_container_app_job", kind: containerapps.KindJob},
		azapi{name: "azapi_resource"},
		azapi{name: "azapi_update_resource", isUpdate: true},
	}
}

// azurerm is a type whose probes are blocks with the provider's own names.
type azurerm struct{ name, kind string }

func (t azurerm) Name() string { return t.name }

func (t azurerm) Pod(instance *terraform.Instance) *shape.Pod {
	values := instance.Values(bearingOnProbes.Wants)
	if instance.IsPlanned && values != nil {
		dropUnwritable(values)
	}
	instance.Workload.Kind = t.kind
	return containerapps.ReadProvider(&instance.Resource, instance.Provider(containerapps.ProviderName), values)
}

var bearingOnProbes = terraform.PartsOfBlocks{
	"resource":  {"template", "ingress"},
	"ingress":   {"target_port"},
	"template":  {"container"},
	"container": {"name", "image", "cpu"},
}

// dropUnwritable removes from each probe what a plan lists although nobody could have written it.
func dropUnwritable(n *evaluated.Node) {
	for _, k := range engine.Kinds() {
		for _, probe := range document.Items(document.Get(n, containerapps.ProbeBlock(k))) {
			document.MapBuilder{Node: probe}.Delete(containerapps.Attributes[engine.FieldGracePeriod])
		}
	}
	for _, child := range n.Content {
		dropUnwritable(child)
	}
}

// azapi is a type that declares any of Azure's resources, with a body in ARM's shape.
type azapi struct {
	name string
	// isUpdate says that the body has only the properties that are to change.
	isUpdate bool
}

func (t azapi) Name() string { return t.name }

func (t azapi) Pod(instance *terraform.Instance) *shape.Pod {
	instance.Workload.Kind = containerapps.KindOf(evaluated.Text(instance.Attribute("type")))
	if instance.Workload.Kind == "" {
		return nil
	}
	body := instance.JSON("body")
	if body == nil || (t.isUpdate && evaluated.Get(body, "properties", "template", "containers") == nil) {
		return nil
	}
	return containerapps.ReadARM(&instance.Resource, "body.", body)
}

// IgnoredChanges implements [terraform.ChangeIgnorer].
func (azapi) IgnoredChanges(instance *terraform.Instance) (setting string, paths []tfconfig.Path) {
	setting = "ignore_body_changes"
	for _, item := range document.Items(instance.Attribute(setting)) {
		if dotted := evaluated.Text(item); dotted != "" {
			paths = append(paths, strings.Split("body."+dotted, "."))
		}
	}
	return setting, paths
}
