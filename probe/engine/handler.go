package engine

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// LongestPortName is the most characters that a port's name may have. The types
// here have no MaxLength marker for it, because older versions of controller-gen
// fail on one on an IntOrString. Package schema adds the limit to a CRD.
const LongestPortName = 15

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

// PathTo returns the path from a probe to a field of this handler, such as
// "httpGet.port". For [FieldHandler] it is the handler's own key.
func (t HandlerType) PathTo(f Field) string {
	if f == FieldHandler {
		return string(t)
	}
	return string(t) + "." + string(f)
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
	// +kubebuilder:validation:Pattern=`^([0-9]+-?)*[a-z](-?[a-z0-9])*$`
	Port *intstr.IntOrString `json:"port,omitempty"`

	// The address to connect to, in place of the pod's. Unset, the old handler's host is kept.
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
	// +kubebuilder:validation:Pattern=`^([0-9]+-?)*[a-z](-?[a-z0-9])*$`
	Port *intstr.IntOrString `json:"port,omitempty"`

	// The address to connect to, in place of the pod's. Unset, the old handler's host is kept.
	Host *string `json:"host,omitempty"`
}

// GRPC calls the gRPC health service.
//
// +kubebuilder:object:generate=true
type GRPC struct {
	// A port number, or a name, which becomes its number. Unset, the old handler's port is kept.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^([0-9]+-?)*[a-z](-?[a-z0-9])*$`
	Port *intstr.IntOrString `json:"port,omitempty"`

	// The service to ask about.
	Service *string `json:"service,omitempty"`

	// Plaintext or TLS. Needs the GRPCContainerProbeTLS feature gate.
	// +kubebuilder:validation:Enum=Plaintext;TLS;""
	Mode *string `json:"mode,omitempty"`
}
