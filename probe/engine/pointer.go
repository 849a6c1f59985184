package engine

import "k8s.io/utils/ptr"

// deref returns the value at an address, or the zero value for nil.
func deref[T any](p *T) T {
	var zero T
	return ptr.Deref(p, zero)
}

// nilIfZero returns the address of a copy of the value, or nil for the zero value.
func nilIfZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return ptr.To(value)
}

func nilIfEmpty[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return list
}

// clone returns the address of a copy of the value at p, or nil for nil.
func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return ptr.To(*p)
}

// unlessZero returns the address that it is given, or nil if the value there is zero.
func unlessZero[T comparable](p *T) *T {
	var zero T
	if p == nil || *p == zero {
		return nil
	}
	return p
}
