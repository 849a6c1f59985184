package words_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/support/words"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestCount(t *testing.T) {
	for n, want := range []string{"0 probes", "1 probe", "2 probes"} {
		testkit.Equal(t, "count", want, words.Count(n, "probe"))
	}
}

func TestSlug(t *testing.T) {
	for text, want := range map[string]string{"Deployment/web_1": "deployment-web-1", "--a  é b--": "a-b", "*": ""} {
		testkit.Equal(t, text, want, words.Slug(text))
	}
}
