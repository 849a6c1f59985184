package engine

import (
	"bytes"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// In a handler, a nil list means "not given" and an empty list means "clear it".
// The tag omitzero says that, but encoding/json before Go 1.24 and apimachinery's
// conversion to unstructured before v0.33 ignore the tag and write null. The
// methods here give the same JSON with every version.

// MarshalJSON leaves out a nil command, and keeps an empty one.
func (e Exec) MarshalJSON() ([]byte, error) {
	type execJSON struct {
		Command *[]string `json:"command,omitempty"`
	}
	return marshalUnescaped(execJSON{Command: addressIfGiven(e.Command)})
}

// MarshalJSON leaves out a nil list of headers, and keeps an empty one.
func (h HTTPGet) MarshalJSON() ([]byte, error) {
	type httpGetJSON struct {
		Path        *string              `json:"path,omitempty"`
		Port        *intstr.IntOrString  `json:"port,omitempty"`
		Host        *string              `json:"host,omitempty"`
		Scheme      *string              `json:"scheme,omitempty"`
		HTTPHeaders *[]corev1.HTTPHeader `json:"httpHeaders,omitempty"`
		Protocol    *string              `json:"protocol,omitempty"`
	}
	return marshalUnescaped(httpGetJSON{
		Path:        h.Path,
		Port:        h.Port,
		Host:        h.Host,
		Scheme:      h.Scheme,
		HTTPHeaders: addressIfGiven(h.HTTPHeaders),
		Protocol:    h.Protocol,
	})
}

func addressIfGiven[T any](list []T) *[]T {
	if list == nil {
		return nil
	}
	return &list
}

// marshalUnescaped leaves it to the calling encoder whether to escape <, > and &.
func marshalUnescaped[T any](value T) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}
