// Package gitops renders the charts that Flux's HelmReleases and Argo CD's Applications install.
package gitops

import (
	"errors"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/helm"
	"github.com/probesmith/probesmith/internal/format/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

type node = document.Node

// installation renders the charts of one HelmRelease or Application.
type installation struct {
	object *manifest.Object
	draft  *document.Draft
	from   *documents.Reading
	in     *format.Input
	// repository is the one that the object is in.
	repository repository
	documents.Installation
}

func newInstallation(o *manifest.Object, draft *document.Draft, from *documents.Reading) *installation {
	i := &installation{object: o, draft: draft, from: from, in: from.Input()}
	i.repository = repositoryAround(i.in, from.File(o))
	i.IsWhole = true
	return i
}

// newRelease returns a release of a chart, with no name and no values yet.
func (i *installation) newRelease(chart *helm.Chart) *helm.Release {
	return &helm.Release{Chart: chart, IsInstalled: true, Anchor: i.object.Doc.Position(i.object.Node)}
}

// ownerAt returns the object as the owner of the values at a path from the document's root.
func (i *installation) ownerAt(values document.Path) *helm.Owner {
	return &helm.Owner{Kind: i.object.Kind, Name: i.object.Name, ValuesPath: values[len(i.object.Path):]}
}

// render adds a release's pods. valuesFiles are those that the release has read.
func (i *installation) render(release *helm.Release, valuesFiles []chartFile) error {
	unit, err := release.Unit(i.from.Format(), i.in)
	if err != nil {
		return err
	}
	for _, file := range valuesFiles {
		if !file.isPacked {
			unit.Used = append(unit.Used, file.realPath())
		}
	}
	i.Units = append(i.Units, unit)
	return nil
}

// unsupportedError is a setting that may change a probe, and that probesmith does not apply.
type unsupportedError struct{ cause model.UnreadCause }

func (e *unsupportedError) Error() string { return e.cause.Summary }

func unsupported(summary, hint string) error {
	return &unsupportedError{cause: model.UnreadCause{Code: "release", Summary: summary, Hint: hint}}
}

// fail has the object read as it stands, which lists the probe settings in it as unread.
func (i *installation) fail(err error) {
	i.IsWhole = false
	if setting, isUnsupported := errors.AsType[*unsupportedError](err); isUnsupported {
		i.listUnread(i.object.Node, &setting.cause)
	} else if !errors.Is(err, helm.ErrElsewhere) {
		i.listUnread(i.object.Node, helm.CauseOf(err))
	}
}

func (i *installation) listUnread(at *node, cause *model.UnreadCause) {
	i.Unread = append(i.Unread, model.Unread{Position: i.object.Doc.Position(at), What: i.object.Kind + "/" + i.object.Name, Cause: cause})
}

// pathOf leads from the document's root to a place in the object.
func (i *installation) pathOf(keys ...string) document.Path { return i.object.Path.Key(keys...) }

// textsAt returns the strings of a list.
func textsAt(n *node, keys ...string) (texts []string) {
	for _, item := range document.Items(document.Get(n, keys...)) {
		texts = append(texts, document.Text(item))
	}
	return texts
}

// isSet is false for a key that is absent or null.
func isSet(n *node, keys ...string) bool {
	return document.TypeOf(document.Get(n, keys...)) != document.Null
}
