package manifest

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
)

// Neighbours finds the other objects of the input that a pod refers to.
type Neighbours interface {
	HasConfigMaps() bool
	// ConfigMap returns the one that an object means by a name, or nil.
	ConfigMap(from *Object, name string) *ConfigMap
	// NamespaceAnnotation returns "" for a key that is not set, and for a namespace that is not in the input.
	NamespaceAnnotation(namespace, key string) string
}

// ConfigMap is the content of one.
type ConfigMap struct {
	Data map[string]string
	// HasMore says that it may have keys which Data lacks. One with no data is there for something else to fill.
	HasMore bool
}

// ConfigMap reads an object of that kind.
func (o *Object) ConfigMap() *ConfigMap {
	data := document.StringMap(document.Get(o.Node, "data"))
	return &ConfigMap{Data: data, HasMore: len(data) == 0 || document.Get(o.Node, "binaryData") != nil}
}

// OfPod implements [model.Annotations].
func (p *Pod) OfPod(key string) string { return document.TextAt(p.Metadata, "annotations", key) }

// OfNamespace implements [model.Annotations].
func (p *Pod) OfNamespace(key string) string {
	if p.Neighbours == nil {
		return ""
	}
	return p.Neighbours.NamespaceAnnotation(p.Object.Namespace, key)
}

// configMap returns the one that a reference names, or nil.
func (p *Pod) configMap(reference *document.Node) *ConfigMap {
	if reference == nil || p.Neighbours == nil {
		return nil
	}
	return p.Neighbours.ConfigMap(p.Object, document.TextAt(reference, "name"))
}

// Variables implements [model.Setup].
func (s *Site) Variables() model.Variables {
	own := document.Items(document.Get(s.Node, "env"))
	variables := make(model.Variables, 0, len(own))
	for _, from := range document.Items(document.Get(s.Node, "envFrom")) {
		configMap := s.pod.configMap(document.Get(from, "configMapRef"))
		if configMap == nil {
			variables = append(variables, model.Unseen)
			continue
		}
		prefix := document.TextAt(from, "prefix")
		for _, key := range slices.Sorted(maps.Keys(configMap.Data)) {
			variables = append(variables, literal(prefix+key, configMap.Data[key]))
		}
	}
	for _, variable := range own {
		variables = append(variables, s.variable(variable))
	}
	return variables
}

func (s *Site) variable(n *document.Node) model.Variable {
	name := document.TextAt(n, "name")
	from := document.Get(n, "valueFrom")
	if document.TypeOf(from) == document.Null {
		return literal(name, document.TextAt(n, "value"))
	}
	if s.pod.Neighbours == nil || !s.pod.Neighbours.HasConfigMaps() {
		return model.Variable{Name: name}
	}
	reference := document.Get(from, "configMapKeyRef")
	if configMap := s.pod.configMap(reference); configMap != nil {
		if value, hasKey := configMap.Data[document.TextAt(reference, "key")]; hasKey {
			return literal(name, value)
		}
	}
	return model.Variable{Name: name}
}

// literal returns a variable, which is not known if something is still to be filled in. Value then has the text as it is written.
func literal(name, value string) model.Variable {
	isOpen := strings.Contains(value, "$") || strings.Contains(value, "{{") || probeyaml.IsEncrypted(value)
	return model.Variable{Name: name, Value: value, IsKnown: !isOpen}
}

// File implements [model.Setup].
func (s *Site) File(name string) model.MountedFile {
	mount, inVolume := s.mountOf(name)
	if mount == nil || document.Get(mount, "subPathExpr") != nil {
		return model.MountedFile{}
	}
	for _, volume := range document.Items(document.Get(s.pod.Spec, "volumes")) {
		if document.TextAt(volume, "name") != document.TextAt(mount, "name") {
			continue
		}
		if source := document.Get(volume, "configMap"); source != nil {
			return s.pod.fileIn(source, document.Get(source, "defaultMode"), inVolume)
		}
		for _, source := range document.Items(document.Get(volume, "projected", "sources")) {
			file := s.pod.fileIn(document.Get(source, "configMap"), document.Get(volume, "projected", "defaultMode"), inVolume)
			if file.State == model.FileInSight {
				return file
			}
		}
	}
	return model.MountedFile{}
}

// mountOf returns the innermost mount that holds a path, or nil, and the path in its volume.
func (s *Site) mountOf(name string) (mount *document.Node, inVolume string) {
	longest := 0
	for _, candidate := range document.Items(document.Get(s.Node, "volumeMounts")) {
		folder := path.Clean(document.TextAt(candidate, "mountPath"))
		rest, holds := strings.CutPrefix(name+"/", folder+"/")
		if holds && len(folder) > longest {
			longest = len(folder)
			mount = candidate
			inVolume = path.Join(document.TextAt(candidate, "subPath"), rest)
		}
	}
	return mount, inVolume
}

// fileIn returns the file at a path in a ConfigMap's volume.
func (p *Pod) fileIn(source, defaultMode *document.Node, name string) model.MountedFile {
	configMap := p.configMap(source)
	if configMap == nil || strings.HasPrefix(name, "..") { // the kubelet keeps the files in "..data" too
		return model.MountedFile{}
	}
	key, mode := name, defaultMode
	if items := document.Items(document.Get(source, "items")); len(items) > 0 {
		i := slices.IndexFunc(items, func(item *document.Node) bool { return path.Clean(document.TextAt(item, "path")) == name })
		if i < 0 {
			return model.MountedFile{State: model.FileAbsent}
		}
		key = document.TextAt(items[i], "key")
		mode = cmp.Or(document.Get(items[i], "mode"), defaultMode)
	}
	text, hasKey := configMap.Data[key]
	switch {
	case hasKey && !probeyaml.IsEncrypted(text):
		return model.MountedFile{State: model.FileInSight, Text: text, IsExecutable: mayBeExecutable(mode)}
	case hasKey || configMap.HasMore:
		return model.MountedFile{}
	}
	return model.MountedFile{State: model.FileAbsent}
}

// mayBeExecutable takes a file's mode. With none it is 0644.
func mayBeExecutable(mode *document.Node) bool {
	bits, isNumber := document.Int(mode)
	if !isNumber {
		return document.TypeOf(mode) != document.Null
	}
	return bits&0o111 != 0
}
