package arm

import (
	"strings"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// reader reads one document, and keeps its evaluation within the limits.
type reader struct {
	doc  *evaluated.Document
	text Text
	// isCompiled says that the text is not the document's own.
	isCompiled bool

	unit *format.Unit
	pods []*shape.Pod
	// hasLoop says that several pods may come from one text.
	hasLoop bool
	// isDeployed has a key for each resource that is an app or deploys some, and says whether it has had an instance.
	isDeployed map[*node]bool
	// reached lists those in the templates that are deployed.
	reached []*node

	parameters givenParameters
	// causes says, of some values, what sets them. keys holds the spot of each key that is given to createObject.
	causes map[*node]cause
	keys   map[*node]Spot

	// These spare work that would be repeated for each instance and each reference.
	parsed  map[*node]*parsedExpression
	indexes map[*node]map[string]document.Place
	secure  map[*node]bool

	// at is the written node that is being evaluated.
	at           *node
	steps, depth int
	err          error
}

func newReader(doc *document.Document, text Text) *reader {
	return &reader{
		doc:        evaluated.NewDocument(doc),
		text:       text,
		unit:       &format.Unit{},
		isDeployed: map[*node]bool{},
		causes:     map[*node]cause{},
		keys:       map[*node]Spot{},
		parsed:     map[*node]*parsedExpression{},
		indexes:    map[*node]map[string]document.Place{},
		secure:     map[*node]bool{},
	}
}

// spend counts steps of evaluation, and reports whether it may go on.
func (r *reader) spend(steps int) bool {
	r.steps += min(steps, evaluated.MostSteps+1)
	if r.steps > evaluated.MostSteps {
		r.fail(evaluated.TooManySteps)
	}
	return r.err == nil
}

// spendOnText is [reader.spend] for so many bytes of text.
func (r *reader) spendOnText(bytes int) bool { return r.spend(bytes / evaluated.BytesPerStep) }

// chargeTree counts a whole value, whose parts may be shared many times over. It reports whether evaluation may go on.
func (r *reader) chargeTree(n *node) bool {
	mayGoOn := r.spend(1) && r.spendOnText(len(n.Value))
	for i := 0; mayGoOn && i < len(n.Content); i++ {
		mayGoOn = r.chargeTree(n.Content[i])
	}
	return mayGoOn
}

// fail keeps the first error. Every value from then on is unknown.
func (r *reader) fail(message string) {
	if r.err == nil {
		r.err = &source.Error{Position: r.locate(r.at), Message: message}
	}
}

// entry returns a map's entry for a key in any letter case, or a zero place.
func (r *reader) entry(n *node, name string) (found document.Place) {
	const mostNodesToScan = 32
	if n == nil || len(n.Content) <= mostNodesToScan {
		for key, value := range document.Entries(n) {
			if strings.EqualFold(document.Text(key), name) {
				found = document.Place{Key: key, Value: value}
			}
		}
		return found
	}
	if r.indexes[n] == nil {
		r.spend(len(n.Content) / 2)
		r.indexes[n] = map[string]document.Place{}
		for key, value := range document.Entries(n) {
			r.indexes[n][strings.ToLower(document.Text(key))] = document.Place{Key: key, Value: value}
		}
	}
	return r.indexes[n][strings.ToLower(name)]
}

// get follows keys in any letter case. It returns nil if one is missing.
func (r *reader) get(n *node, names ...string) *node {
	for _, name := range names {
		n = r.entry(n, name).Value
	}
	return n
}
