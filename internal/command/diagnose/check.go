package diagnose

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/support/secret"
	"github.com/probesmith/probesmith/probe/engine"
)

// whyWrong holds the reason why a check with a symptom cannot pass.
var whyWrong = map[symptom]string{
	rejected:      "The server rejects the request. It lacks that path or service, or it wants a login, another Host header or TLS.",
	tlsToPlain:    "The probe speaks TLS, and the port does not.",
	plainToTLS:    "The port speaks TLS, and the probe does not.",
	otherProtocol: "The port does not speak the probe's protocol.",
	noProgram:     "The image lacks the program that the probe runs.",
	noPortName:    "The probe names a port that the container does not declare.",
}

func (j *judge) blameTheCheck() {
	j.cause = report.WrongCheck
	if why := whyWrong[j.failed.symptom]; why != "" {
		j.say("%s", why)
	}
	if handler := j.likelyHandler(); handler != "" {
		j.advise("The likely handler is %s.", handler)
	}
	j.advise("Try a new handler on a running pod first, by adding --set to: %s.", j.probesmith("try", "--live"))
}

// likelyHandler returns an override in YAML, or "" if the evidence gives none.
func (j *judge) likelyHandler() string {
	p := j.probe
	passing := j.passingProbeBeside(p)
	switch s := j.failed.symptom; {
	case p.IsRewritten:
		return ""
	case s == tlsToPlain:
		return "httpGet: {scheme: HTTP}"
	case s == plainToTLS:
		return "httpGet: {scheme: HTTPS}"
	case s == noPortName && len(j.Ports) == 1:
		return fmt.Sprintf("%s: {port: %d}", p.Action.Type, j.Ports[0].ContainerPort)
	case s == closed:
		return fmt.Sprintf("%s: {port: %d}", p.Action.Type, passing.Port)
	case passing != nil && passing.Action.Type == engine.HandlerHTTPGet && !passing.IsRewritten:
		path := secret.InText(cmp.Or(*passing.Action.Path, "/"))
		return fmt.Sprintf("httpGet: {path: %q, port: %d, scheme: %s}", path, passing.Port, *passing.Action.Scheme)
	case s == rejected && p.Action.Type == engine.HandlerGRPC:
		return `grpc: {service: ""}`
	case s == otherProtocol || strings.HasSuffix(j.failed.output, " 401") || strings.HasSuffix(j.failed.output, " 403"):
		return "tcpSocket: {}"
	}
	return ""
}
