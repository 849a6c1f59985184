package engine

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
)

// The values of httpGet.protocol and grpc.mode.
const (
	protocolHTTP1 = "HTTP1"
	protocolHTTP2 = "HTTP2"
	modePlaintext = "Plaintext"
	modeTLS       = "TLS"
)

// The fields httpGet.protocol and grpc.mode came with k8s.io/api v0.37. Code that
// names them does not compile with an older version, and Go has no build
// constraint on a dependency's version, so they are reached by reflection.
var (
	httpProtocol = findAlphaField[corev1.HTTPGetAction]("Protocol")
	grpcMode     = findAlphaField[corev1.GRPCAction]("Mode")
)

// alphaField is a field of the struct Owner that points to a string, and that Owner may lack.
type alphaField[Owner any] struct {
	exists bool
	index  int
}

func findAlphaField[Owner any](name string) alphaField[Owner] {
	found, exists := reflect.TypeFor[Owner]().FieldByName(name)
	if !exists || found.Type.Kind() != reflect.Pointer || found.Type.Elem().Kind() != reflect.String {
		return alphaField[Owner]{}
	}
	return alphaField[Owner]{exists: true, index: found.Index[0]}
}

// get returns the field's value, or nil if it is not set or does not exist.
func (f alphaField[Owner]) get(owner *Owner) *string {
	if !f.exists {
		return nil
	}
	pointer := reflect.ValueOf(owner).Elem().Field(f.index)
	if pointer.IsNil() {
		return nil
	}
	value := pointer.Elem().String()
	return &value
}

// set stores a value that is not empty. Where the field does not exist,
// [Resolve] has already refused the value: see [missingAlphaFields].
func (f alphaField[Owner]) set(owner *Owner, value string) {
	if !f.exists || value == "" {
		return
	}
	pointer := reflect.ValueOf(owner).Elem().Field(f.index)
	pointer.Set(reflect.New(pointer.Type().Elem()))
	pointer.Elem().SetString(value)
}

// missingAlphaFields returns the alpha fields that this program's k8s.io/api
// cannot hold, in the form of [Platform.Lacks]. It is nil if none is missing.
func missingAlphaFields() map[Field]string {
	if httpProtocol.exists && grpcMode.exists {
		return nil
	}
	const reason = " cannot be set, because this program was built with a k8s.io/api that does not have the field"
	missing := map[Field]string{}
	if !httpProtocol.exists {
		missing[FieldProtocol] = "httpGet.protocol" + reason
	}
	if !grpcMode.exists {
		missing[FieldMode] = "grpc.mode" + reason
	}
	return missing
}
