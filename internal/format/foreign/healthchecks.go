package foreign

import (
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

const checkByHand = "its health checks are not probes, so check them by hand"

var (
	composeFile = &model.UnreadCause{Code: "compose", Summary: "a Compose file", Hint: checkByHand}
	ecsTask     = &model.UnreadCause{Code: "ecs", Summary: "an ECS task", Hint: checkByHand}
)

// HealthChecks returns a document that describes containers for Compose or ECS, as unread.
func HealthChecks(doc *document.Document) []model.Unread {
	key, services := document.Entry(doc.Root, "services")
	for _, service := range document.Entries(services) {
		if document.Get(service, "image") != nil || document.Get(service, "build") != nil || document.Get(service, "healthcheck") != nil {
			return []model.Unread{{Position: doc.Position(key), What: "a Compose file", Cause: composeFile}}
		}
	}
	holders := []*document.Node{doc.Root, document.Get(doc.Root, "taskDefinition")}
	for _, resource := range document.Entries(document.Get(doc.Root, "Resources")) { // CloudFormation
		holders = append(holders, document.Get(resource, "Properties"))
	}
	for _, holder := range holders {
		for key := range document.Entries(holder) {
			if strings.EqualFold(document.Text(key), "containerDefinitions") {
				return []model.Unread{{Position: doc.Position(key), What: "an ECS task", Cause: ecsTask}}
			}
		}
	}
	return nil
}
