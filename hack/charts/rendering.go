package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"sigs.k8s.io/yaml"
)

// mapping is a YAML mapping, as kubectl reads it.
type mapping = map[string]any

// rendering is the output of helm template.
type rendering []object

type object struct {
	// id is the template, and the object's number in it. A name would not do, since it may be random.
	id      string
	content mapping
	// hasDuplicateKey marks text that kubectl takes, and stricter tools refuse.
	hasDuplicateKey bool
}

var (
	separator     = regexp.MustCompile(`(?m)^---\s*$`)
	sourceComment = regexp.MustCompile(`(?m)^# Source: (.*)$`)
)

func parseRendering(text string) (rendering, error) {
	var objects rendering
	counts := map[string]int{}
	template := ""
	for _, document := range separator.Split(text, -1) {
		if match := sourceComment.FindStringSubmatch(document); match != nil {
			template = match[1]
		}
		content, hasDuplicateKey, err := parseDocument([]byte(document))
		if err != nil {
			return nil, fmt.Errorf("what %s renders does not parse: %w", template, err)
		}
		for _, item := range itemsOf(content) {
			counts[template]++
			id := fmt.Sprintf("%s#%d", template, counts[template])
			objects = append(objects, object{id: id, content: item, hasDuplicateKey: hasDuplicateKey})
		}
	}
	return objects, nil
}

func parseDocument(text []byte) (content mapping, hasDuplicateKey bool, err error) {
	if yaml.UnmarshalStrict(text, &content) == nil {
		return content, false, nil
	}
	err = yaml.Unmarshal(text, &content)
	return content, true, err
}

// itemsOf returns the objects of a List, and any other object alone.
func itemsOf(content mapping) []mapping {
	switch {
	case len(content) == 0:
		return nil
	case content["kind"] == "List":
		return mappingsIn(content["items"])
	}
	return []mapping{content}
}

func mappingsIn(value any) []mapping {
	list, _ := value.([]any)
	var mappings []mapping
	for _, item := range list {
		if m, isMapping := item.(mapping); isMapping {
			mappings = append(mappings, m)
		}
	}
	return mappings
}

// container is one that has an image. Without one it is only a part, whose probes an operator completes.
type container struct {
	objectID string
	// workload is KIND/NAME.
	workload string
	name     string
	// content is part of the rendering, and no copy.
	content mapping
}

func (c container) String() string { return c.workload + ", container " + c.name }

func (r rendering) containers() []container {
	var found []container
	for _, o := range r {
		metadata, _ := o.content["metadata"].(mapping)
		for _, content := range containersIn(o.content) {
			found = append(found, container{
				objectID: o.id,
				workload: fmt.Sprintf("%v/%v", o.content["kind"], metadata["name"]),
				name:     fmt.Sprint(content["name"]),
				content:  content,
			})
		}
	}
	return found
}

func containersIn(parent mapping) []mapping {
	var found []mapping
	for _, key := range slices.Sorted(maps.Keys(parent)) {
		if child, isMapping := parent[key].(mapping); isMapping {
			found = append(found, containersIn(child)...)
		}
		for _, item := range mappingsIn(parent[key]) {
			isContainer := (key == "containers" || key == "initContainers") && item["image"] != nil
			if isContainer {
				found = append(found, item)
			} else {
				found = append(found, containersIn(item)...)
			}
		}
	}
	return found
}
