// Package foreign recognises what can hold probes or health checks and is not read, so that it is reported as unread.
package foreign

import (
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/format"
)

// templateEndings are those of the files that only their own tool can read.
var templateEndings = []string{
	".j2", ".jinja", ".jinja2", ".tpl", ".tmpl", ".gotmpl", ".tftpl", ".erb", ".ejs", ".mustache",
	".envsubst", ".template", ".yaml.in", ".yml.in", ".jsonnet", ".libsonnet", ".cue",
}

// Format is those files.
type Format struct{}

// Name implements [format.Format].
func (Format) Name() string { return "templates" }

// Wants implements [format.Format].
func (Format) Wants(fileName string) bool {
	fileName = strings.ToLower(fileName)
	return slices.ContainsFunc(templateEndings, func(ending string) bool { return strings.HasSuffix(fileName, ending) })
}

// Claims implements [format.Format]. It leaves a template that is named, since that may well parse as it stands.
func (f Format) Claims(file *format.File) bool { return file.Walked && f.Wants(file.Name) }

// Read implements [format.Format].
func (Format) Read(in *format.Input) format.Reading {
	reading := &format.NoUnits{}
	for _, file := range in.Files {
		if !file.InUnread {
			reading.Unread = append(reading.Unread, format.UnreadIn(file.File, "a template", format.InTemplate)...)
		}
	}
	return reading
}
