package kustomize

import (
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/probesmith/probesmith/internal/syntax/clue"
	"github.com/probesmith/probesmith/internal/syntax/document"
)

// copier is one target of a replacement, which copies a value into some fields.
type copier struct {
	target *types.TargetSelector
	// fieldPaths is where the target lists those fields.
	fieldPaths spot
	stamp      string
}

func (p *plan) addReplacements(r *recipe) {
	if _, seen := p.copiers[r]; !seen {
		p.copiers[r] = nil
		for i, replacement := range r.spec.Replacements {
			for _, at := range p.replacementsAt(r, i, replacement.Path) {
				p.addReplacement(r, at)
			}
		}
	}
	for _, c := range p.copiers[r] {
		p.steps = append(p.steps, step{by: r, copier: c})
	}
}

// replacementsAt returns those of one item, which is a replacement or the path of a file with one or with a list.
func (p *plan) replacementsAt(r *recipe, i int, path string) (all []spot) {
	if path == "" {
		return []spot{r.top().anyCase("replacements").item(i)}
	}
	file := p.addData(r, path)
	if file == nil || len(file.sheets()) == 0 {
		return nil
	}
	root := spot{sheet: file.sheets()[0]}
	if document.TypeOf(root.value()) != document.List {
		return []spot{root}
	}
	for j := range document.Items(root.value()) {
		all = append(all, root.item(j))
	}
	return all
}

func (p *plan) addReplacement(r *recipe, at spot) {
	var replacement types.Replacement
	if json.Unmarshal([]byte(document.JSON(at.value())), &replacement) != nil {
		return // kustomize says what is wrong with it
	}
	if replacement.Source != nil {
		p.sourceKinds[replacement.Source.Kind] = true
	}
	for i, target := range replacement.Targets {
		if target != nil && slices.ContainsFunc(target.FieldPaths, mayLeadToProbe) {
			fieldPaths := at.anyCase("targets").item(i).anyCase("fieldPaths")
			p.copiers[r] = append(p.copiers[r], &copier{target: target, fieldPaths: fieldPaths, stamp: p.store.newStamp()})
		}
	}
}

func mayLeadToProbe(fieldPath string) bool {
	return clue.MayNameProbe([]byte(fieldPath)) || strings.Contains(fieldPath, ".values")
}

// stamping returns a replacement that leaves the copier's stamp in the same objects.
func (c *copier) stamping() types.ReplacementField {
	target := *c.target
	target.FieldPaths = []string{c.stamp}
	target.Options = &types.FieldOptions{Create: true}
	return types.ReplacementField{Replacement: types.Replacement{SourceValue: new("0"), Targets: []*types.TargetSelector{&target}}}
}
