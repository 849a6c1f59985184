package prober

import (
	"context"
	"crypto/tls"
	"fmt"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
)

func (a *attempt) grpc(ctx context.Context) Result {
	security := insecure.NewCredentials()
	if a.Action.Mode != nil && *a.Action.Mode == "TLS" {
		security = credentials.NewTLS(&tls.Config{InsecureSkipVerify: true}) //nolint:gosec // the kubelet checks no certificate
	}
	connection, err := grpc.NewClient("passthrough:///"+a.address(),
		grpc.WithContextDialer(a.dialPort),
		grpc.WithNoProxy(),
		grpc.WithUserAgent(userAgent),
		grpc.WithTransportCredentials(security),
	)
	if err != nil {
		return Result{Outcome: Failure, Message: a.quoted(err.Error())}
	}
	defer connection.Close()
	request := &grpc_health_v1.HealthCheckRequest{Service: *a.Action.Service}
	answer, err := grpc_health_v1.NewHealthClient(connection).Check(ctx, request)
	switch status.Code(err) {
	case codes.OK:
		if answer.GetStatus() == grpc_health_v1.HealthCheckResponse_SERVING {
			return Result{Outcome: Success, Message: "SERVING"}
		}
		return Result{Outcome: Failure, Message: answer.GetStatus().String(), Hint: "the program says that it is unhealthy; see its logs"}
	case codes.NotFound:
		return Result{
			Outcome: Failure,
			Message: fmt.Sprintf("the server knows no service %q", *a.Action.Service),
			Hint:    "give a name that the server has registered with its health service, or leave service out",
		}
	case codes.Unimplemented:
		return Result{
			Outcome: Failure,
			Message: "the server does not implement grpc.health.v1.Health",
			Hint:    "register the health service, or use tcpSocket",
		}
	}
	result := a.unanswered(ctx, err)
	if result.Hint == "" {
		result.Hint = "the port may speak TLS, or not gRPC; the kubelet uses plain text and has no credentials"
	}
	return result
}
