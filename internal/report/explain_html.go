package report

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html"
	"io"
	"strconv"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/support/term"
)

var (
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// markup is HTML that the program wrote. A string variable does not convert to
// it by itself, so users' text can reach the page only through htmlPage.text.
// html/template would give the same safety at several times the cost of the parse.
type markup string

type htmlPage struct{ out *bufio.Writer }

func (h htmlPage) raw(m markup) { h.out.WriteString(string(m)) }

// text writes escaped text between two pieces of markup.
func (h htmlPage) text(open markup, text string, closer markup) {
	h.raw(open)
	h.out.WriteString(html.EscapeString(term.Safe(text)))
	h.raw(closer)
}

// HTML writes the explanation as one page that needs nothing else.
func (e *Explanation) HTML(w io.Writer) error {
	h := htmlPage{bufio.NewWriterSize(w, 1<<16)}
	var counts model.Counts
	for _, pod := range e.Pods {
		counts = counts.Plus(model.Tally(pod.Findings))
	}
	h.head()
	h.raw("<body>\n<header><h1>Probes explained</h1>")
	h.text("<p>", e.Checked.String()+": "+counts.String(), "</p>")
	h.raw(filterForm + "</header><main>")
	if e.Diagnoses != nil {
		h.diagnoses(e.Diagnoses)
	}
	h.overview(e.rows())
	h.raw(`<div id="details">` + timelineLegend)
	h.text("", e.kubeletLag(), "</p>\n")
	for i, pod := range e.Pods {
		h.pod(pod, i)
	}
	h.raw("</div>")
	for i := range e.CRDs {
		h.crd(&e.CRDs[i])
	}
	h.unread(e.Unread)
	h.raw("</main><script>" + markup(pageScript) + "</script></body></html>\n")
	return h.out.Flush()
}

const filterForm markup = `<form role="search">` +
	`<input id="filter" type="search" placeholder="Workload, container, file or rule" aria-label="Filter">` +
	`<select id="severity" aria-label="Severity">` +
	`<option value="">All probes</option>` +
	`<option value=".error">With errors</option>` +
	`<option value=".error,.warning">With errors or warnings</option>` +
	`</select><output id="shown" aria-live="polite"></output></form>`

const timelineLegend markup = `<p class="legend">Timelines show a container that never turns healthy:` +
	`<i class="waits"></i>waits` +
	`<i class="fails"></i>fails` +
	`<i class="kills"></i>kills` +
	`<i class="held"></i>held back by the startup probe.`

// head starts the page. Its security policy lets no script run but the page's own, and loads nothing.
func (h htmlPage) head() {
	hash := sha256.Sum256([]byte(pageScript))
	h.raw("<!doctype html>\n")
	h.raw(`<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">` + "\n")
	h.text(`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-`,
		base64.StdEncoding.EncodeToString(hash[:]), `'">`)
	h.raw("\n<title>Probes explained</title>\n<style>" + markup(pageStyle) + "</style>")
	h.raw("<noscript><style>#details { display: block; } form { display: none; }</style></noscript></head>")
}

func (h htmlPage) crd(crd *CRD) {
	h.text("<section><h2>", "CustomResourceDefinition/"+crd.Name, "</h2>")
	for _, line := range crd.describe() {
		h.text("<div>", line, "</div>")
	}
	h.raw("</section>\n")
}

func (h htmlPage) unread(unread []model.Unread) {
	if len(unread) == 0 {
		return
	}
	h.raw("<aside><h2>Not read</h2>")
	for _, f := range FailNone.Summarize(unread) {
		h.text("<p>", sentence(&f), "</p>")
	}
	h.raw("</aside>\n")
}

func (h htmlPage) pod(pod *Pod, index int) {
	h.text(`<section id="w`, strconv.Itoa(index), `">`)
	h.text("<h2>", pod.title(), " ")
	h.text("<small>", pod.Position.File, "</small></h2>")
	for _, note := range pod.Notes {
		h.text("<p>Note: ", note, "</p>")
	}
	for i := range pod.Findings {
		h.finding(&pod.Findings[i], pod.Position.File)
	}
	for i := range pod.Containers {
		h.container(pod, &pod.Containers[i])
	}
	h.raw("</section>\n")
}

func (h htmlPage) container(pod *Pod, c *Container) {
	h.text("<h3>", c.Name, " ")
	if c.Sidecar {
		h.raw("<small>sidecar</small> ")
	}
	if runs := pod.describeRuns(c); runs != "" {
		h.text("<small>", runs, "</small> ")
	}
	if len(c.Probes) == 0 {
		h.text("<small>", pod.describeAbsence(), "</small>")
	}
	h.raw("</h3>")
	if status := c.Status.describe(); status != "" {
		h.text("<p><b>", status, "</b></p>")
	}
	if len(c.Probes) == 0 {
		return
	}
	h.timeline(pod.timeline(c))
	h.raw(`<div class="probes">`)
	for i := range c.Probes {
		h.probe(&c.Probes[i], c.Name, pod.Position.File)
	}
	h.raw("</div>")
	if command := c.command(); command != "" {
		h.text("<pre>", command, "</pre>")
	}
}

func (h htmlPage) probe(p *Probe, container, file string) {
	h.text(`<article data-probe="`, container+"/"+p.Kind.String(), `">`)
	h.text("<h4>", p.Kind.String(), "</h4><table>")
	for _, values := range [...][]Value{p.Handler, p.Numbers} {
		for _, v := range values {
			source := v.Source()
			h.text(`<tr class="`, string(source.Layer), `">`)
			h.text("<th>", string(v.Field()), "")
			h.text("<td>", v.Text(), "")
			h.text("<td>", describeOrigin(source, file), "")
		}
	}
	h.raw("</table>")
	for _, sentence := range p.Meaning {
		h.text("<p>", sentence, "</p>")
	}
	for i := range p.Events {
		h.text("<p><b>", describeEvent(&p.Events[i]), "</b></p>")
	}
	h.text("<footer>", p.SetAt.Sentence(), "</footer></article>")
}

func (h htmlPage) timeline(t timeline) {
	if len(t.lanes) == 0 {
		return
	}
	segment := func(class markup, from, to int64) {
		if to > from {
			h.raw(`<i class="` + class)
			thousandths := max(t.scale(to-from, 1000), 5) // however short the segment, it shows
			h.text(`" style="flex:`, strconv.Itoa(thousandths), `"></i>`)
		}
	}
	h.raw(`<div class="timeline">`)
	for _, l := range t.lanes {
		h.text("<span>", l.kind.String(), "</span><div>")
		if l.held {
			segment("held", 0, t.seconds)
		} else {
			segment("waits", 0, l.firstAttempt)
			segment("fails", l.firstAttempt, l.killStart)
			segment("kills", l.killStart, l.end)
		}
		h.text("</div><span>", l.outcome, "</span>")
	}
	h.text(`<p><span>0</span><span>`, strconv.FormatInt(t.seconds, 10), " s</span></p></div>")
}

func (h htmlPage) finding(f *model.Finding, shownFile string) {
	h.text(`<p class="finding `, string(f.Severity), `">`)
	h.text("<b>", string(f.Severity), "</b> ")
	where := f.Container
	if where != "" && f.Probe != "" {
		where += ", "
	}
	h.text("", where+f.Probe+": "+f.Message, " ")
	h.text("<code>", f.Rule, "</code>")
	h.raw("<br><small>")
	if f.Position.Line > 0 {
		h.text("At ", describePlace(model.Origin{File: f.Position.File, Line: f.Position.Line}, shownFile), ". ")
	}
	h.text("Hint: ", f.Hint, "</small></p>")
}
