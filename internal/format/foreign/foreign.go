// Package foreign recognises what can hold probes or health checks and is not read, so that it is reported as unread.
package foreign

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// language is a kind of file that only its own tool can read.
type language struct {
	endings []string
	what    string
	// cause is for a file with probe settings, or one that is named.
	cause *model.UnreadCause
}

var languages = []language{
	{
		endings: []string{".bicep"},
		what:    "Bicep",
		cause: &model.UnreadCause{
			Code:        "bicep",
			Summary:     "Bicep",
			Hint:        "run az bicep build --file on it, and give the JSON that comes out",
			HasSettings: true,
		},
	},
	{
		endings: []string{
			".j2", ".jinja", ".jinja2", ".tpl", ".tmpl", ".gotmpl", ".tftpl", ".erb", ".ejs", ".mustache",
			".envsubst", ".template", ".yaml.in", ".yml.in", ".jsonnet", ".libsonnet", ".cue",
		},
		what:  "a template",
		cause: format.InTemplate,
	},
}

// languageOf returns nil for a file in none of the languages.
func languageOf(name string) *language {
	name = strings.ToLower(name)
	for i := range languages {
		if slices.ContainsFunc(languages[i].endings, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
			return &languages[i]
		}
	}
	return nil
}

// Format is the files in those languages.
type Format struct{}

// Name implements [format.Format].
func (Format) Name() string { return "templates" }

// Wants implements [format.Format].
func (Format) Wants(fileName string) bool { return languageOf(fileName) != nil }

// Claims implements [format.Format]. It leaves a template that is named, since that may well parse as it stands.
func (Format) Claims(file *format.File) bool {
	language := languageOf(file.Name)
	return language != nil && (file.Walked || language.cause != format.InTemplate)
}

// Read implements [format.Format].
func (Format) Read(in *format.Input) format.Reading {
	reading := &format.NoUnits{}
	for _, file := range in.Files {
		switch language := languageOf(file.Name); {
		case !file.Walked:
			named := model.Unread{Position: source.Position{File: file.Name}, What: language.what, Cause: language.cause, Named: true}
			reading.Unread = append(reading.Unread, named)
		case !file.InUnread:
			reading.Unread = append(reading.Unread, format.UnreadIn(file.File, language.what, language.cause)...)
		}
	}
	return reading
}
