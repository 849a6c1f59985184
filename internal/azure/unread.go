package azure

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// The causes for which something in Terraform or in an ARM template stays unread.
var (
	unsupportedResource = &model.UnreadCause{
		Code:        "unsupported-resource",
		Summary:     "probe settings in a resource that is no Container App",
		Hint:        "for what runs in Kubernetes, use --live",
		HasSettings: true,
	}
	settingsForModule = &model.UnreadCause{
		Code:        "module-settings",
		Summary:     "probe settings given to a Terraform module that is not among the inputs",
		Hint:        "give the output of terraform show -json",
		HasSettings: true,
	}
	otherModule = &model.UnreadCause{
		Code:    "module",
		Summary: "a Terraform module that is not among the inputs",
		Hint:    "give the output of terraform show -json",
	}
	runsContainers = &model.UnreadCause{
		Code:    "terraform-resource",
		Summary: "a Terraform resource that may yield probes or health checks",
		Hint:    "for what runs in Kubernetes, use --live",
	}
)

// containerResources are the types that run containers which are described somewhere else, or get probes that are not written.
var containerResources = []string{
	"helm_release", "kubectl_manifest", "kubernetes_manifest", "aws_ecs_task_definition",
	"google_cloud_run_service", "google_cloud_run_v2_service",
}

// unreadBlock returns a block that is no app as unread, if it bears on probes.
func (given *Module) unreadBlock(file *source.File, block *hclsyntax.Block) []model.Unread {
	unread := model.Unread{Position: position(block.TypeRange), What: strings.Join(block.Labels, ".")}
	hasSettings := func() bool { return clue.ProbeSetting(block.Range().SliceBytes(file.Text)) >= 0 }
	switch {
	case block.Type == "module" && !given.includes(block):
		unread.What, unread.Cause = "module."+unread.What, otherModule
		if hasSettings() {
			unread.Cause = settingsForModule
		}
	case block.Type != "resource" || len(block.Labels) != 2:
		return nil
	case hasSettings():
		unread.Cause = unsupportedResource
	case slices.Contains(containerResources, block.Labels[0]):
		unread.Cause = runsContainers
	default:
		return nil
	}
	return []model.Unread{unread}
}

// includes reports whether a module call leads to a folder among the inputs.
func (given *Module) includes(call *hclsyntax.Block) bool {
	from := call.Body.Attributes["source"]
	return from != nil && slices.Contains(given.calls, known(constant(from.Expr)))
}

// noteIfItHasProbes lists a resource of an ARM template or a plan as unread, if it has a probe.
func (d *documentText) noteIfItHasProbes(resource *node, what string) {
	if hasProbe(resource) {
		d.unread = append(d.unread, model.Unread{Position: d.doc.Position(resource), What: what, Cause: unsupportedResource})
	}
}

func hasProbe(n *node) bool {
	for key, value := range document.Entries(n) {
		_, named := clue.KindIn(document.Text(key))
		if (named && namesProbe(document.Text(key)) && len(value.Content) > 0) || hasProbe(value) {
			return true
		}
	}
	return slices.ContainsFunc(document.Items(n), hasProbe)
}
