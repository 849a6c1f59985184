package probeyaml_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/syntax/probeyaml"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

// withExpressions reads as the commands do in a file that people keep.
var withExpressions = probeyaml.Reader{IsExpression: probeyaml.IsFilledInLater}

func parse(t *testing.T, text string) *document.Node {
	t.Helper()
	node, err := document.ParseValue(text)
	if err != nil {
		t.Fatal(err)
	}
	return node
}

// gapsOf returns a line "path: message / hint" for each gap.
func gapsOf(written *engine.Written) string {
	var lines []string
	for _, gap := range written.Gaps {
		lines = append(lines, fmt.Sprintf("%s: %s / %s", gap.Path, gap.Message, gap.Hint))
	}
	return strings.Join(lines, "\n")
}

func TestReadKeepsWhatIsWrittenAndAddsNoDefault(t *testing.T) {
	got := probeyaml.Reader{}.Read(parse(t, `
httpGet: {port: web, path: /up, host: null, httpHeaders: [{name: A, value: b}]}
exec: {command: [check, "5"]}
initialDelaySeconds: 0
terminationGracePeriodSeconds: 4294967296`))
	want := &engine.Written{
		Timing: engine.Timing{InitialDelaySeconds: new(int32(0)), TerminationGracePeriodSeconds: new(int64(1 << 32))},
		Actions: []engine.Action{
			{Type: engine.HandlerExec, Command: []string{"check", "5"}},
			{
				Type:    engine.HandlerHTTPGet,
				Port:    new(intstr.FromString("web")),
				Path:    new("/up"),
				Headers: []corev1.HTTPHeader{{Name: "A", Value: "b"}},
			},
		},
	}
	testkit.Equal(t, "probe", want, got)
	testkit.Equal(t, "null", nil, probeyaml.Reader{}.Read(parse(t, "null")))
}

func TestAFaultBecomesAGap(t *testing.T) {
	for _, tt := range []struct{ text, want string }{
		{"true", ": the probe is a boolean, and must be a map"},
		{"periodSeconds: '5'", `periodSeconds: periodSeconds is the string "5", and must be a number / remove the quotes`},
		{"periodSeconds: 5s", "write digits alone, without a unit"},
		{"periodSeconds: 0.5", "periodSeconds is 0.5, and must be a whole number"},
		{"periodSeconds: [5]", "periodSeconds is a list, and must be a whole number"},
		{"periodSeconds: 2147483648", "which is out of range"},
		{"grpc: true", "grpc: grpc is a boolean, and must be a map"},
		{"grpc: {port: 1.5}", "grpc.port: port is 1.5"},
		{"grpc: {service: 1}", "grpc.service: service is a number, and must be a string / put it in quotes"},
		{"exec: {command: check}", "exec.command: command is a string, and must be a list / write it in brackets"},
		{"exec: {command: [sleep, 5]}", "exec.command[1]: an argument is a number"},
		{"httpGet: {httpHeaders: {A: b}}", "httpGet.httpHeaders: httpHeaders is a map, and must be a list"},
		{"httpGet: {httpHeaders: [{A: b}]}", `httpGet.httpHeaders[0].A: a header has no field "A"`},
		{"httpGet: {httpHeaders: [{name: A, value: 1}]}", "httpGet.httpHeaders[0].value: a header's value is a number"},
		{"httpGet: {pth: /}", `httpGet.pth: httpGet has no field "pth" / did you mean path?`},
		{"httpGet: {periodSeconds: 5}", "move it out of httpGet"},
		{"path: /", "it belongs inside the handler, as in httpGet.path"},
		{"interval_seconds: 5", "did you mean periodSeconds?"},
		{"transport: HTTP", "give a handler"},
		{"enabled: true", "a chart's switch"},
		{"$patch: replace", "works only in a patch"},
		{"token=hunter2: 1", `a probe has no field "token=***"`},
		{"exec: {command: [" + strings.Repeat("a,", 5001) + "]}", "more than the limit of 5,000 values"},
	} {
		written := probeyaml.Reader{}.Read(parse(t, tt.text))
		testkit.Equal(t, tt.want, 1, len(written.Gaps))
		testkit.Contains(t, gapsOf(written), tt.want)
	}
}

func TestReaderOptions(t *testing.T) {
	loose := probeyaml.Reader{Loose: true}
	for _, tt := range []struct {
		reader     probeyaml.Reader
		text, want string
	}{
		{probeyaml.Reader{OtherKeys: []string{"from"}}, "from: x", ""},
		{probeyaml.Reader{NullHint: "remove it"}, "grpc: null", "grpc: grpc is null / remove it"},
		{loose, "{enabled: true, grpc: true, timeout_seconds: 1, httpGet: {url: x}}", ""},
		{loose, "periodSecond: 1", `periodSecond: a probe has no field "periodSecond" / did you mean periodSeconds?`},
		{loose, "grpc: {prot: 1}", `grpc.prot: grpc has no field "prot" / did you mean port?`},
		{withExpressions, "grpc: {port: $PORT}", "grpc.port:  / "},
	} {
		testkit.Equal(t, tt.text, tt.want, gapsOf(tt.reader.Read(parse(t, tt.text))))
	}
}

func TestWhichTextsAreFilledInLater(t *testing.T) {
	for _, tt := range []struct {
		field engine.Field
		text  string
		want  bool
	}{
		{engine.FieldPort, "${PORT:=80}", true},
		{engine.FieldPort, "$PORT", true},
		{engine.FieldPort, "{{ .Values.port }}", true},
		{engine.FieldPort, "$port", false},
		{engine.FieldPath, "/${NAME}", false},
		{engine.FieldPath, "ENC[AES256_GCM,data:x]", true},
	} {
		testkit.Equal(t, tt.text, tt.want, probeyaml.IsFilledInLater(tt.field, tt.text))
	}
}

func TestOverwrittenFindsALostExpression(t *testing.T) {
	before := withExpressions.Read(parse(t, "{tcpSocket: {port: $PORT}, stray: 1}"))
	for after, want := range map[string]string{
		"tcpSocket: {port: $PORT}": "",
		"httpGet: {port: $PORT}":   "",
		"tcpSocket: {port: 80}":    "tcpSocket.port",
		"null":                     "tcpSocket.port",
	} {
		lost, found := probeyaml.Overwritten(before, withExpressions.Read(parse(t, after)))
		testkit.Equal(t, after, want, lost.Path)
		testkit.Equal(t, after, want != "", found)
	}
}

func TestWriteKeepsTheOrderOfWhatStays(t *testing.T) {
	for _, tt := range []struct{ name, before, after string }{
		{"a new probe", "null", "{httpGet: {path: /, port: web, httpHeaders: [{name: A, value: b}]}, periodSeconds: 5}"},
		{"numbers", "{timeoutSeconds: 1, successThreshold: 1, grpc: {port: 1}}", "{timeoutSeconds: 2, grpc: {port: 1}, periodSeconds: 5}"},
		{"fields of a handler", "{httpGet: {port: 1, host: h, path: /}}", "{httpGet: {port: 2, path: /}}"},
		{"another handler", "{periodSeconds: 5, grpc: {port: 1}}", "{periodSeconds: 5, exec: {command: [a, b]}}"},
		{"an inherited expression", "{tcpSocket: {port: $PORT}}", "{httpGet: {path: /, port: $PORT}}"},
		{"a gap that gets a value", "{periodSeconds: 5s, grpc: {port: 1}}", "{periodSeconds: 5, grpc: {port: 1}}"},
		{"gaps that go", "{stray: 1, grpc: {port: 1, stray: 2}}", "{grpc: {port: 1}}"},
		{"a gap that stays", "{stray: 1, grpc: {port: 1}}", "{stray: 1, grpc: {port: 2}}"},
	} {
		before, after := parse(t, tt.before), parse(t, tt.after)
		got := probeyaml.Write(before, withExpressions.Read(before), withExpressions.Read(after))
		testkit.Equal(t, tt.name, document.JSON(after), document.JSON(got))
		testkit.Equal(t, tt.name+" leaves its input alone", true, document.Equal(before, parse(t, tt.before)))
	}
}

func TestRepairMendsOnlyWhatHasOneAnswer(t *testing.T) {
	all := func(engine.Code) bool { return true }
	for _, tt := range []struct{ before, after, paths string }{
		{"{httpGet: {port: '80', scheme: https}}", "{httpGet: {port: 80, scheme: HTTPS}}", "httpGet.port httpGet.scheme"},
		{"{grpc: {periodSeconds: '5'}}", "{grpc: {}, periodSeconds: 5}", "grpc.periodSeconds periodSeconds"},
		{"{grpc: {periodSeconds: 5}, periodSeconds: 6}", "{grpc: {periodSeconds: 5}, periodSeconds: 6}", ""},
		{"{httpGet: {port: '0', scheme: ftp}, periodSeconds: 5s}", "{httpGet: {port: '0', scheme: ftp}, periodSeconds: 5s}", ""},
	} {
		repaired, paths := probeyaml.Repair(parse(t, tt.before), all)
		testkit.Equal(t, tt.before, document.YAML(document.Plain(parse(t, tt.after))), document.YAML(document.Plain(repaired)))
		testkit.Equal(t, tt.before, tt.paths, strings.Join(paths, " "))

		_, paths = probeyaml.Repair(parse(t, tt.before), func(engine.Code) bool { return false })
		testkit.Equal(t, "with no code allowed", nil, paths)
	}
}
