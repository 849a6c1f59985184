package probe

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// HandlerType names a way to probe. Its value is the key that Kubernetes uses.
type HandlerType string

// The handler types.
const (
	HandlerExec      HandlerType = "exec"
	HandlerHTTPGet   HandlerType = "httpGet"
	HandlerTCPSocket HandlerType = "tcpSocket"
	HandlerGRPC      HandlerType = "grpc"
)

// HandlerTypes lists the types in the order in which the API server checks them.
func HandlerTypes() [4]HandlerType {
	return [...]HandlerType{HandlerExec, HandlerHTTPGet, HandlerTCPSocket, HandlerGRPC}
}

var (
	execFields    = [...]Field{FieldCommand}
	httpGetFields = [...]Field{FieldPath, FieldPort, FieldHost, FieldScheme, FieldHeaders, FieldProtocol}
	tcpFields     = [...]Field{FieldPort, FieldHost}
	grpcFields    = [...]Field{FieldPort, FieldService, FieldMode}
)

// Fields lists what a handler of this type can hold. The list is shared: do not change it.
func (t HandlerType) Fields() []Field {
	switch t {
	case HandlerExec:
		return execFields[:]
	case HandlerHTTPGet:
		return httpGetFields[:]
	case HandlerTCPSocket:
		return tcpFields[:]
	case HandlerGRPC:
		return grpcFields[:]
	}
	return nil
}

// Handler says how a container is probed. A valid one has exactly one field
// set. Inside each, nil means not given, and in an override "" or an empty
// list clears the field.
//
// +kubebuilder:object:generate=true
type Handler struct {
	// Run a command in the container.
	Exec *Exec `json:"exec,omitempty"`

	// Send an HTTP GET.
	HTTPGet *HTTPGet `json:"httpGet,omitempty"`

	// Open a TCP connection.
	TCPSocket *TCPSocket `json:"tcpSocket,omitempty"`

	// Call the gRPC health service.
	GRPC *GRPC `json:"grpc,omitempty"`
}

// Exec runs a command in the container.
//
// +kubebuilder:object:generate=true
type Exec struct {
	// The program and its arguments. No shell runs it.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	Command []string `json:"command,omitzero"`
}

// HTTPGet sends an HTTP GET.
//
// +kubebuilder:object:generate=true
type HTTPGet struct {
	// The path to request.
	Path *string `json:"path,omitempty"`

	// A port number, or the name of one of the container's ports. Unset, the old handler's port is kept.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=15
	// +kubebuilder:validation:Pattern=`^([0-9]+-?)*[a-z](-?[a-z0-9])*$`
	Port *intstr.IntOrString `json:"port,omitempty"`

	// The address to connect to, in place of the pod's.
	Host *string `json:"host,omitempty"`

	// HTTP or HTTPS.
	// +kubebuilder:validation:Enum=HTTP;HTTPS;""
	Scheme *string `json:"scheme,omitempty"`

	// Request headers. The list replaces the old one whole.
	// +optional
	// +listType=atomic
	HTTPHeaders []corev1.HTTPHeader `json:"httpHeaders,omitzero"`

	// HTTP1 or HTTP2. Needs the H2CContainerProbe feature gate.
	// +kubebuilder:validation:Enum=HTTP1;HTTP2;""
	Protocol *string `json:"protocol,omitempty"`
}

// TCPSocket opens a TCP connection.
//
// +kubebuilder:object:generate=true
type TCPSocket struct {
	// A port number, or the name of one of the container's ports. Unset, the old handler's port is kept.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=15
	// +kubebuilder:validation:Pattern=`^([0-9]+-?)*[a-z](-?[a-z0-9])*$`
	Port *intstr.IntOrString `json:"port,omitempty"`

	// The address to connect to, in place of the pod's.
	Host *string `json:"host,omitempty"`
}

// GRPC calls the gRPC health service.
//
// +kubebuilder:object:generate=true
type GRPC struct {
	// A port number, or a name, which becomes its number. Unset, the old handler's port is kept.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=15
	// +kubebuilder:validation:Pattern=`^([0-9]+-?)*[a-z](-?[a-z0-9])*$`
	Port *intstr.IntOrString `json:"port,omitempty"`

	// The service to ask about.
	Service *string `json:"service,omitempty"`

	// Plaintext or TLS. Needs the GRPCContainerProbeTLS feature gate.
	// +kubebuilder:validation:Enum=Plaintext;TLS;""
	Mode *string `json:"mode,omitempty"`
}

// Action is a handler of any type in one flat shape, for code that treats the
// four alike. Fields that Type does not have are ignored.
type Action struct {
	Type    HandlerType
	Port    *intstr.IntOrString
	Command []string
	Headers []corev1.HTTPHeader

	Path, Host, Scheme, Protocol, Service, Mode *string
}

// Actions returns the handlers that are set, in the order of [HandlerTypes].
func (h Handler) Actions() []Action {
	var actions []Action
	if a := h.Exec; a != nil {
		actions = append(actions, Action{Type: HandlerExec, Command: a.Command})
	}
	if a := h.HTTPGet; a != nil {
		actions = append(actions, Action{
			Type: HandlerHTTPGet, Port: a.Port, Path: a.Path, Host: a.Host,
			Scheme: a.Scheme, Headers: a.HTTPHeaders, Protocol: a.Protocol,
		})
	}
	if a := h.TCPSocket; a != nil {
		actions = append(actions, Action{Type: HandlerTCPSocket, Port: a.Port, Host: a.Host})
	}
	if a := h.GRPC; a != nil {
		actions = append(actions, Action{Type: HandlerGRPC, Port: a.Port, Service: a.Service, Mode: a.Mode})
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
				Port: a.Port, Path: a.Path, Host: a.Host,
				Scheme: a.Scheme, HTTPHeaders: a.Headers, Protocol: a.Protocol,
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

// Has reports whether a field is given, be it empty.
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

// complete reports whether the action needs nothing from an older handler.
func (a *Action) complete() bool {
	if a.Type == HandlerExec {
		return len(a.Command) > 0
	}
	return a.Port != nil
}

// withDefaults fills in what the API server would.
func (a *Action) withDefaults() Action {
	filled := *a
	switch a.Type {
	case HandlerHTTPGet:
		filled.Path = new(cmp.Or(deref(a.Path), "/"))
		filled.Scheme = new(cmp.Or(deref(a.Scheme), string(corev1.URISchemeHTTP)))
	case HandlerGRPC:
		filled.Service = new(deref(a.Service))
	}
	filled.Host, filled.Headers = nilIfZero(deref(a.Host)), nilIfEmpty(a.Headers)
	return filled
}

// EqualActions reports whether two lists of handlers are written alike.
func EqualActions(a, b []Action) bool {
	return slices.EqualFunc(a, b, func(x, y Action) bool {
		return x.Type == y.Type && !slices.ContainsFunc(x.Type.Fields(), func(f Field) bool { return !x.Same(&y, f) })
	})
}

func indexOfType(actions []Action, t HandlerType) int {
	return slices.IndexFunc(actions, func(a Action) bool { return a.Type == t })
}

func deref[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

func nilIfZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return new(value)
}

func nilIfEmpty[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return list
}
