package kustomize

import (
	"bytes"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// remoteReference matches all that kustomize would download or clone, which it does without asking its file system.
var remoteReference = lazy.Regexp(`(?s)^(git::|https?:|[a-z][a-z0-9+.-]*://|github\.com[/:]|[a-z][a-z0-9-]*@.*[/:])`)

func isRemote(reference string) bool {
	return remoteReference().MatchString(strings.ToLower(reference))
}

// addPlugins takes an item of generators, transformers or validators. Only what is built into kustomize passes.
func (p *plan) addPlugins(r *recipe, item string) {
	configs, isInline := inlineResources(item)
	if !isInline {
		configs = p.pluginsAt(r, item)
	}
	for _, config := range configs {
		p.addPlugin(r, config, item)
	}
}

// pluginsAt returns the configurations in a file, or among the resources of a folder.
func (p *plan) pluginsAt(r *recipe, reference string) (configs []*resource.Resource) {
	file := p.include(r, reference, func(folder *recipe) {
		// What a kustomization makes of a configuration, such as a URL, would be known only once it has run.
		spec := folder.spec
		if !reflect.DeepEqual(spec, types.Kustomization{TypeMeta: spec.TypeMeta, MetaData: spec.MetaData, Resources: spec.Resources}) {
			p.fail(changesPlugins, r, reference)
		}
		for _, resource := range folder.spec.Resources {
			configs = append(configs, p.pluginsAt(folder, resource)...)
		}
	})
	if file == nil {
		return configs
	}
	p.verbatim[file] = true
	content, err := file.raw()
	if err == nil {
		configs, err = parseResources(content)
	}
	if err != nil {
		p.fail(unparsed, r, reference)
	}
	return configs
}

// pluginConfig has each field through which a built-in plugin loads a file.
type pluginConfig struct {
	types.KvPairSources
	Path           string                   `json:"path"`
	Paths          []string                 `json:"paths"`
	TargetFilePath string                   `json:"targetFilePath"`
	Replacements   []types.ReplacementField `json:"replacements"`
}

func (p *plan) addPlugin(r *recipe, config *resource.Resource, item string) {
	if config.GetApiVersion() != konfig.BuiltinPluginApiVersion {
		p.fail(runsPlugin, r, item)
		return
	}
	if config.GetKind() == "HelmChartInflationGenerator" {
		p.fail(inflatesChart, r, item)
		return
	}
	var fields pluginConfig
	content, err := config.AsYAML()
	if err == nil {
		err = yaml.Unmarshal(content, &fields)
	}
	if err != nil {
		p.fail(unparsed, r, item)
		return
	}
	patches := slices.DeleteFunc(fields.Paths, func(path string) bool {
		_, isInline := inlineResources(path)
		return isInline
	})
	for _, path := range append(patches, fields.Path) {
		p.addPatch(r, &patchEntry{Patch: types.Patch{Path: path}})
	}
	loaded := append(sourcesOf(fields.KvPairSources), fields.EnvSource, fields.TargetFilePath)
	for _, replacement := range fields.Replacements {
		loaded = append(loaded, replacement.Path)
	}
	for _, reference := range loaded {
		if reference != "" {
			p.addData(r, reference)
		}
	}
}

// anchor matches where YAML may define one.
var anchor = lazy.Regexp(`(^|[\s\[{,:])&[^\s&]`)

// mayHaveAlias is false for YAML that cannot grow as kustomize parses it.
func mayHaveAlias(content []byte) bool {
	if bytes.IndexByte(content, '*') < 0 {
		return false
	}
	for from := 0; ; {
		i := bytes.IndexByte(content[from:], '&')
		if i < 0 {
			return false
		}
		from += i + 1
		if anchor().Match(content[max(from-2, 0):min(from+1, len(content))]) {
			return true
		}
	}
}

func (s *sheet) parseIfAnchored() error {
	if !mayHaveAlias(s.span.Text()) {
		return nil
	}
	_, err := s.parse()
	return err
}

func checkLimitsIfAnchored(content []byte) error {
	if !mayHaveAlias(content) {
		return nil
	}
	return checkLimits(content)
}

// checkLimits returns an error for YAML that does not parse, or is past a limit.
func checkLimits(content []byte) error {
	for _, span := range document.Split(&source.File{Text: content}) {
		if _, err := span.Parse(); err != nil {
			return err
		}
	}
	return nil
}

// checkTexts holds the resources and the patches to the limits, before kustomize parses them.
func (p *plan) checkTexts() error {
	for _, step := range p.steps {
		if step.text == nil {
			continue
		}
		if _, err := step.text.open(); err != nil {
			return err
		}
		for _, s := range step.text.sheets() {
			if err := s.checkAliases(); err != nil {
				return err
			}
		}
	}
	return nil
}

// firstSyntaxError looks in the files of resources and of patches. It returns nil if all parse.
func (p *plan) firstSyntaxError() error {
	for _, step := range p.steps {
		if step.text == nil || step.text.host != nil {
			continue
		}
		for _, s := range step.text.sheets() {
			if _, err := s.parse(); err != nil {
				return err
			}
		}
	}
	return nil
}
