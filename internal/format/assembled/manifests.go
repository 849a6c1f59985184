package assembled

import (
	"slices"
	"sort"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Source is what some manifests were assembled from.
type Source interface {
	// Locate returns where a person would set a field, or, for one with an empty path, where the object comes from.
	Locate(f Field) Place
	// SetAt says where to change a probe. inOutput is its place in the manifests.
	SetAt(probe Field, inOutput model.SetAt) model.SetAt
}

// Replacer is a [Source] that may take a whole probe in the place of one whose fields are fixed.
type Replacer interface {
	CanReplace(probe Field) bool
}

// Place is a place in a source.
type Place struct {
	Position source.Position
	// Excerpt may be empty. It shows no secret.
	Excerpt source.Excerpt
	// Value is the place of the field's value, if that is known and Position is the place of its key.
	Value *Place
	// ValuesKey is empty but for a field that a chart's value sets, or would.
	ValuesKey string
	// IsChartsDefault says that the value is not written at Position, which is where it would go.
	IsChartsDefault bool
	// IsFixed says that nothing which may be edited sets the field.
	IsFixed bool
}

// of returns the place of the key or of the value.
func (p Place) of(part model.Part) Place {
	if part == model.Key || p.Value == nil {
		return p
	}
	return *p.Value
}

// Manifests are the output of one assembly. They are not safe for several goroutines.
type Manifests struct {
	// Unit has all their pods. Its maker sets its Edits, which calls [Manifests.Edit] first.
	Unit *format.Unit
	// Objects holds those that were parsed, which include all with a pod or a probe.
	Objects []*Object

	file   *source.File
	source Source
	// written holds the objects that are not empty, in the order of their lines.
	written []*Object
	// fields leads from the line and the column of each key and value to its field, for the objects that have been asked about.
	fields  map[*Object]map[source.Position]Field
	splices []source.Splice
	// revealed holds the fields that [Manifests.Hide] has made unknown, and that a change sets.
	revealed []Field
}

// Read parses manifests. Their file's name is shown nowhere, but for an error in them, and must be that of no other file.
func Read(docs documents.Format, in *format.Input, file *source.File, from Source) (*Manifests, error) {
	own := *in
	own.Files = append([]*format.File{{File: file}}, in.Context...)
	own.AllCRDs = false // only those of the input itself are listed
	reading := docs.Read(&own)
	m := &Manifests{Unit: &format.Unit{}, file: file, source: from, fields: map[*Object]map[source.Position]Field{}}
	for i := range reading.Sizes() {
		if part := reading.Unit(i); part != nil && !isContext(part, in) {
			m.Unit.Parts = append(m.Unit.Parts, part)
			m.Objects = append(m.Objects, objectOf(part.Document))
		}
	}
	m.written = slices.DeleteFunc(slices.Clone(m.Objects), func(o *Object) bool { return o.Doc.Root == nil })
	m.Unit.Output = func() source.Edit { return source.Edit{File: m.file, Splices: m.splices} }
	m.Unit.Close = m.close
	if errs := reading.Coverage().Unreadable; errs != nil {
		m.close()
		return nil, errs[0]
	}
	return m, nil
}

func isContext(part *format.Unit, in *format.Input) bool {
	return slices.ContainsFunc(in.Context, func(file *format.File) bool { return file.File == part.Document.File() })
}

// Adopt fills in the unit. It is apart from [Read] because it may ask the source about the objects.
func (m *Manifests) Adopt() {
	for i, part := range m.Unit.Parts {
		for _, pod := range slices.Concat(part.Pods, part.Patches) {
			m.adoptPod(pod, m.Objects[i])
		}
		m.Unit.Pods = append(m.Unit.Pods, part.Pods...)
		m.Unit.Used = append(m.Unit.Used, part.Used...)
		m.Unit.Patches = append(m.Unit.Patches, part.Patches...)
		for _, faults := range part.Policies {
			m.Unit.Policies = append(m.Unit.Policies, func() []model.Finding { return m.relocate(faults()) })
		}
		for _, unread := range part.Unread {
			unread.Position = m.placeOf(unread.Position).Position
			m.Unit.Unread = append(m.Unit.Unread, unread)
		}
	}
}

// NameInputs gives the pods their [model.Pod.Inputs], but for those of a release, whose chart may lie elsewhere.
func (m *Manifests) NameInputs(inputs ...string) {
	isNested := func(c *model.Container) bool {
		_, is := c.Site.(*nestedSite)
		return is
	}
	for _, pod := range m.Unit.Pods {
		if !slices.ContainsFunc(pod.Containers, isNested) {
			pod.Inputs = inputs
		}
	}
}

func (m *Manifests) adoptPod(pod *model.Pod, o *Object) {
	for _, c := range pod.Containers {
		if pod.Assembled {
			c.Site = &nestedSite{Site: c.Site, manifests: m}
		} else {
			c.Site = &site{Site: c.Site, manifests: m, object: o, container: c}
		}
	}
	pod.Assembled = true
	pod.Position = m.source.Locate(Field{Object: o}).Position
	if remarks := pod.Remarks; remarks != nil {
		pod.Remarks = func() []model.Finding { return m.relocate(remarks()) }
	}
}

func (m *Manifests) close() {
	for _, part := range m.Unit.Parts {
		if part.Close != nil {
			part.Close()
		}
	}
}

func (m *Manifests) relocate(findings []model.Finding) []model.Finding {
	for i := range findings {
		if f := &findings[i]; f.Position.File == m.file.Name {
			place := m.placeOf(f.Position)
			f.Position = place.Position
			f.Excerpt = place.Excerpt
		}
	}
	return findings
}

// placeOf leads from a position to the source. One in another file stays as it is.
func (m *Manifests) placeOf(at source.Position) Place {
	if f, found := m.fieldAt(at); found {
		return m.source.Locate(f)
	}
	return Place{Position: at}
}

// fieldAt returns the field whose key or value is at a position in the manifests, or else the object there.
func (m *Manifests) fieldAt(at source.Position) (Field, bool) {
	if at.File != m.file.Name {
		return Field{}, false
	}
	startsLater := func(i int) bool { return m.written[i].Doc.Position(m.written[i].Doc.Root).Line > at.Line }
	next := sort.Search(len(m.written), startsLater)
	if next == 0 {
		return Field{}, false
	}
	o := m.written[next-1]
	if f, found := m.fieldsOf(o)[at]; found && at != o.Doc.Position(o.Doc.Root) {
		return f, true
	}
	return Field{Object: o}, true
}

func (m *Manifests) fieldsOf(o *Object) map[source.Position]Field {
	if fields := m.fields[o]; fields != nil {
		return fields
	}
	fields := map[source.Position]Field{}
	o.Walk(func(path document.Path, at document.Place) bool {
		// A block map starts where its first key does. The key comes later in the walk, and wins.
		f := Field{Object: o, Path: slices.Clone(path)}
		fields[o.Doc.Position(at.Value)] = f
		fields[o.Doc.Position(at.Head())] = f
		return true
	})
	m.fields[o] = fields
	return fields
}

// Edit applies to the manifests what has been noted at the containers' sites, and returns the changes.
// elsewhere holds the edits that a part makes to other files by itself.
func (m *Manifests) Edit() (changes []Change, elsewhere []source.Edit, _ error) {
	m.splices = nil
	var errs model.Errors
	for i, part := range m.Unit.Parts {
		edits, err := part.Edits()
		if err != nil {
			errs = append(errs, m.relocateError(err))
			continue
		}
		for _, edit := range edits {
			if edit.File != m.file {
				elsewhere = append(elsewhere, edit)
			} else if len(edit.Splices) > 0 {
				m.splices = append(m.splices, edit.Splices...)
				changes = append(changes, m.Objects[i].Diff(part.Draft.Root())...)
			}
		}
	}
	return changes, elsewhere, errs.OrNil()
}

func (m *Manifests) relocateError(err error) error {
	if !model.IsRefusal(err) {
		return err
	}
	var refusals model.Errors
	for _, f := range m.relocate(model.FindingsFromErrors(err)) {
		refusals = append(refusals, &model.Refusal{Finding: f})
	}
	return refusals
}

// Meant returns the text that an assembly from the edited sources must come to, once [Manifests.Edit] has been called.
func (m *Manifests) Meant() []byte { return m.Unit.Output().Text() }
