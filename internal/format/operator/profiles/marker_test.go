package profiles_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/format/operator/profiles"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestResourcesBehind(t *testing.T) {
	shop := model.Ref{Workload: model.Workload{Kind: "Shop", Name: "a"}, APIVersion: "example.com/v1"}
	pooler := model.Workload{Kind: "Pooler", Name: "p"}
	ofPooler := map[string]string{"cnpg.io/poolerName": "p"}
	ofZalando := map[string]string{"application": "spilo", "cluster-name": "db"}
	for _, tt := range []struct {
		kind   string
		owner  model.Ref
		labels map[string]string
		want   []model.Workload
	}{
		{"Deployment", shop, ofPooler, []model.Workload{shop.Workload, pooler}},
		{"Deployment", model.Ref{}, ofPooler, nil},
		{"Job", shop, ofPooler, nil},
		{"StrimziPodSet", model.Ref{}, ofPooler, []model.Workload{pooler}},
		{"StatefulSet", model.Ref{}, ofZalando, []model.Workload{{Kind: "postgresql", Name: "db"}}},
	} {
		testkit.Equal(t, tt.kind, tt.want, profiles.ResourcesBehind(model.Workload{Kind: tt.kind}, tt.owner, tt.labels))
	}
}
