package report

import (
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/version"
	"github.com/probesmith/probesmith/probe/engine"
)

// These are the parts of SARIF 2.1.0 that are used.
type (
	sarifText struct {
		Text string `json:"text"`
	}
	sarifRule struct {
		ID            string    `json:"id"`
		Short         sarifText `json:"shortDescription"`
		Full          sarifText `json:"fullDescription"`
		Help          sarifText `json:"help"`
		Configuration struct {
			Level string `json:"level"`
		} `json:"defaultConfiguration"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId,omitempty"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations,omitempty"`
		Fingerprints sarifFingerprints `json:"partialFingerprints,omitzero"`
	}
	sarifFingerprints struct {
		Own string `json:"probesmith/v1"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region,omitzero"`
		} `json:"physicalLocation"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn,omitempty"`
		EndColumn   int `json:"endColumn,omitempty"`
	}
)

func sarifLevel(s engine.Severity) string {
	if s == engine.SeverityInfo {
		return "note"
	}
	return string(s)
}

// SARIF writes the findings for a code scanning service. It quotes no source.
func (r *Findings) SARIF(w io.Writer) error {
	j := newJSONWriter(w)
	j.raw(`{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",` + "\n")
	j.raw(` "runs": [{"columnKind": "unicodeCodePoints", "tool": {"driver": {"name": "probesmith", "version": `)
	writeValue(j, new(version.String()))
	j.raw(`, "rules": [`)
	for _, rule := range r.Rules {
		item := sarifRule{
			ID:    rule.Name,
			Short: sarifText{rule.Summary},
			Full:  sarifText{rule.Reason},
			Help:  sarifText{rule.Hint},
		}
		item.Configuration.Level = sarifLevel(rule.Severity)
		writeItem(j, &item)
	}

	uris := map[string]string{}
	uriOf := func(file string) string {
		if uris[file] == "" {
			uris[file] = fileURI(r.Paths.Of(file))
		}
		return uris[file]
	}
	writeResult := func(f *model.Finding) {
		writeItem(j, newSARIFResult(f, uriOf))
	}
	j.raw("]}},\n \"invocations\": [{\"executionSuccessful\": ")
	writeValue(j, new(len(r.Unreadable) == 0 && !r.Strictness.Fails(r.Unread)))
	j.raw(`, "toolExecutionNotifications": [`)
	for _, err := range r.Unreadable {
		writeResult(new(model.FindingFromError(err)))
	}
	for i := range r.Unread {
		writeResult(r.Strictness.finding(&r.Unread[i]))
	}
	j.raw("]}],\n \"results\": [")
	for i := range r.List {
		writeResult(&r.List[i])
	}
	return j.close("]}]}")
}

// newSARIFResult presents a finding.
func newSARIFResult(f *model.Finding, uriOf func(file string) string) *sarifResult {
	result := &sarifResult{RuleID: f.Rule, Level: sarifLevel(f.Severity), Message: sarifText{sarifEscapes.Replace(sentence(f))}}
	result.Fingerprints.Own = f.Fingerprint
	at := inRepository(f)
	if at.File == "" {
		return result
	}
	var location sarifLocation
	location.Physical.Artifact.URI = uriOf(at.File)
	if at.Line > 0 {
		location.Physical.Region = sarifRegion{StartLine: at.Line, StartColumn: at.Column, EndColumn: at.Column + f.Excerpt.Columns}
	}
	result.Locations = []sarifLocation{location}
	return result
}

// In a SARIF message, "[text](uri)" is a link.
var sarifEscapes = strings.NewReplacer("](", `\](`)

// sentence returns all of a finding as one text, for a format with no fields for the rest.
func sentence(f *model.Finding) string {
	text := f.Message
	if subject := Subject(f.Workload, f.Container, f.Probe); subject != "" {
		text = subject + ": " + text
	}
	if f.Hint != "" {
		text += ". Hint: " + f.Hint
	}
	return text
}

func fileURI(file string) string {
	uri := url.URL{Path: filepath.ToSlash(file)}
	if filepath.IsAbs(file) {
		uri.Scheme = "file"
		uri.Path = "/" + strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
