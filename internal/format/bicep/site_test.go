package bicep

import (
	"testing"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// repairable is a site in a compiled template that has a fault with one right answer.
type repairable struct{ model.Site }

func (repairable) Repairs(engine.Kind, func(engine.Code) bool) []model.Repair {
	return []model.Repair{{Paths: []string{"httpGet.scheme"}}}
}

func TestARepairOfTheCompiledTemplateIsNotOffered(t *testing.T) {
	repairs := site{Site: repairable{}}.Repairs(engine.Liveness, func(engine.Code) bool { return true })
	testkit.Equal(t, "repairs", 0, len(repairs))
}
