package fetch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/opencontainers/go-digest"
	"go.yaml.in/yaml/v4"

	"github.com/probesmith/probesmith/internal/support/suggest"
)

// release is one version of a chart in an index.
type release struct {
	Version string   `json:"version" yaml:"version"`
	URLs    []string `json:"urls"    yaml:"urls"`
	Digest  string   `json:"digest"  yaml:"digest"`
}

// digest returns "" if the index gives none. Helm writes a bare SHA-256, and some servers name the algorithm.
func (r release) digest() digest.Digest {
	text := strings.ToLower(r.Digest)
	if text == "" || strings.Contains(text, ":") {
		return digest.Digest(text)
	}
	return digest.NewDigestFromEncoded(digest.SHA256, text)
}

// catalogue holds the releases of each chart.
type catalogue map[string][]release

// index is a repository's index.yaml. It can have tens of megabytes, of which a run needs one or two charts.
// So only their sections are parsed, unless the text is not laid out as Helm writes it.
type index struct {
	sections map[string][]byte
	whole    func() (catalogue, error)
}

func newIndex(text []byte) *index {
	return &index{
		sections: cutSections(text),
		whole:    sync.OnceValues(func() (catalogue, error) { return parseIndex(text) }),
	}
}

func (x *index) find(name, version string) (release, error) {
	releases, err := x.releasesOf(name)
	if err != nil {
		return release{}, err
	}
	versions := make([]string, len(releases))
	for i, r := range releases {
		versions[i] = r.Version
	}
	chosen, err := choose(version, versions)
	if err != nil {
		return release{}, err
	}
	return releases[slices.Index(versions, chosen)], nil
}

func (x *index) releasesOf(name string) ([]release, error) {
	var charts catalogue
	err := yaml.Unmarshal(x.sections[name], &charts)
	if err == nil && len(charts[name]) > 0 {
		return charts[name], nil
	}

	charts, err = x.whole()
	if err != nil {
		return nil, err
	}
	releases, found := charts[name]
	if found {
		return releases, nil
	}
	nextStep := suggest.Near(name, slices.Sorted(maps.Keys(charts)))
	if nextStep == "" {
		nextStep = "check the chart's name and the repository's address"
	}
	return nil, fmt.Errorf("index.yaml does not list this chart; %s", nextStep)
}

func parseIndex(text []byte) (catalogue, error) {
	var file struct {
		Entries catalogue `json:"entries" yaml:"entries"`
	}
	unmarshal := yaml.Unmarshal
	if json.Valid(text) {
		unmarshal = json.Unmarshal
	}
	if unmarshal(text, &file) != nil || file.Entries == nil {
		return nil, errors.New("index.yaml is not the index of a chart repository; check the repository's address")
	}
	return file.Entries, nil
}

// cutSections returns the text of each key of the block mapping "entries", found by indentation alone.
func cutSections(text []byte) map[string][]byte {
	sections := map[string][]byte{}
	entries := entriesOf(text)
	var name string
	var keyIndent, start, end int
	for line := range bytes.Lines(entries) {
		lineStart := end
		end += len(line)
		content := bytes.TrimLeft(line, " ")
		indent := len(line) - len(content)
		if len(bytes.TrimSpace(content)) == 0 || content[0] == '#' {
			continue
		}
		if indent == 0 {
			end = lineStart
			break
		}
		if keyIndent == 0 {
			keyIndent = indent
		}
		if indent == keyIndent && content[0] != '-' {
			sections[name] = entries[start:lineStart]
			key, _, _ := bytes.Cut(content, []byte(":"))
			name = string(key)
			start = lineStart
		}
	}
	sections[name] = entries[start:end]
	return sections
}

// entriesOf returns the text after the line "entries:", or nil.
func entriesOf(text []byte) []byte {
	end := 0
	for line := range bytes.Lines(text) {
		end += len(line)
		if string(bytes.TrimRight(line, " \r\n")) == "entries:" {
			return text[end:]
		}
	}
	return nil
}
