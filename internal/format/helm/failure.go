package helm

import (
	"errors"
	"path"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// renderError is a template that fails.
type renderError struct {
	// template is nil if it is not known, and line is then zero.
	template *common.File
	line     int
	message  string
	// isPastLimit says that no value is likely to help.
	isPastLimit bool
}

func (e *renderError) Error() string { return e.message }

var (
	// templateLine matches the place in one of the engine's errors, and failure what required and fail report.
	templateLine = lazy.Regexp(`([^\s("]+/templates/[^\s:"]+):(\d+)`)
	failure      = lazy.Regexp(`(?s)^(?:execution|parse) error at \(.*?\): (.*)`)
	// innermostCall matches the last of the calls that an error leads through, with its expression and the cause.
	innermostCall = lazy.Regexp(`(?s)^.*executing "[^"]*" (at <.*?>:.*)`)
)

// explain finds the innermost place and the cause in the engine's error, which has them only as text.
func (s *session) explain(err error, rendering string) *renderError {
	text := strings.TrimSpace(err.Error())
	explained := &renderError{message: text, isPastLimit: errors.Is(err, errEndless) || errors.Is(err, errTooMuch)}
	if match := failure().FindStringSubmatch(text); match != nil {
		explained.message = match[1]
	} else if match := innermostCall().FindStringSubmatch(text); match != nil {
		explained.message = match[1]
	}
	explained.message = forReport(explained.message)
	for _, match := range templateLine().FindAllStringSubmatch(text, -1) {
		if !strings.HasSuffix(match[1], driverName) {
			rendering = match[1]
			explained.line, _ = strconv.Atoi(match[2])
		}
	}
	eachChart(s.chart, nil, func(c *chart.Chart, _ document.Path) {
		for _, file := range c.Templates {
			if path.Join(c.ChartFullPath(), file.Name) == rendering {
				explained.template = file
			}
		}
	})
	return explained
}

// quotedTemplate matches where the engine quotes a string that it was given for tpl, and callWithText a call
// with a string among its arguments. Either may hold anything.
var (
	quotedTemplate = lazy.Regexp(`(execution for|cannot parse template) "(?:[^"\\]|\\.)*"`)
	callWithText   = lazy.Regexp("at <([^\"`>]*)[\"`].*?>:")
)

// forReport makes one short line of an outside message, with no secret in it.
func forReport(message string) string {
	const longest = 240
	message = quotedTemplate().ReplaceAllString(message, "$1 a string")
	message = strings.Join(strings.Fields(message), " ")
	message = callWithText().ReplaceAllString(message, "at <$1...>:")
	message = secret.InText(message)
	if len(message) > longest {
		return strings.ToValidUTF8(message[:longest], "") + "..."
	}
	return message
}
