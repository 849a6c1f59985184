package arm

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

const deploymentType = "Microsoft.Resources/deployments"

func (r *reader) isDeployment(resource *node) bool {
	return strings.EqualFold(document.Text(r.get(resource, "type")), deploymentType)
}

// inside returns the environment of a deployment's nested template. Unless that has a scope of its own, it is the deployment's.
func (e environment) inside(deployment *node) environment {
	properties := e.get(deployment, "properties")
	asksForOwnScope := strings.EqualFold(document.Text(e.get(properties, "expressionEvaluationOptions", "scope")), "inner")
	if !asksForOwnScope && e.get(e.template, "languageVersion") == nil {
		return e
	}
	return environment{scope: &scope{
		reader:   e.reader,
		template: e.get(properties, "template"),
		caller:   &e,
		passed:   e.get(properties, sectionParameters),
	}}
}

// outputOfDeployment works out reference(DEPLOYMENT).outputs.NAME.value for a deployment of the same template.
// It returns the members that are left to take of that. For any other expression it returns nil and all its members.
func (e environment) outputOfDeployment(x *expression) (*node, []*expression) {
	isOutput := x.function == "reference" && len(x.arguments) > 0 && len(x.members) >= 3 &&
		strings.EqualFold(x.members[0].text(), "outputs") && strings.EqualFold(x.members[2].text(), "value")
	if !isOutput {
		return nil, x.members
	}
	deployment := e.findDeployment(x.arguments[0])
	output := e.get(deployment, "properties", "template", "outputs", x.members[1].text())
	if output == nil {
		return nil, x.members
	}
	if e.deployments == nil {
		e.deployments = map[*node]environment{}
	}
	if e.deployments[deployment].scope == nil {
		e.deployments[deployment] = environment{scope: e.scope}.inside(deployment)
	}
	return e.deployments[deployment].valueOfOutput(output), x.members[3:]
}

func (e environment) valueOfOutput(output *node) *node {
	if loop := e.get(output, "copy"); loop != nil {
		return e.withoutSecrets(e.valueOfLoop(loop), output)
	}
	return e.withoutSecrets(e.value(e.get(output, "value")), output)
}

// findDeployment returns the one that a symbolic name, a name or a resource ID stands for. It is nil for one in a loop.
func (e environment) findDeployment(target *expression) *node {
	if count := len(target.arguments); strings.HasSuffix(target.function, "resourceid") && count >= 2 {
		if !strings.EqualFold(target.arguments[count-2].text(), deploymentType) {
			return nil
		}
		target = target.arguments[count-1]
	}
	name := e.evaluate(target)
	resources := e.get(e.template, "resources")
	candidates := []*node{e.get(resources, document.Text(name))}
	if items := document.Items(resources); items != nil {
		e.spend(len(items))
		candidates = slices.DeleteFunc(slices.Clone(items), func(resource *node) bool {
			return !e.isDeployment(resource) || e.compare(e.value(e.get(resource, "name")), name) != same
		})
	}
	if len(candidates) != 1 || !e.isDeployment(candidates[0]) || e.get(candidates[0], "copy") != nil {
		return nil
	}
	return candidates[0]
}
