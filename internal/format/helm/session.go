package helm

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"runtime/metrics"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	helmengine "helm.sh/helm/v4/pkg/engine"

	"github.com/probesmith/probesmith/internal/syntax/document"
)

// Helm's engine parses every template each time that it renders, and that is most of its work. A session has it parse
// once: its first template is a driver, which includes the others as they are asked for, with the values that come along.

const driver = `{{range probesmithJobs $}}{{probesmithDone (include .Name .Context)}}{{end}}{{probesmithEnd}}`

// driverName is deeper than any other, which makes the engine take it first.
var driverName = "templates/" + strings.Repeat("probesmith/", 64) + "driver"

// The limits on one render.
const (
	mostSteps       = 2_000_000
	mostOutputBytes = 128 << 20
	mostMemoryBytes = 1 << 30
	longestRender   = time.Minute
)

var errEndless = errors.New("rendering exceeds the limit of 2,000,000 steps, 128 MiB of output, 1 GiB of memory or one minute")

// session renders the templates of a chart whose dependencies are settled. It is not safe for several goroutines.
type session struct {
	chart *chart.Chart
	// top holds the release and the capabilities.
	top  common.Values
	dice *dice
	// templates are those that print something, in the order in which Helm renders them.
	templates []templateRef
	// engine is nil until a render, and after one that has failed.
	engine *runningEngine
}

type templateRef struct {
	// name is as Helm has it, as in "shop/charts/db/templates/db.yaml".
	name  string
	file  *common.File
	chart *chart.Chart
}

// job is one template to render. The driver reads its fields.
type job struct {
	Name    string
	Context map[string]any
}

// runningEngine is a call of Helm's engine that waits in the driver.
type runningEngine struct {
	jobs    chan job
	outputs chan string
	// ended gets the error that ends the call.
	ended chan error
	// root is the context that the engine gives the chart's own templates.
	root map[string]any

	steps      int
	showsMarks bool
	mustStop   atomic.Bool
}

func newSession(c *chart.Chart, top common.Values, d *dice) *session {
	s := &session{chart: c, top: top, dice: d}
	eachChart(c, nil, func(c *chart.Chart, _ document.Path) {
		for _, file := range c.Templates {
			if !strings.HasPrefix(path.Base(file.Name), "_") && !isLibrary(c) {
				s.templates = append(s.templates, templateRef{name: path.Join(c.ChartFullPath(), file.Name), file: file, chart: c})
			}
		}
	})
	slices.SortFunc(s.templates, func(a, b templateRef) int {
		return cmp.Or(cmp.Compare(strings.Count(b.name, "/"), strings.Count(a.name, "/")), cmp.Compare(b.name, a.name))
	})
	c.Templates = append(slices.Clip(c.Templates), &common.File{Name: driverName, Data: []byte(driver)})
	return s
}

func isLibrary(c *chart.Chart) bool { return c.Metadata.Type == "library" }

func (s *session) start() error {
	e := &runningEngine{jobs: make(chan job), outputs: make(chan string, 1), ended: make(chan error, 1)}
	roots := make(chan map[string]any, 1)
	functions := s.dice.functions()
	functions["probesmithJobs"] = func(root map[string]any) chan job {
		roots <- root
		return e.jobs
	}
	functions["probesmithDone"] = func(output string) string {
		e.outputs <- output
		return ""
	}
	functions["probesmithEnd"] = func() (string, error) { return "", context.Canceled } // or the engine would go on to the others
	functions[stepFunction] = e.step
	functions[markFunction] = e.mark
	go func() {
		// With no client and no EnableDNS, lookup and getHostByName find nothing.
		_, err := helmengine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(context.Background(), s.chart, s.top)
		e.ended <- cmp.Or(err, errors.New("a library chart renders nothing by itself"))
	}()
	select {
	case e.root = <-roots:
		s.engine = e
		return nil
	case err := <-e.ended:
		return s.explain(err, "")
	}
}

func (e *runningEngine) step() (string, error) {
	e.steps++
	if e.steps > mostSteps || e.mustStop.Load() {
		e.mustStop.Store(true)
		return "", errEndless
	}
	return "", nil
}

func (e *runningEngine) mark(place string) string {
	if e.showsMarks {
		return place
	}
	return ""
}

// close ends the engine's call. The session starts another if it is used again.
func (s *session) close() {
	if s.engine != nil {
		s.engine.mustStop.Store(true)
		close(s.engine.jobs)
		s.engine = nil
	}
}

// render returns what each of some templates prints. They may change the values.
func (s *session) render(templates []templateRef, all values, showsMarks bool) ([]string, error) {
	if s.engine == nil {
		if err := s.start(); err != nil {
			return nil, err
		}
	}
	s.engine.steps = 0
	s.engine.showsMarks = showsMarks
	contexts := map[*chart.Chart]map[string]any{}
	addContexts(contexts, s.chart, s.engine.root, all)

	guard := newWatch()
	defer guard.ticker.Stop()
	outputs := make([]string, len(templates))
	for i, t := range templates {
		context := contexts[t.chart]
		context["Template"] = common.Values{"Name": t.name, "BasePath": path.Join(t.chart.ChartFullPath(), "templates")}
		s.dice.start(t.name)
		output, err := s.engine.run(job{Name: t.name, Context: context}, guard)
		if err != nil {
			s.close()
			return nil, s.explain(err, t.name)
		}
		outputs[i] = strings.ReplaceAll(output, "<no value>", "")
	}
	return outputs, nil
}

// addContexts gives a chart, and each below it, the engine's context for it with other values.
func addContexts(contexts map[*chart.Chart]map[string]any, c *chart.Chart, engines map[string]any, own values) map[string]any {
	context := maps.Clone(engines)
	subcharts := map[string]any{}
	for _, sub := range c.Dependencies() {
		subsValues, isTable := own[sub.Name()].(values)
		if !isTable {
			subsValues = values{}
		}
		subsContext := engines["Subcharts"].(map[string]any)[sub.Name()].(map[string]any)
		subcharts[sub.Name()] = addContexts(contexts, sub, subsContext, subsValues)
	}
	context["Values"] = common.Values(own)
	context["Subcharts"] = subcharts
	contexts[c] = context
	return context
}

func (e *runningEngine) run(j job, guard *watch) (string, error) {
	e.jobs <- j
	for {
		select {
		case output := <-e.outputs:
			guard.outputBytes += len(output)
			if guard.outputBytes > mostOutputBytes {
				return "", errEndless
			}
			return output, nil
		case err := <-e.ended:
			if e.mustStop.Load() {
				return "", errEndless
			}
			return "", err
		case <-guard.ticker.C:
			if guard.isPastLimits() {
				return "", errEndless
			}
		}
	}
}

// watch looks after what the steps do not count: one step may take long or make much, and a string for tpl has no steps.
type watch struct {
	ticker      *time.Ticker
	started     time.Time
	heapAtStart uint64
	outputBytes int
}

func newWatch() *watch {
	return &watch{ticker: time.NewTicker(20 * time.Millisecond), started: time.Now(), heapAtStart: heapBytes()}
}

func (w *watch) isPastLimits() bool {
	return time.Since(w.started) > longestRender || heapBytes() > w.heapAtStart+mostMemoryBytes
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
