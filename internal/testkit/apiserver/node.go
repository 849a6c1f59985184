package apiserver

// These handlers play the node. They speak only SPDY, so a client's first try, over WebSocket, is refused.

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/remotecommand"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
)

const podPath = "POST /api/v1/namespaces/{namespace}/pods/{name}"

// upgrade passes each group of streams that the client opens to serve, by their types, until the client closes the connection.
func upgrade(w http.ResponseWriter, r *http.Request, protocol string, groupSize int, serve func(map[string]httpstream.Stream)) {
	if _, err := httpstream.Handshake(r, w, []string{protocol}); err != nil {
		return // it has answered
	}
	type opening struct {
		stream  httpstream.Stream
		replied <-chan struct{}
	}
	opened := make(chan opening, groupSize)
	connection := spdy.NewResponseUpgrader().UpgradeResponse(w, r, func(stream httpstream.Stream, replied <-chan struct{}) error {
		opened <- opening{stream, replied}
		return nil
	})
	if connection == nil {
		return
	}
	defer connection.Close()
	group := map[string]httpstream.Stream{}
	for {
		select {
		case <-connection.CloseChan():
			return
		case next := <-opened:
			<-next.replied
			group[next.stream.Headers().Get(corev1.StreamType)] = next.stream
		}
		if len(group) == groupSize {
			go serve(group)
			group = map[string]httpstream.Stream{}
		}
	}
}

// Listen makes every pod answer HTTP on one port, for a port-forward. Any other port refuses the connection.
func (s *Server) Listen(port int, handler http.HandlerFunc) {
	inPod := httptest.NewServer(handler)
	s.t.Cleanup(inPod.Close)
	s.Handle(podPath+"/portforward", func(w http.ResponseWriter, r *http.Request) {
		upgrade(w, r, "portforward.k8s.io", 2, func(streams map[string]httpstream.Stream) {
			data, complaints := streams[corev1.StreamTypeData], streams[corev1.StreamTypeError]
			defer data.Close()
			defer complaints.Close()
			if asked := data.Headers().Get(corev1.PortHeader); asked != strconv.Itoa(port) {
				fmt.Fprintf(complaints, "error forwarding port %s: connect: connection refused", asked)
			} else if err := s.relay(data, inPod.Listener.Addr().String()); err != nil {
				fmt.Fprint(complaints, err)
			}
		})
	})
}

func (s *Server) relay(stream httpstream.Stream, address string) error {
	connection, err := new(net.Dialer).DialContext(s.t.Context(), "tcp", address)
	if err != nil {
		return err
	}
	defer connection.Close()
	go func() {
		_, _ = io.Copy(connection, stream)
		_ = connection.(*net.TCPConn).CloseWrite()
	}()
	_, _ = io.Copy(stream, connection)
	return nil
}

// Exit is how a command in a container ends.
type Exit struct {
	Code   int
	Output string
	// Complaint is the container runtime's error, for a command that does not start.
	Complaint string
}

func (e Exit) status() metav1.Status {
	switch {
	case e.Complaint != "":
		return metav1.Status{Status: metav1.StatusFailure, Message: e.Complaint}
	case e.Code == 0:
		return metav1.Status{Status: metav1.StatusSuccess}
	}
	cause := metav1.StatusCause{Type: remotecommand.ExitCodeCauseType, Message: strconv.Itoa(e.Code)}
	return metav1.Status{
		Status:  metav1.StatusFailure,
		Reason:  remotecommand.NonZeroExitCodeReason,
		Details: &metav1.StatusDetails{Causes: []metav1.StatusCause{cause}},
	}
}

// Exec makes run say what comes of each command that a client starts in a container. Nothing is really run.
func (s *Server) Exec(run func(container string, command []string) Exit) {
	s.Handle(podPath+"/exec", func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		upgrade(w, r, remotecommand.StreamProtocolV4Name, 3, func(streams map[string]httpstream.Stream) {
			exit := run(query.Get("container"), query["command"])
			fmt.Fprint(streams[corev1.StreamTypeStdout], exit.Output)
			_ = json.NewEncoder(streams[corev1.StreamTypeError]).Encode(exit.status())
			for _, stream := range streams {
				_ = stream.Close()
			}
		})
	})
}
