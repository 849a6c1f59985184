package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// jsonWriter writes an object whose lists have one item a line, which suits
// grep and a diff. It keeps the first error for close.
type jsonWriter struct {
	out     *bufio.Writer
	scratch bytes.Buffer
	encoder *json.Encoder
	items   int
	err     error
}

func newJSONWriter(w io.Writer) *jsonWriter {
	j := &jsonWriter{out: bufio.NewWriterSize(w, 1<<16)}
	j.encoder = json.NewEncoder(&j.scratch)
	j.encoder.SetEscapeHTML(false)
	return j
}

// raw writes punctuation, and starts a new list.
func (j *jsonWriter) raw(text string) {
	j.out.WriteString(text)
	j.items = 0
}

func writeValue[T any](j *jsonWriter, value *T) {
	j.scratch.Reset()
	err := j.encoder.Encode(value)
	if j.err == nil {
		j.err = err
	}
	j.out.Write(bytes.TrimSuffix(j.scratch.Bytes(), []byte("\n")))
}

func writeItem[T any](j *jsonWriter, item *T) {
	if j.items > 0 {
		j.out.WriteString(",")
	}
	j.items++
	j.out.WriteString("\n  ")
	writeValue(j, item)
}

func (j *jsonWriter) close(text string) error {
	j.raw(text + "\n")
	if j.err != nil {
		return j.err
	}
	return j.out.Flush()
}

type jsonFinding struct {
	Rule        string          `json:"rule"`
	Severity    engine.Severity `json:"severity"`
	Rejected    bool            `json:"rejected"`
	Message     string          `json:"message"`
	Hint        string          `json:"hint"`
	File        string          `json:"file"`
	Line        int             `json:"line"`
	Column      int             `json:"column"`
	Workload    model.Workload  `json:"workload"`
	Container   string          `json:"container"`
	Probe       string          `json:"probe"`
	Field       string          `json:"field"`
	Fixable     bool            `json:"fixable"`
	Fingerprint string          `json:"fingerprint"`
	*model.Comparison
}

// JSON writes the findings for a program.
func (r *Findings) JSON(w io.Writer) error {
	j := newJSONWriter(w)
	j.raw(`{"findings": [`)
	var item jsonFinding
	for i := range r.List {
		f := &r.List[i]
		item = jsonFinding{
			Rule:        f.Rule,
			Severity:    f.Severity,
			Rejected:    f.Rejected,
			Message:     f.Message,
			Hint:        f.Hint,
			File:        f.Position.File,
			Line:        f.Position.Line,
			Column:      f.Position.Column,
			Workload:    f.Workload,
			Container:   f.Container,
			Probe:       f.Probe,
			Field:       f.Field,
			Fixable:     f.Fixable,
			Fingerprint: f.Fingerprint,
			Comparison:  f.Comparison,
		}
		writeItem(j, &item)
	}
	j.raw("],\n ")
	writeUnread(j, r.Unread)
	j.raw(",\n \"hidden\": ")
	writeValue(j, &r.Hidden)
	j.raw(",\n \"checked\": ")
	writeValue(j, &r.Checked)
	return j.close("}")
}
