package model

import "slices"

// Setup is what a container is given beside its image, as far as the input shows it. It never holds a Secret's value.
type Setup interface {
	// Variables returns those of envFrom and then those of env.
	Variables() Variables
	// File returns what is mounted at a clean, absolute path.
	File(path string) MountedFile
}

// Variable is one of a container's environment.
type Variable struct {
	Name, Value string
	// IsKnown is false for a value from a Secret, from the running pod, or from a ConfigMap that is not in the input.
	IsKnown bool
}

// Unseen stands for the variables of a Secret, or of a ConfigMap that is not in the input.
var Unseen = Variable{}

// Variables is an environment. Of two variables with one name, the later counts.
type Variables []Variable

// Find returns the variable of a name.
func (all Variables) Find(name string) (Variable, bool) {
	for _, variable := range slices.Backward(all) {
		if variable.Name == name {
			return variable, true
		}
	}
	return Variable{}, false
}

// MountedFile is a file that a ConfigMap gives a container.
type MountedFile struct {
	State        FileState
	Text         string
	IsExecutable bool
}

// FileState says what is known of a path in a container.
type FileState uint8

// The states.
const (
	// FileUnknown is in the image, or in a volume whose content is not in the input.
	FileUnknown FileState = iota
	FileInSight
	// FileAbsent is in the folder of a ConfigMap that is in the input, and that has no such file.
	FileAbsent
)

// Annotations looks up those of a pod and of its namespace. Each returns "" for a key that is not set, or not in sight.
type Annotations interface {
	OfPod(key string) string
	OfNamespace(key string) string
}
