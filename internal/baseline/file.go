package baseline

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// The names of the format.
const (
	APIVersion = "probesmith.dev/v1alpha1"
	Kind       = "Baseline"
)

type head struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

type stored struct {
	head
	Findings []storedEntry `json:"findings"`
}

// storedEntry is an entry that checks itself as it is read, so that a fault has a place.
type storedEntry struct{ entry Entry }

var errIncomplete = errors.New("a finding needs its rule and its fingerprint")

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (s *storedEntry) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if err := json.UnmarshalDecode(decoder, &s.entry); err != nil {
		return err
	}
	if s.entry.Rule == "" || len(s.entry.Fingerprint) != 2*fingerprintBytes {
		return &json.SemanticError{ByteOffset: decoder.InputOffset() - 1, Err: errIncomplete}
	}
	return nil
}

// Read returns the entries of a baseline. The error is a [source.Error].
func Read(file *source.File) ([]Entry, error) {
	var h head
	if err := json.Unmarshal(file.Text, &h); err != nil {
		return nil, locate(file, err)
	}
	atKey := func(key string) source.Position {
		return file.Position(max(bytes.Index(file.Text, []byte(`"`+key+`"`)), 0))
	}
	if h.Kind != Kind {
		return nil, source.Errorf(atKey("kind"), "this file is not a baseline: its kind must be %s", Kind)
	}
	if h.APIVersion != APIVersion {
		return nil, &source.Error{
			Position: atKey("apiVersion"),
			Message:  fmt.Sprintf("apiVersion is %q, and this release reads %s", h.APIVersion, APIVersion),
			Hint:     "use the probesmith that wrote it, or " + rewriteHint,
		}
	}
	var whole stored
	if err := json.Unmarshal(file.Text, &whole, json.RejectUnknownMembers(true)); err != nil {
		return nil, locate(file, err)
	}
	entries := make([]Entry, len(whole.Findings))
	for i := range entries {
		entries[i] = whole.Findings[i].entry
	}
	return entries, nil
}

const rewriteHint = "delete it and run lint --write-baseline"

// locate restates an error of the JSON decoder.
func locate(file *source.File, err error) error {
	var offset int64
	message := err.Error()
	if syntactic, is := errors.AsType[*jsontext.SyntacticError](err); is {
		offset = syntactic.ByteOffset
		message = "a baseline must be valid JSON: " + syntactic.Err.Error()
	} else if semantic, is := errors.AsType[*json.SemanticError](err); is {
		offset = semantic.ByteOffset
		message = describe(semantic)
	}
	at := file.Position(min(int(offset), len(file.Text)))
	return &source.Error{Position: at, Message: message, Hint: "correct it, or " + rewriteHint}
}

func describe(err *json.SemanticError) string {
	switch name := err.JSONPointer.LastToken(); {
	case errors.Is(err, errIncomplete):
		return errIncomplete.Error()
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Sprintf("a baseline has no field %q here", name)
	}
	return "this value has the wrong type for a baseline"
}

// Text returns the file for some entries. It has each once, on a line of its own and in a fixed order, which suits a diff and a merge.
func Text(entries []Entry) ([]byte, int, error) {
	entries = slices.SortedStableFunc(slices.Values(entries), func(a, b Entry) int {
		return cmp.Or(
			cmp.Compare(a.File, b.File),
			a.Workload.Compare(b.Workload),
			cmp.Compare(a.Container, b.Container),
			cmp.Compare(a.Probe, b.Probe),
			cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Fingerprint, b.Fingerprint),
		)
	})
	entries = slices.CompactFunc(entries, func(a, b Entry) bool { return a.Fingerprint == b.Fingerprint })
	text := fmt.Appendf(nil, `{"apiVersion": %q, "kind": %q, "findings": [`, APIVersion, Kind)
	for i := range entries {
		line, err := json.Marshal(&entries[i], jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
		if err != nil {
			return nil, 0, err
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, "\n  "...)
		text = append(text, line...)
	}
	return append(text, "\n]}\n"...), len(entries), nil
}
