package tfconfig

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/syntax/evaluated"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Block is a top-level block, with its overrides merged in, and the file that it starts in.
type Block struct {
	*hclsyntax.Block
	File *source.File
	// overrides holds the blocks that have been merged into it.
	overrides []Block
}

// Position returns where the block starts.
func (b Block) Position() source.Position { return position(b.TypeRange) }

// Text returns the whole block as it is written, and then its overrides.
func (b Block) Text() []byte {
	text := b.Range().SliceBytes(b.File.Text)
	for _, override := range b.overrides {
		text = slices.Concat(text, []byte("\n"), override.Text())
	}
	return text
}

// IsResource reports whether it is a resource block, with its type and its name.
func (b Block) IsResource() bool { return b.Type == "resource" && len(b.Labels) == 2 }

// IsCall reports whether it is a module block, with its name.
func (b Block) IsCall() bool { return b.Type == "module" && len(b.Labels) == 1 }

// Failure is a file that cannot be parsed.
type Failure struct {
	File *source.File
	Err  error
}

// Contents is the blocks of some of a folder's files.
type Contents struct {
	Blocks   []Block
	Failures []Failure
}

// folder is what the files of one folder declare. Several goroutines and several instances of a module may share it.
type folder struct {
	path string
	// names are those of all its entries, sorted.
	names    []string
	sections []section
	// kept holds the contents of some sections that may declare something, before any override.
	kept map[section]Contents
	// errs says why an override file cannot be read, which puts every other file in doubt.
	errs []error
	// unopened holds the other files that cannot be taken as text.
	unopened []Failure

	// declared holds the variables, the outputs and the module calls, by [keyOf].
	declared map[string]Block
	locals   map[string]*hclsyntax.Attribute
	// overrides holds the blocks of override files by [keyOf], in Terraform's order.
	overrides map[string][]Block
	// constraints holds those on the version of each provider.
	constraints map[string][]string

	// whole returns the contents of every section.
	whole func() Contents
	// referrers returns, by "type.name", the resources that use a resource's id.
	referrers func() map[string][]Block
	// repository returns the root of the git repository around the folder, or "".
	repository func() string
}

// loadFolder reads a folder, whose files among the inputs are given. With the path "" it has only those.
func (w *Workspace) loadFolder(path string, inputs []*source.File) *folder {
	f := &folder{
		path:        path,
		kept:        map[section]Contents{},
		declared:    map[string]Block{},
		locals:      map[string]*hclsyntax.Attribute{},
		overrides:   map[string][]Block{},
		constraints: map[string][]string{},
	}
	f.whole = sync.OnceValue(f.parseWhole)
	f.referrers = sync.OnceValue(func() map[string][]Block { return indexReferrers(f.whole().Blocks) })
	f.repository = sync.OnceValue(func() string { return source.RepositoryRoot(source.RealPath(path)) })
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		f.names = append(f.names, entry.Name())
	}
	for _, file := range w.configurationIn(f, inputs) {
		f.sections = append(f.sections, sectionsOf(file)...)
	}
	f.readDeclarations()
	return f
}

// configurationIn returns the files that make up a folder's module, in the order of their names.
func (w *Workspace) configurationIn(f *folder, inputs []*source.File) (files []*source.File) {
	byName := map[string]*source.File{}
	for _, file := range inputs {
		// A link may have another name than its file. It is found among the folder's entries below.
		if !w.isLinked(file) {
			byName[filepath.Base(file.Name)] = file
		}
	}
	for _, name := range f.names {
		path := filepath.Join(f.path, name)
		if byName[name] != nil || name[0] == '.' || !IsConfigurationName(name) || !source.IsRegular(path) {
			continue
		}
		file, err := w.open(path)
		switch {
		case err == nil:
			byName[name] = file
		case isOverride(name):
			f.errs = append(f.errs, err)
		default:
			f.unopened = append(f.unopened, Failure{File: &source.File{Name: path}, Err: err})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if !isShadowed(name, f.names) {
			files = append(files, byName[name])
		}
	}
	return files
}

func (f *folder) readDeclarations() {
	declaring := slices.DeleteFunc(slices.Clone(f.sections), func(s section) bool { return !s.mayDeclare() })
	parsed := make([]Contents, len(declaring))
	isKept := sectionsToKeep(declaring)
	parallel.For(len(declaring), func(i int) {
		parsed[i] = declaring[i].contents()
		if !isKept[i] {
			parsed[i].Blocks = slices.DeleteFunc(parsed[i].Blocks, func(b Block) bool { return !slices.Contains(declaringBlocks, b.Type) })
		}
	})
	var originals, overrides []Block
	for i, s := range declaring {
		if isKept[i] {
			f.kept[s] = parsed[i]
		}
		if !isOverride(s.file.Name) {
			originals = append(originals, parsed[i].Blocks...)
			continue
		}
		overrides = append(overrides, parsed[i].Blocks...)
		for _, failure := range parsed[i].Failures {
			f.errs = append(f.errs, failure.Err)
		}
	}
	for _, block := range overrides {
		if len(block.Labels) > 0 && block.Type != "provider" { // a provider is told apart by its alias
			f.overrides[keyOf(block.Block)] = append(f.overrides[keyOf(block.Block)], block)
		}
	}
	for _, block := range originals {
		f.declare(f.merged(block))
	}
	for _, block := range overrides {
		if len(block.Labels) == 0 {
			f.declare(block)
		}
	}
	for _, block := range originals {
		f.readOldConstraint(block)
	}
}

// readOldConstraint takes the version of a provider block, which is deprecated and still obeyed.
func (f *folder) readOldConstraint(block Block) {
	if block.Type != "provider" || len(block.Labels) != 1 {
		return
	}
	if constraint := constantText(block.Block, "version"); constraint != "" {
		f.constraints[block.Labels[0]] = append(f.constraints[block.Labels[0]], constraint)
	}
}

// sectionsToKeep says of each section whether its whole tree is kept, which spares a second parse and takes 20 times its text.
func sectionsToKeep(sections []section) []bool {
	const mostKeptBytes = 1 << 20
	isKept := make([]bool, len(sections))
	total := 0
	for i, s := range sections {
		total += len(s.text())
		isKept[i] = total <= mostKeptBytes || isOverride(s.file.Name) || isJSON(s.file.Name)
	}
	return isKept
}

func (s section) contents() (c Contents) {
	body, err := s.parse()
	if err != nil {
		return Contents{Failures: []Failure{{File: s.file, Err: err}}}
	}
	for _, block := range body.Blocks {
		c.Blocks = append(c.Blocks, Block{Block: block, File: s.file})
	}
	return c
}

func (f *folder) merged(block Block) Block {
	if len(f.overrides) == 0 {
		return block
	}
	block.overrides = f.overrides[keyOf(block.Block)]
	for _, override := range block.overrides {
		block.Block = overridden(block.Block, override.Block)
	}
	return block
}

func (f *folder) declare(block Block) {
	switch block.Type {
	case "variable", "output", "module":
		// Terraform refuses a second declaration. Where there is one even so, either may be what makes the value secret.
		key := keyOf(block.Block)
		if earlier, isDeclared := f.declared[key]; !isDeclared || !isSensitive(earlier.Block) {
			f.declared[key] = block
		}
	case "locals":
		maps.Copy(f.locals, block.Body.Attributes)
	case "terraform":
		for _, inner := range block.Body.Blocks {
			if inner.Type == "required_providers" {
				f.readConstraints(inner)
			}
		}
	}
}

func (f *folder) readConstraints(required *hclsyntax.Block) {
	for name, attribute := range required.Body.Attributes {
		value := constant(attribute.Expr)
		// An override file replaces the constraint.
		f.constraints[name] = []string{cmp.Or(evaluated.Text(evaluated.Get(value, "version")), evaluated.Text(value))}
	}
}

// contentsOf returns the blocks of a section with their overrides. An override file has none of its own.
func (f *folder) contentsOf(s section) Contents {
	return f.withOverrides(f.writtenIn(s))
}

func (f *folder) writtenIn(s section) Contents {
	if isOverride(s.file.Name) || isShadowed(s.file.Name, f.names) {
		return Contents{}
	}
	if written, isKept := f.kept[s]; isKept {
		return written
	}
	return s.contents()
}

func (f *folder) withOverrides(written Contents) Contents {
	contents := Contents{Failures: written.Failures}
	for _, block := range written.Blocks {
		contents.Blocks = append(contents.Blocks, f.merged(block))
	}
	return contents
}

func (f *folder) parseWhole() (whole Contents) {
	whole.Failures = slices.Clone(f.unopened)
	for _, s := range f.sections {
		contents := f.contentsOf(s)
		whole.Blocks = append(whole.Blocks, contents.Blocks...)
		whole.Failures = append(whole.Failures, contents.Failures...)
	}
	return whole
}

// overriddenBy returns the resources and the calls that a section of an override file changes first, but for those
// in the files that are read anyway. An override of nothing is a failure, as it is to Terraform.
func (f *folder) overriddenBy(s section, isRead func(*source.File) bool) (contents Contents) {
	originals := map[string]Block{}
	for _, block := range f.whole().Blocks {
		originals[keyOf(block.Block)] = block
	}
	for _, override := range f.kept[s].Blocks {
		original, exists := originals[keyOf(override.Block)]
		switch {
		case !override.IsResource() && !override.IsCall():
		case !exists && f.whole().Failures == nil:
			name := strings.Join(override.Labels, ".")
			err := source.Errorf(override.Position(), "no other file has the %s %s to override", override.Type, name)
			contents.Failures = append(contents.Failures, Failure{File: s.file, Err: err})
		case exists && !isRead(original.File):
			first := slices.IndexFunc(original.overrides, func(b Block) bool { return isRead(b.File) })
			if original.overrides[first].Block == override.Block {
				contents.Blocks = append(contents.Blocks, original)
			}
		}
	}
	return contents
}
