// Command server is a workload for tests. It serves gRPC health on port 7233,
// HTTP on 8080 and 8081 and HTTPS on 8443, and prints each request.
//
//	server [-delay 5s] | server exit CODE | server sleep | server same A B
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
)

func main() {
	delay := flag.Duration("delay", 0, "how long to take to start")
	flag.Parse()
	switch flag.Arg(0) {
	case "exit":
		code, _ := strconv.Atoi(flag.Arg(1))
		os.Exit(code)
	case "sleep":
		time.Sleep(20 * time.Second)
		return
	case "same":
		if flag.Arg(1) != flag.Arg(2) {
			log.Fatal(flag.Args())
		}
		return
	}
	time.Sleep(*delay)

	for _, port := range []string{"8080", "8081", "8443"} {
		server := &httptest.Server{
			Listener:    listen(port),
			Config:      &http.Server{Handler: http.HandlerFunc(serve), ReadHeaderTimeout: time.Minute},
			EnableHTTP2: true,
		}
		if port == "8443" {
			server.StartTLS()
		} else {
			server.Start()
		}
	}
	server := grpc.NewServer(grpc.UnaryInterceptor(intercept))
	states := health.NewServer()
	states.SetServingStatus("down", healthpb.HealthCheckResponse_NOT_SERVING)
	states.SetServingStatus("unknown", healthpb.HealthCheckResponse_UNKNOWN)
	healthpb.RegisterHealthServer(server, states)
	log.Fatal(server.Serve(listen("7233")))
}

func listen(port string) net.Listener {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", ":"+port)
	if err != nil {
		log.Fatal(err)
	}
	return listener
}

// record tells a port-forward, which comes from loopback, from the kubelet.
func record(from, request string) {
	who := "kubelet"
	if strings.HasPrefix(from, "127.") || strings.HasPrefix(from, "[::1]") {
		who = "forwarded"
	}
	fmt.Println(who, request)
}

func intercept(ctx context.Context, request any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	from, _ := peer.FromContext(ctx)
	headers, _ := metadata.FromIncomingContext(ctx)
	service := request.(*healthpb.HealthCheckRequest).GetService()
	agent, _, _ := strings.Cut(headers["user-agent"][0], " ")
	record(from.Addr.String(), fmt.Sprint(info.FullMethod, " ", service, " ", agent, headers[":authority"]))
	if service == "slow" {
		<-ctx.Done()
	}
	return next(ctx, request)
}

// serve answers as the first step of the path says. The rest of the path is that behaviour's argument.
func serve(w http.ResponseWriter, r *http.Request) {
	record(r.RemoteAddr, fmt.Sprint(r.Proto, " ", r.Method, " ", r.Host, " ", r.RequestURI, " ", r.Header))
	behaviour, argument, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	number, _ := strconv.Atoi(argument)
	host, _, _ := net.SplitHostPort(r.Host)
	switch behaviour {
	case "", "healthz":
	case "status":
		w.WriteHeader(number)
	case "hops":
		if number > 0 {
			http.Redirect(w, r, fmt.Sprint("/hops/", number-1), http.StatusFound)
		}
	case "to":
		http.Redirect(w, r, strings.ReplaceAll(r.URL.RawQuery, "HOST", host), http.StatusFound)
	case "host":
		if r.Host != argument {
			w.WriteHeader(http.StatusBadRequest)
		}
	case "stall":
		if number > 0 {
			_, _ = w.Write(make([]byte, number))
			_ = http.NewResponseController(w).Flush()
		}
		<-r.Context().Done()
	case "drop":
		panic(http.ErrAbortHandler)
	default:
		http.NotFound(w, r)
	}
}
