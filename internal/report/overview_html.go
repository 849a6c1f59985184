package report

import (
	"strconv"
	"strings"
)

const overviewHead markup = `<table id="overview"><caption>Riskiest first. Choose a heading to sort, or a row for its detail.</caption>` +
	`<thead><tr>` +
	`<th aria-sort="ascending"><button title="Errors, restarts and warnings, then the probes that kill soonest">Risk</button>` +
	`<th><button>Workload</button>` +
	`<th><button>Container</button>` +
	`<th><button>Probe</button>` +
	`<th><button>Check</button>` +
	`<th><button title="How long one attempt may take">Timeout</button>` +
	`<th><button title="How long the container may safely take to start">Start</button>` +
	`<th><button title="How long attempts must fail before a kill, or the loss of traffic">Acts in</button>` +
	"</thead><tbody>\n"

func (h htmlPage) overview(rows []*row) {
	if len(rows) == 0 {
		return
	}
	h.raw(overviewHead)
	for rank, r := range rows {
		h.row(r, rank)
	}
	h.raw(`</tbody></table><p id="none" hidden>Nothing matches the filter.</p>`)
}

// row writes a cell for each heading of overviewHead. A cell that sorts as a number has data-key.
func (h htmlPage) row(r *row, rank int) {
	kind := notApplicable
	if r.probe != nil {
		kind = r.probe.Kind.String()
	}
	var rules []string
	for _, f := range r.findings {
		rules = append(rules, f.Rule)
	}
	h.text(`<tr class="`, string(r.severity()), `"`)
	h.text(` data-probe="`, r.container.Name+"/"+kind, `"`)
	h.text(` data-rules="`, strings.Join(rules, " "), `">`)
	h.text(`<td data-key="`, strconv.Itoa(rank), `">`)
	if r.severity() != "" {
		h.text("<b>", string(r.severity()), "</b> ")
	}
	h.text("", r.describeRisk(), "")
	h.text(`<td><a href="#w`, strconv.Itoa(r.podIndex), `">`)
	h.text("", r.pod.title(), "</a> ")
	h.text("<small>", r.pod.Position.File, "</small>")
	h.text("<td>", r.container.Name, "")
	h.text("<td>", kind, "")
	h.text("<td>", r.describeCheck(), "")
	h.seconds(r.timeout(), r.describeTimeout())
	h.seconds(r.safeStart(), r.describeSafeStart())
	h.seconds(r.actsAfter().Earliest, r.describeActsAfter())
	h.raw("\n")
}

// seconds writes a cell. Its key is empty if it has no number.
func (h htmlPage) seconds(seconds int64, text string) {
	key := ""
	if seconds != noSeconds {
		key = strconv.FormatInt(seconds, 10)
	}
	h.text(`<td data-key="`, key, `">`)
	h.text("", text, "")
}
