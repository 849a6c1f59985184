package bicep

import (
	"slices"

	"github.com/probesmith/probesmith/internal/format/arm"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// CompileVarFile implements [format.VarFileCompiler]. It turns a .bicepparam file into ARM's parameter files.
func (f Format) CompileVarFile(given *source.File) ([]*source.File, error) {
	if !hasExtension(given.Name, parametersExtension) {
		return []*source.File{given}, nil
	}
	var p project
	parameters := p.add(given)
	p.link()
	files, err := findCompiler(f.TimeLimit).compileParameters(parameters)
	if err != nil {
		why := explain(parameters, err)
		return nil, &source.Error{Position: why.at, Message: why.what, Hint: why.hint}
	}
	return files, nil
}

// compileParameters returns a parameter file in JSON for each file that one extends, and then for that file itself.
func (c compiler) compileParameters(f *file) (files []*source.File, _ error) {
	template := ""
	if using := f.linkBy("using"); using != nil && using.target != nil {
		template = using.target.real
	}
	layers := reach([]*file{f}, func(layer *file) []*file {
		return layer.targets(func(l *link) bool { return l.keyword() == "extends" })
	})
	for _, layer := range slices.Backward(layers) {
		parameters, err := c.valuesIn(layer)
		if err != nil {
			return nil, err
		}
		files = append(files, arm.ParameterFile(layer.Name, template, parameters))
	}
	return files, nil
}

func (c compiler) valuesIn(f *file) ([]arm.Parameter, error) {
	for _, l := range f.links {
		if l.fault != "" {
			return nil, l.err(f)
		}
	}
	result, err := c.compile(f)
	if err != nil {
		return nil, err
	}
	doc, err := result.parse()
	if err != nil {
		return nil, err
	}
	var parameters []arm.Parameter
	var names []string
	for _, d := range f.declarations {
		if d.keyword() == "param" {
			parameters = append(parameters, arm.Parameter{Name: d.name(), Line: d.span[0].line})
			names = append(names, d.name())
		}
	}
	values, err := arm.Variables(doc, newLocator(doc.Root, f), names)
	for i, value := range values {
		parameters[i].Value = value
	}
	return parameters, err
}
