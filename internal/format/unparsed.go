package format

import (
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// InTemplate is the cause for which a template's probe settings stay unread.
var InTemplate = &model.UnreadCause{
	Code:        "template",
	Summary:     "probe settings in a template",
	Hint:        "render the template, and give its output",
	HasSettings: true,
}

var templateOfContainers = &model.UnreadCause{Code: InTemplate.Code, Summary: "a template with containers", Hint: InTemplate.Hint}

// AddUnparsed notes a file that does not parse. That is an error, unless a walk has
// found the file and it is a template, or has nothing to do with probes.
func (c *Coverage) AddUnparsed(file *File, err error) {
	switch {
	case !file.Walked:
		c.Unreadable = append(c.Unreadable, err)
	case file.InUnread, !clue.HasProbeOrContainers(file.Text):
	case clue.IsTemplate(file.Text):
		c.Unread = append(c.Unread, UnreadIn(file.File, "a template", InTemplate)...)
	default:
		c.Unreadable = append(c.Unreadable, err)
	}
}

// UnreadIn returns what a file that is not parsed leaves unread: its probe settings, for the cause given, or else its containers.
func UnreadIn(file *source.File, what string, withSettings *model.UnreadCause) []model.Unread {
	if at := clue.ProbeSetting(file.Text); at >= 0 {
		return []model.Unread{{Position: file.Position(at), What: what, Cause: withSettings}}
	}
	if at := clue.ContainerList(file.Text); at >= 0 {
		return []model.Unread{{Position: file.Position(at), What: what, Cause: templateOfContainers}}
	}
	return nil
}
