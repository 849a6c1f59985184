package report

import (
	"strconv"
	"strings"
	"time"
)

func (h htmlPage) diagnoses(all *Diagnoses) {
	h.text("<p>", all.Summary(), " ")
	if len(all.List) > 0 {
		h.text("", all.describeTotals(), "")
	}
	h.raw("</p>\n")
	for i := range all.List {
		h.diagnosis(&all.List[i])
	}
}

func (h htmlPage) diagnosis(d *Diagnosis) {
	h.text("<section><h2>", d.Title(), "</h2>")
	h.text("<p><small>", d.describeExtent(), "</small></p><ul>")
	for _, sentence := range d.Evidence {
		h.text("<li>", sentence, "</li>")
	}
	h.raw("</ul>")
	if d.Run != nil {
		h.run(d.Run)
	}
	h.raw(`<p class="finding error">`)
	for i, part := range strings.Split(d.Advice, "`") {
		if isCommand := i%2 == 1; isCommand {
			h.text("<kbd>", part, "</kbd>")
		} else {
			h.text("", part, "")
		}
	}
	h.raw("</p></section>\n")
}

func (h htmlPage) run(r *Run) {
	t := timeline{seconds: max(r.Seconds, r.AllowedSeconds)}
	lane := func(label string, class markup, seconds int64, outcome string) {
		h.text("<span>", label, "</span>")
		h.text(`<div><i class="`+class+`" style="width:`, strconv.Itoa(max(t.scale(seconds, 100), 1)), `%"></i></div>`)
		h.text("<span>", FormatDuration(time.Duration(seconds)*time.Second)+outcome, "</span>")
	}
	h.raw(`<div class="timeline">`)
	lane("this run", "fails", r.Seconds, ", "+r.End)
	if r.AllowedSeconds > 0 {
		lane("allowed", "waits", r.AllowedSeconds, " to start")
	}
	h.raw("</div>")
}
