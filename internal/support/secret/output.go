package secret

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"

	"github.com/probesmith/probesmith/internal/support/lazy"
	"github.com/probesmith/probesmith/probe/engine"
)

// Known is the secrets that a probe sends or is given. Whatever answers the probe may repeat them.
type Known struct {
	values []string
	// hasUnseen says that the probe uses a variable that may be a secret, and whose value is not in the manifest.
	hasUnseen bool
}

// InHandlers returns the secrets of some handlers of a container.
func InHandlers(c *engine.Container, actions []engine.Action) *Known {
	k := &Known{}
	var env []corev1.EnvVar
	if c.Env != nil {
		env = c.Env()
	}
	for i := range actions {
		a := &actions[i]
		for _, header := range a.Headers {
			if !IsHarmless(header.Name) {
				k.add(header.Value)
			}
		}
		for _, text := range [...]*string{a.Path, a.Host} {
			if text != nil {
				k.addSpans(*text, findInText(*text, 0))
			}
		}
		if a.Command != nil {
			k.addCommand(a.Command, env)
		}
	}
	for _, variable := range env {
		k.addVariable(variable)
	}
	slices.Sort(k.values)
	k.values = slices.Compact(k.values)
	return k
}

// shortestInDoubt is the length from which a variable's value is masked whatever its name.
// Shorter values are mostly switches and ports.
const shortestInDoubt = 8

// addVariable takes a variable of the container, since a program may print any of them.
func (k *Known) addVariable(variable corev1.EnvVar) {
	k.addSpans(variable.Value, findInText(variable.Value, 0))
	switch {
	case isSecretName(variable.Name):
		k.add(variable.Value)
	case len(variable.Value) >= shortestInDoubt && !isHarmlessName(variable.Name):
		k.values = append(k.values, variable.Value)
	}
}

var variableName = lazy.Regexp(`\$[({]?([A-Za-z_]\w*)`)

func (k *Known) addCommand(command []string, env []corev1.EnvVar) {
	s := scanCommand(command)
	k.addSpans(s.text, s.secrets)
	for _, match := range variableName().FindAllStringSubmatch(s.text, -1) {
		name := match[1]
		if isHarmlessName(name) {
			continue
		}
		i := slices.IndexFunc(env, func(v corev1.EnvVar) bool { return v.Name == name })
		if i >= 0 && env[i].ValueFrom == nil {
			k.add(env[i].Value)
			continue
		}
		k.add(os.Getenv(name)) // a command that runs on this machine gets its variables too
		fromOutsideManifest := i >= 0
		if fromOutsideManifest || isSecretName(name) {
			k.hasUnseen = true
		}
	}
}

func (k *Known) addSpans(text string, secrets []span) {
	for _, s := range secrets {
		k.add(text[s.start:s.end])
	}
}

// add takes a secret, its pieces, and the forms in which a server may repeat them.
func (k *Known) add(value string) {
	pieces := piecesOf(value)
	for _, piece := range pieces {
		// Basic authentication sends "user:password" in base64.
		if decoded, err := base64.RawStdEncoding.DecodeString(piece); err == nil && bytes.ContainsRune(decoded, ':') {
			pieces = append(pieces, piecesOf(string(decoded))...)
		}
		if decoded, err := url.QueryUnescape(piece); err == nil && decoded != piece {
			pieces = append(pieces, decoded)
		}
	}
	for _, piece := range pieces {
		inJSON, _ := json.Marshal(piece)
		inGo := strconv.Quote(piece)
		k.values = append(k.values,
			piece,
			url.QueryEscape(piece),
			url.PathEscape(piece),
			html.EscapeString(piece),
			string(inJSON[1:len(inJSON)-1]),
			inGo[1:len(inGo)-1],
			base64.StdEncoding.EncodeToString([]byte(piece)),
		)
	}
}

// piecesOf returns a value and its words, as the token of "Bearer token" and the password of "user:password".
func piecesOf(value string) []string {
	if value == "" {
		return nil
	}
	isSeparator := func(r rune) bool { return r <= ' ' || strings.ContainsRune(`:;,="'`, r) }
	return append(strings.FieldsFunc(value, isSeparator), value)
}

// shortestAnywhere is the length from which a secret is masked inside a word too. A shorter one is in too many words.
const shortestAnywhere = 4

// In masks the secrets in what a server or a program has said.
func (k *Known) In(text string) string {
	secrets := findInText(text, 0)
	for _, value := range k.values {
		for from := 0; ; {
			i := strings.Index(text[from:], value)
			if i < 0 {
				break
			}
			found := span{from + i, from + i + len(value)}
			isInsideWord := isWordByte(text, found.start-1) || isWordByte(text, found.end)
			if len(value) >= shortestAnywhere || !isInsideWord {
				secrets = append(secrets, found)
			}
			from = found.end
		}
	}
	return masked(text, span{0, len(text)}, sorted(secrets))
}

// InPod is [Known.In] for what was said inside a running pod. There a command gets secrets
// that are not known here, so the output of a command that uses them is masked whole.
func (k *Known) InPod(text string) string {
	if k.hasUnseen && text != "" {
		return Mask + " (not shown, since the command uses a variable that may be a secret)"
	}
	return k.In(text)
}

func isWordByte(text string, at int) bool {
	return at >= 0 && at < len(text) && (unicode.IsLetter(rune(text[at])) || unicode.IsDigit(rune(text[at])))
}
