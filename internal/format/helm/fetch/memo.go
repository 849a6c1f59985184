package fetch

import (
	"context"
	"errors"
	"sync"
)

// memo does the work for each key once, however many goroutines ask. It keeps a failure too, so that a server that is
// down is not asked again for each of its charts, unless the caller gave up. The zero value is ready for use.
type memo[K comparable, V any] struct {
	slots sync.Map
}

type slot[V any] struct {
	// turn is a lock that a context can give up waiting for.
	turn   chan struct{}
	isDone bool
	value  V
	err    error
}

func (m *memo[K, V]) get(ctx context.Context, key K, work func() (V, error)) (V, error) {
	stored, _ := m.slots.LoadOrStore(key, &slot[V]{turn: make(chan struct{}, 1)})
	s := stored.(*slot[V])
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		var none V
		return none, ctx.Err()
	}
	if !s.isDone {
		s.value, s.err = work()
		callerGaveUp := ctx.Err() != nil && !errors.Is(context.Cause(ctx), errTooSlow)
		s.isDone = s.err == nil || !callerGaveUp
	}
	return s.value, s.err
}
