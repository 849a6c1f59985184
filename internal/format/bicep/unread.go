package bicep

import (
	"errors"
	"slices"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// causePair is one reason for leaving Bicep unread, for a text that is sure to have probe settings and for any other.
type causePair struct{ withSettings, without *model.UnreadCause }

func newCausePair(codeWithSettings, code, summary, hint string) causePair {
	return causePair{
		withSettings: &model.UnreadCause{Code: codeWithSettings, Summary: summary, Hint: hint, HasSettings: true},
		without:      &model.UnreadCause{Code: code, Summary: summary, Hint: hint},
	}
}

func (p causePair) choose(hasSettings bool) *model.UnreadCause {
	if hasSettings {
		return p.withSettings
	}
	return p.without
}

const restoreHint = "run bicep restore on the file; probesmith does not download modules"

var (
	noCompiler = newCausePair("bicep", "bicep", "Bicep, since its compiler is not installed",
		"run az bicep install, or put bicep on PATH")
	doesNotCompile = newCausePair("bicep", "bicep", "Bicep that does not compile",
		"run bicep build on the file to see all errors; a newer compiler may accept it")
	notRestored = newCausePair("bicep", "bicep", "Bicep that needs something from a registry", restoreHint)
	noApp       = newCausePair("bicep", "bicep", "probe settings in Bicep that leads to no container app or job",
		"for what runs in Kubernetes, use --live")
	notForBicep = newCausePair("bicep", "bicep", "a .bicepparam file whose using line names no Bicep file in the repository",
		"name its template, and pass this file with --var-file")
	moduleInRegistry = newCausePair("module-settings", "module", "a Bicep module in a registry", restoreHint)
	moduleMissing    = newCausePair("module-settings", "module", "a Bicep module whose path is not a file in the repository",
		"correct its path")
)

// failure says why a file was not compiled.
type failure struct {
	at         source.Position
	what, hint string
	causes     causePair
}

func explain(f *file, err error) failure {
	why := failure{at: source.Position{File: f.Name}, what: err.Error(), causes: doesNotCompile}
	if errors.Is(err, errNoCompiler) {
		why.causes = noCompiler
	}
	if located, is := errors.AsType[*source.Error](err); is {
		why.at = located.Position
		why.what = located.Message
	}
	if found, is := errors.AsType[*fault](err); is {
		why.at = found.at
		if found.code == codeNotRestored {
			why.causes = notRestored
		}
	}
	why.hint = why.causes.without.Hint
	return why
}

// firstSetting returns the place of the first probe setting in some files. It is false if they have none.
func firstSetting(files []*file) (source.Position, bool) {
	for _, f := range files {
		if offset := clue.ProbeSetting(f.Text); offset >= 0 {
			return f.Position(offset), true
		}
	}
	return source.Position{}, false
}

// unreadAfter returns what a failure to compile a file leaves unread. That is all of some files.
func unreadAfter(err error, f *file, files []*file) model.Unread {
	why := explain(f, err)
	setting, hasSettings := firstSetting(files)
	unread := model.Unread{Position: why.at, What: why.what, Cause: why.causes.choose(hasSettings)}
	if errors.Is(err, errNoCompiler) {
		unread.What = "Bicep"
		if hasSettings {
			unread.Position = setting
		}
	}
	return unread
}

// unread returns what a module that was left out may deploy.
func (c call) unread() model.Unread {
	causes := moduleInRegistry
	if c.fault != "" {
		causes = moduleMissing
	}
	return model.Unread{Position: c.in.position(&c.span[0]), What: "module " + c.name(), Cause: causes.choose(c.hasSettings())}
}

// hasSettings looks in the call, and in the variables and parameters that it names.
func (c call) hasSettings() bool {
	texts := []span{c.span}
	for _, d := range c.in.declarations {
		isValue := d.keyword() == "var" || d.keyword() == "param"
		if isValue && slices.ContainsFunc(c.span, func(t token) bool { return t.is(d.name()) }) {
			texts = append(texts, d.span)
		}
	}
	return slices.ContainsFunc(texts, func(s span) bool { return clue.ProbeSetting(c.in.textOf(s)) >= 0 })
}
