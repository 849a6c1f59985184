package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/testkit"
)

// The kubelet and try would also agree on a server that did none of this.
func TestThePathChoosesTheAnswer(t *testing.T) {
	for path, want := range map[string]string{
		"/":                     "200",
		"/status/503":           "503",
		"/hops/2":               "302 /hops/1",
		"/hops/0":               "200",
		"/to?http://HOST:8081/": "302 http://shop:8081/",
		"/host/shop:8080":       "200",
		"/host/other":           "400",
		"/nowhere":              "404",
	} {
		answer := httptest.NewRecorder()
		serve(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://shop:8080"+path, nil))
		testkit.Equal(t, path, want, strings.TrimSpace(fmt.Sprint(answer.Code, " ", answer.Header().Get("Location"))))
	}
}
