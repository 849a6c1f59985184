package documents

import (
	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Installer reads an object that has a controller install a chart, such as a HelmRelease.
type Installer interface {
	// Type returns the API group and the kind of the objects that it reads.
	Type() (group, kind string)
	// Install reads an object of that type. Changes to the object go into the draft.
	Install(o *manifest.Object, draft *document.Draft, from *Reading) *Installation
}

// Installation is what an object installs.
type Installation struct {
	// Units has one for each chart that has been rendered.
	Units []*format.Unit
	// IsWhole says that nothing else comes of the object. Otherwise it is also read as it stands.
	IsWhole bool
	// Unread says why a chart does not render.
	Unread []model.Unread
}

// Input returns what the reading is of.
func (r *Reading) Input() *format.Input { return r.in }

// Format returns the one that reads it.
func (r *Reading) Format() Format { return r.format }

// File returns the file that an object of the reading is in.
func (r *Reading) File(o *manifest.Object) *format.File { return r.fileOf[o.Doc.File()] }

// install adds to a unit what an object installs, and reports whether that is all that the object comes to.
func (r *Reading) install(o *manifest.Object, unit *format.Unit) bool {
	for _, installer := range r.format.Installers {
		if group, kind := installer.Type(); o.Kind != kind || o.Group() != group || o.Patch != nil {
			continue
		}
		installed := installer.Install(o, unit.Draft, r)
		for _, inner := range installed.Units {
			nest(unit, inner)
		}
		unit.Unread = append(unit.Unread, installed.Unread...)
		return installed.IsWhole
	}
	return false
}

// nest puts the pods of a chart into the unit of the object that installs it. Their edits come first, since they change the object.
func nest(outer, inner *format.Unit) {
	outer.Pods = append(outer.Pods, inner.Pods...)
	outer.Unread = append(outer.Unread, inner.Unread...)
	outer.Used = append(outer.Used, inner.Used...)
	outerEdits, outerClose := outer.Edits, outer.Close
	outer.Edits = func() ([]source.Edit, error) {
		elsewhere, err := inner.Edits()
		if err != nil {
			return nil, err
		}
		own, err := outerEdits()
		return append(own, elsewhere...), err
	}
	outer.Close = func() {
		inner.Close()
		if outerClose != nil {
			outerClose()
		}
	}
}
