package format_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestAFileThatDoesNotParseIsAnErrorOnlyIfItMatters(t *testing.T) {
	const (
		brokenProbe        = "spec:\n  livenessProbe: {timeoutSeconds: 5\n"
		templateWithProbe  = "{{ if .on }}\nlivenessProbe:\n  timeoutSeconds: 5\n{{ end }}\n"
		templateWithoutOne = "{{ if .on }}\nspec:\n  containers:\n    - name: app\n{{ end }}\n"
	)
	for name, tt := range map[string]struct {
		text             string
		walked, inUnread bool
		want             string
	}{
		"named, and about something else":  {text: "a: [", want: "an error"},
		"named, and a template":            {text: templateWithProbe, want: "an error"},
		"walked, and about something else": {text: "a: [", walked: true},
		"walked, with a probe":             {text: brokenProbe, walked: true, want: "an error"},
		"in a chart that is itself unread": {text: brokenProbe, walked: true, inUnread: true},
		"a template with a probe":          {text: templateWithProbe, walked: true, want: "unread at line 2, blocking: true"},
		"a template with only containers":  {text: templateWithoutOne, walked: true, want: "unread at line 3, blocking: false"},
	} {
		file := &format.File{File: &source.File{Name: "app.yaml", Text: []byte(tt.text), Walked: tt.walked}}
		file.InUnread = tt.inUnread
		var coverage format.Coverage
		coverage.AddUnparsed(file, errors.New("an error"))

		got := ""
		for _, err := range coverage.Unreadable {
			got += err.Error()
		}
		for _, unread := range coverage.Unread {
			got += fmt.Sprintf("unread at line %d, blocking: %v", unread.Position.Line, unread.Blocks())
		}
		testkit.Equal(t, name, tt.want, got)
	}
}

func TestATemplateAboutSomethingElseLeavesNothingUnread(t *testing.T) {
	file := &source.File{Name: "motd.j2", Text: []byte("Welcome to {{ host }}\n")}
	testkit.Equal(t, "entries", 0, len(format.UnreadIn(file, "a template", format.InTemplate)))
}

func TestAReadingWithNoUnitsOnlyTellsItsCoverage(t *testing.T) {
	var reading format.Reading = &format.NoUnits{Unread: []model.Unread{{What: "a chart"}}}
	testkit.Equal(t, "units", 0, len(reading.Sizes()))
	testkit.Equal(t, "has a unit", false, reading.Unit(0) != nil)
	testkit.Equal(t, "what is unread", "a chart", reading.Coverage().Unread[0].What)
}

func TestOnlyAVisibleFileIsPlain(t *testing.T) {
	isPlain := func(entry source.Entry) bool { return (&format.Entry{Entry: entry}).IsPlainFile() }
	testkit.Equal(t, "a file", true, isPlain(source.Entry{Kind: source.FileEntry}))
	testkit.Equal(t, "in a hidden folder", false, isPlain(source.Entry{Kind: source.FileEntry, Hidden: ".cache"}))
	testkit.Equal(t, "standard input", false, isPlain(source.Entry{Kind: source.StdinEntry}))
}
