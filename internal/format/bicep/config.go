package bicep

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

const configName = "bicepconfig.json"

// config is all that the compiler is told of a bicepconfig.json. The rest stays behind: above all the folder of the cache,
// which may be on another machine, the clouds and credentials, and the rules of the linter, which may fail a build.
type config struct {
	ModuleAliases struct {
		Registries    map[string]registryAlias `json:"br,omitzero"`
		TemplateSpecs map[string]specAlias     `json:"ts,omitzero"`
	} `json:"moduleAliases"`
	Features           map[string]bool   `json:"experimentalFeaturesEnabled"`
	Extensions         map[string]string `json:"extensions,omitzero"`
	ImplicitExtensions []string          `json:"implicitExtensions,omitzero"`
	Analyzers          struct {
		Core struct {
			Enabled bool `json:"enabled"`
		} `json:"core"`
	} `json:"analyzers"`
}

type registryAlias struct {
	Registry   string `json:"registry"`
	ModulePath string `json:"modulePath,omitzero"`
}

type specAlias struct {
	Subscription  string `json:"subscription"`
	ResourceGroup string `json:"resourceGroup"`
}

// configFor returns the configuration for the copy of a file, made of the nearest one above the file.
func configFor(f *file) ([]byte, error) {
	var c config
	for _, folder := range source.FoldersAbove(source.RealPath(filepath.Dir(f.Name))) {
		if path := filepath.Join(folder, configName); source.IsRegular(path) {
			if err := c.read(path); err != nil {
				return nil, err
			}
			break
		}
	}
	c.Analyzers.Core.Enabled = false
	maps.DeleteFunc(c.Extensions, func(_, from string) bool {
		return !strings.HasPrefix(from, "br:") && from != "builtin:"
	})
	if c.Features == nil {
		c.Features = map[string]bool{}
	}
	c.Features["symbolicNameCodegen"] = true // each resource then has the name of its declaration in the template
	return json.Marshal(&c)
}

func (c *config) read(path string) error {
	opened, err := source.Open(path)
	if err != nil {
		return err
	}
	text, err := hujson.Standardize(append(opened.Text, '\n'))
	if err != nil || json.Unmarshal(text, c) != nil {
		return source.Errorf(source.Position{File: path}, "not a valid configuration of Bicep")
	}
	return nil
}
