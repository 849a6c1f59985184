package terraform

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/tfconfig"
)

// The causes for which a block stays unread.
var (
	settingsForModule = &model.UnreadCause{
		Code:        "module-settings",
		Summary:     "probe settings given to a Terraform module that is not installed",
		Hint:        "run terraform init, or give the output of terraform show -json",
		HasSettings: true,
	}
	otherModule = &model.UnreadCause{
		Code:    "module",
		Summary: "a Terraform module that is not installed",
		Hint:    "run terraform init, or give the output of terraform show -json",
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
}

// unreadIn returns a block that has yielded no pod as unread, if it bears on probes.
func unreadIn(block tfconfig.Block) []model.Unread {
	unread := model.Unread{Position: block.Position(), What: strings.Join(block.Labels, ".")}
	hasSettings := func() bool { return clue.ProbeSetting(block.Text()) >= 0 }
	switch {
	case block.IsCall():
		unread.What = "module." + unread.What
		unread.Cause = otherModule
		if hasSettings() {
			unread.Cause = settingsForModule
		}
	case !block.IsResource():
		return nil
	case hasSettings():
		unread.Cause = shape.UnsupportedResource
	case slices.Contains(containerResources, block.Labels[0]):
		unread.Cause = runsContainers
	default:
		return nil
	}
	return []model.Unread{unread}
}
