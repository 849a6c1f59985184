package api_test

import (
	"testing"

	"github.com/probesmith/probesmith/examples/operator/api"
	"github.com/probesmith/probesmith/probe/probetest"
	"github.com/probesmith/probesmith/probe/schema"
)

func TestGeneratedCRDAndREADMEHaveTheRealDefaults(t *testing.T) {
	bindings := []schema.Binding{
		{Path: "spec.frontend", Defaults: api.FrontendDefaults},
		{Path: "spec.cache", Defaults: api.CacheDefaults},
	}
	probetest.CheckCRD(t, "../config/example.probesmith.dev_shops.yaml", bindings...)
	probetest.CheckPage(t, "../README.md", bindings...)
}
