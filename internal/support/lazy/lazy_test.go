package lazy_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestAnExpressionIsCompiledOnce(t *testing.T) {
	digits := lazy.Regexp(`\d+`)
	first := digits()
	testkit.Equal(t, "match", "42", first.FindString("a42b"))
	testkit.Equal(t, "the same value", true, first == digits())
}

func TestNothingIsCompiledBeforeTheFirstCall(t *testing.T) {
	malformed := lazy.Regexp(`(`)
	defer func() { testkit.Equal(t, "the call panics", true, recover() != nil) }()
	malformed()
}
