// Package knative compares probesmith with Knative's own defaulting, validation and Deployment.
// It is a module of its own, since Knative pins its own versions of the k8s.io modules. "make e2e" runs it.
package knative
