package model

import (
	"strings"

	"github.com/probesmith/probesmith/internal/policy"
)

// Ref names an object and its API.
type Ref struct {
	policy.Workload
	APIVersion string
}

// Group returns the API group.
func (r Ref) Group() string {
	group, _, _ := strings.Cut(r.APIVersion, "/")
	if group == r.APIVersion {
		return ""
	}
	return group
}

// Version returns the API version without the group.
func (r Ref) Version() string { return r.APIVersion[strings.LastIndex(r.APIVersion, "/")+1:] }

// IsCustom reports whether the API is not one of Kubernetes' own.
func (r Ref) IsCustom() bool {
	return strings.Contains(r.Group(), ".") && !strings.HasSuffix(r.Group(), ".k8s.io")
}
