// Package probe merges overrides into container health probes, and says where
// each resulting value came from and what it means in seconds.
//
// The package does no I/O. No function changes its arguments, and all are safe
// to call from several goroutines.
package probe
