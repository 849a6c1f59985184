package engine

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Action is a handler of any type in one flat shape, for code that treats the
// four alike. Fields that Type does not have are ignored.
type Action struct {
	Type    HandlerType
	Port    *intstr.IntOrString
	Command []string
	Headers []corev1.HTTPHeader

	Path     *string
	Host     *string
	Scheme   *string
	Protocol *string
	Service  *string
	Mode     *string
}

// Actions returns the handlers that are set, in the order of [HandlerTypes].
func (h Handler) Actions() []Action {
	var actions []Action
	if h.Exec != nil {
		actions = append(actions, Action{Type: HandlerExec, Command: h.Exec.Command})
	}
	if h.HTTPGet != nil {
		actions = append(actions, Action{
			Type:     HandlerHTTPGet,
			Port:     h.HTTPGet.Port,
			Path:     h.HTTPGet.Path,
			Host:     h.HTTPGet.Host,
			Scheme:   h.HTTPGet.Scheme,
			Headers:  h.HTTPGet.HTTPHeaders,
			Protocol: h.HTTPGet.Protocol,
		})
	}
	if h.TCPSocket != nil {
		actions = append(actions, Action{
			Type: HandlerTCPSocket,
			Port: h.TCPSocket.Port,
			Host: h.TCPSocket.Host,
		})
	}
	if h.GRPC != nil {
		actions = append(actions, Action{
			Type:    HandlerGRPC,
			Port:    h.GRPC.Port,
			Service: h.GRPC.Service,
			Mode:    h.GRPC.Mode,
		})
	}
	return actions
}

// HandlerOf is the inverse of [Handler.Actions].
func HandlerOf(actions ...Action) Handler {
	var h Handler
	for _, a := range actions {
		switch a.Type {
		case HandlerExec:
			h.Exec = &Exec{Command: a.Command}
		case HandlerHTTPGet:
			h.HTTPGet = &HTTPGet{
				Port:        a.Port,
				Path:        a.Path,
				Host:        a.Host,
				Scheme:      a.Scheme,
				HTTPHeaders: a.Headers,
				Protocol:    a.Protocol,
			}
		case HandlerTCPSocket:
			h.TCPSocket = &TCPSocket{Port: a.Port, Host: a.Host}
		case HandlerGRPC:
			h.GRPC = &GRPC{Port: a.Port, Service: a.Service, Mode: a.Mode}
		}
	}
	return h
}

// Text returns the address of a field that holds text, or nil for any other field.
func (a *Action) Text(f Field) **string {
	switch f {
	case FieldPath:
		return &a.Path
	case FieldHost:
		return &a.Host
	case FieldScheme:
		return &a.Scheme
	case FieldProtocol:
		return &a.Protocol
	case FieldService:
		return &a.Service
	case FieldMode:
		return &a.Mode
	}
	return nil
}

// Has reports whether a field is given. An empty value counts as given.
func (a *Action) Has(f Field) bool {
	switch f {
	case FieldPort:
		return a.Port != nil
	case FieldCommand:
		return a.Command != nil
	case FieldHeaders:
		return a.Headers != nil
	}
	text := a.Text(f)
	return text != nil && *text != nil
}

// Same reports whether two actions agree on a field.
func (a *Action) Same(other *Action, f Field) bool {
	if a.Has(f) != other.Has(f) {
		return false
	}
	switch {
	case !a.Has(f):
		return true
	case f == FieldPort:
		return *a.Port == *other.Port
	case f == FieldCommand:
		return slices.Equal(a.Command, other.Command)
	case f == FieldHeaders:
		return slices.Equal(a.Headers, other.Headers)
	}
	return **a.Text(f) == **other.Text(f)
}

// take copies a field that from gives. An empty value clears the field.
func (a *Action) take(from *Action, f Field) {
	switch f {
	case FieldPort:
		a.Port = from.Port
	case FieldCommand:
		a.Command = nilIfEmpty(from.Command)
	case FieldHeaders:
		a.Headers = nilIfEmpty(from.Headers)
	default:
		*a.Text(f) = nilIfZero(**from.Text(f))
	}
}

// Clear unsets one of the handler's fields.
func (a *Action) Clear(f Field) {
	switch f {
	case FieldPort:
		a.Port = nil
	case FieldCommand:
		a.Command = nil
	case FieldHeaders:
		a.Headers = nil
	}
	text := a.Text(f)
	if text != nil {
		*text = nil
	}
}

// Merged returns the action with the fields that over gives.
func (a *Action) Merged(over *Action) Action {
	merged := *a
	for _, f := range a.Type.Fields() {
		if over.Has(f) {
			merged.take(over, f)
		}
	}
	return merged
}

// hasCompleteHandler reports whether the rule gives a handler that needs nothing from an older one.
func (r *Rule) hasCompleteHandler() bool {
	actions := r.Actions()
	if len(actions) == 0 {
		return false
	}
	if actions[0].Type == HandlerExec {
		return len(actions[0].Command) > 0
	}
	return actions[0].Port != nil
}

// withDefaults fills in what the API server would.
func (a *Action) withDefaults() Action {
	filled := *a
	switch a.Type {
	case HandlerHTTPGet:
		filled.Path = ptr.To(cmp.Or(deref(a.Path), "/"))
		filled.Scheme = ptr.To(cmp.Or(deref(a.Scheme), string(corev1.URISchemeHTTP)))
	case HandlerGRPC:
		filled.Service = ptr.To(deref(a.Service))
	}
	filled.Host = nilIfZero(deref(a.Host))
	filled.Headers = nilIfEmpty(a.Headers)
	return filled
}

// EqualActions reports whether two lists of handlers are written alike.
func EqualActions(a, b []Action) bool {
	return slices.EqualFunc(a, b, equalAction)
}

func equalAction(a, b Action) bool {
	if a.Type != b.Type {
		return false
	}
	for _, f := range a.Type.Fields() {
		if !a.Same(&b, f) {
			return false
		}
	}
	return true
}

// FindAction returns the address of the handler of a type, or nil.
func FindAction(actions []Action, t HandlerType) *Action {
	for i := range actions {
		if actions[i].Type == t {
			return &actions[i]
		}
	}
	return nil
}
