package builtin_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/probesmith/probesmith/internal/builtin"
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/format/terraform"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/internal/platform/shape"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/probe/engine"
)

// This file is a platform, a format and a Terraform resource type that nothing else knows of.

// toyPlatform has its own default and limit for the timeout, one general rule, and one rule of its own.
type toyPlatform struct{}

var toyTable = func() *engine.Platform {
	table := engine.Kubernetes()
	table.Name = "toy"
	table.Defaults.Liveness.TimeoutSeconds = engine.Setting{Default: 4, Min: 1, Max: 20}
	table.Defaults.Liveness.PeriodSeconds.Default = 7
	return table
}()

func (toyPlatform) Table() *engine.Platform { return toyTable }
func (toyPlatform) Timing() model.Timing    { return model.Timing{} }
func (toyPlatform) Holds(rule string) bool  { return rule == string(engine.CodeInvalidValue) }

func (toyPlatform) Rules() []platform.Rule {
	return []platform.Rule{{Rule: model.Rule{Name: "toy-shouting", Severity: engine.SeverityWarning, Hint: "use lower case"}}}
}

func (toyPlatform) Targets() []platform.Target {
	skeleton := func(apps []platform.App) string {
		timeout, _ := apps[0].Containers[0].Probes[engine.Liveness].Get(engine.FieldTimeout)
		return fmt.Sprintf("%s waits %d s\n", apps[0].Name, timeout)
	}
	return []platform.Target{{Table: toyTable, Skeleton: skeleton}}
}

// toyFormat reads NAME.toy, which holds only the name of another file. That file holds the liveness probe's timeout.
type toyFormat struct{}

func (toyFormat) Name() string                  { return "toy" }
func (toyFormat) Wants(fileName string) bool    { return filepath.Ext(fileName) == ".toy" }
func (toyFormat) Claims(file *format.File) bool { return filepath.Ext(file.Name) == ".toy" }

func (toyFormat) Read(in *format.Input) format.Reading {
	return &toyReading{files: in.Files, errs: make([]error, len(in.Files))}
}

type toyReading struct {
	files []*format.File
	errs  []error
}

func (r *toyReading) Sizes() []int { return make([]int, len(r.files)) }

func (r *toyReading) Coverage() (coverage format.Coverage) {
	for i, file := range r.files {
		coverage.Files = append(coverage.Files, file.File)
		if r.errs[i] != nil {
			coverage.Unreadable = append(coverage.Unreadable, r.errs[i])
		}
	}
	return coverage
}

func (r *toyReading) Unit(i int) *format.Unit {
	file := r.files[i].File
	values, err := source.Open(filepath.Join(filepath.Dir(file.Name), string(bytes.TrimSpace(file.Text))))
	if err != nil {
		r.errs[i] = err
		return nil
	}
	timeout, _ := strconv.ParseInt(string(bytes.TrimSpace(values.Text)), 10, 32)
	site := &toySite{file: file, values: values}
	container := &model.Container{Site: site}
	container.Name = "app"
	container.Probes[engine.Liveness] = tcpProbe(timeout)

	workload := model.Workload{Kind: "Toy", Name: strings.TrimSuffix(filepath.Base(file.Name), ".toy")}
	pod := &model.Pod{Platform: toyPlatform{}, Position: file.Position(0), Object: workload, Containers: []*model.Container{container}}
	pod.Workload = workload
	if workload.Name != strings.ToLower(workload.Name) {
		shouting := model.Finding{Rule: "toy-shouting", Severity: engine.SeverityWarning, Position: pod.Position, Message: "it shouts"}
		pod.Remarks = func() []model.Finding { return []model.Finding{shouting} }
	}
	edits := func() ([]source.Edit, error) { return []source.Edit{{File: values, Splices: site.splices}}, nil }
	return &format.Unit{Pods: []*model.Pod{pod}, Edits: edits}
}

func tcpProbe(timeout int64) *engine.Written {
	return &engine.Written{
		Timing:  engine.Timing{}.With(engine.FieldTimeout, timeout),
		Actions: []engine.Action{{Type: engine.HandlerTCPSocket, Port: new(intstr.FromInt32(80))}},
	}
}

type toySite struct {
	file, values *source.File
	splices      []source.Splice
}

func (s *toySite) Position(engine.Kind, string) source.Position { return s.values.Position(0) }

func (s *toySite) Quote(engine.Kind, string, model.Part) (source.Position, source.Excerpt) {
	return s.values.Position(0), source.Excerpt{}
}

func (s *toySite) Origin(p *engine.Resolved, f engine.Field) model.Origin {
	return model.Origin{Layer: engine.LayerWritten, File: s.file.Name, Line: 1, From: new(model.OriginAt(s, p, f))}
}

func (s *toySite) SetAt(engine.Kind) model.SetAt {
	return model.SetAt{Kind: "File", Name: s.values.Name, Path: "line 1"}
}

func (s *toySite) Write(r *engine.Resolution) []engine.Diagnostic {
	if r.Changed(engine.Liveness) {
		timeout, _ := r.After[engine.Liveness].Value(engine.FieldTimeout)
		s.splices = []source.Splice{{End: len(bytes.TrimSpace(s.values.Text)), Text: strconv.FormatInt(timeout, 10)}}
	}
	return nil
}

func (*toySite) Repairs(engine.Kind, func(engine.Code) bool) []model.Repair { return nil }

// toyType is the resource toy_app, each of whose containers has a liveness probe with the timeout "patience".
type toyType struct{}

func (toyType) Name() string { return "toy_app" }

func (toyType) Pod(instance *terraform.Instance) *shape.Pod {
	values := instance.Values(func(string, string) bool { return true })
	instance.Workload.Kind = "Toy"
	return instance.Read(toyPlatform{}, &shape.Containers{List: evaluated.Get(values, "container"), Path: "container", Shape: toyShape{}})
}

type toyShape struct{}

func (toyShape) Find(container *evaluated.Node, k engine.Kind) []*evaluated.Node {
	if k != engine.Liveness {
		return nil
	}
	return []*evaluated.Node{evaluated.Get(container, "patience")}
}

func (toyShape) Read(probe *evaluated.Node, _ engine.Kind) *engine.Written {
	timeout, _ := document.Int(probe)
	return tcpProbe(timeout)
}

func (toyShape) Write(_ *evaluated.Node, _ engine.Kind, _, after *engine.Written) *evaluated.Node {
	timeout, _ := after.Get(engine.FieldTimeout)
	return document.NewInt(timeout)
}

func (toyShape) Put(container *evaluated.Node, _ engine.Kind, _, after *evaluated.Node) *evaluated.Node {
	return document.NewMap(container).Set("patience", after).Node
}

func (toyShape) Locate(string) string      { return "" }
func (toyShape) PathTo(engine.Kind) string { return "patience" }

// withToys adds one line to each list.
func withToys() builtin.Set {
	set := builtin.All()
	set.Platforms = append(set.Platforms, toyPlatform{})
	set.Formats = func(profiles *profile.Catalog) []format.Format {
		return append(builtin.All().Formats(profiles), toyFormat{}, terraform.Format{Types: terraform.Types{toyType{}}})
	}
	return set
}
