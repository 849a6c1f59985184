package arm

import (
	"cmp"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform/containerapps"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// The causes for which a resource of a template stays unread.
var (
	linkedTemplate = &model.UnreadCause{
		Code:    "module",
		Summary: "a linked or computed ARM template",
		Hint:    "give that template, with its parameters in --var-file",
	}
	settingsForLinkedTemplate = &model.UnreadCause{
		Code:        "module-settings",
		Summary:     "probe settings given to a linked or computed ARM template",
		Hint:        linkedTemplate.Hint,
		HasSettings: true,
	}
	leftOut = &model.UnreadCause{
		Code:    "not-deployed",
		Summary: "a container app or job whose condition is false or whose loop is empty",
		Hint:    "give the parameters that switch it on with --var-file",
	}
)

// survey goes through a template as it is written. It notes the resources that lead to an app, and reports whether there are any.
// It lists the others as unread if they bear on probes.
func (r *reader) survey(template *node) (hasApp bool) {
	for _, resource := range r.resourcesOf(template) {
		if r.surveyResource(template, resource) {
			r.isDeployed[resource] = false
			hasApp = true
		}
	}
	return hasApp
}

func (r *reader) surveyResource(template, resource *node) (leadsToApp bool) {
	nested := r.get(resource, "properties", "template")
	switch {
	case document.IsTrue(r.get(resource, "existing")):
	case r.kindOf(resource) != "":
		return true
	case !r.isDeployment(resource):
		r.listIfHasProbe(resource)
	case document.TypeOf(nested) == document.Map:
		return r.survey(nested)
	case r.isLoadedWithoutApp(template, nested):
	case r.givesProbes(r.get(resource, "properties", sectionParameters)):
		r.list(resource, settingsForLinkedTemplate)
	default:
		r.list(resource, linkedTemplate)
	}
	return false
}

// isLoadedWithoutApp reports whether a nested template is a variable, as one that Bicep loads from a file is, and has no app.
func (r *reader) isLoadedWithoutApp(template, nested *node) bool {
	if !isExpression(nested) {
		return false
	}
	references := r.parse(nested).references
	if len(references) != 1 || references[0].section != sectionVariables {
		return false
	}
	loaded := r.get(template, sectionVariables, references[0].name)
	if loaded == nil || isExpression(loaded) || !r.chargeTree(loaded) {
		return false
	}
	return !containerapps.NamesARMType(appendJSON(nil, loaded))
}

// givesProbes reports whether a tree has a probe in ARM's shape.
func (r *reader) givesProbes(n *node) bool {
	if n == nil {
		return false
	}
	if cmp.Or(r.get(n, "httpGet"), r.get(n, "tcpSocket")) != nil {
		return true
	}
	for _, part := range n.Content {
		if r.givesProbes(part) {
			return true
		}
	}
	return false
}

func (r *reader) listIfHasProbe(resource *node) {
	if shape.HasProbe(resource) {
		r.list(resource, shape.UnsupportedResource)
	}
}

func (r *reader) list(resource *node, why *model.UnreadCause) {
	unread := model.Unread{Position: r.locate(resource), What: document.Text(r.get(resource, "type")), Cause: why}
	r.unit.Unread = append(r.unit.Unread, unread)
}

// listLeftOut lists as unread each resource that was reached, and has had no instance.
func (r *reader) listLeftOut() {
	isListed := map[*node]bool{}
	for _, resource := range r.reached {
		if !r.isDeployed[resource] && !isListed[resource] {
			isListed[resource] = true
			r.list(resource, leftOut)
		}
	}
}
