package helm

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/internal/syntax/source"
)

// The functions that instrumented templates call. Both print nothing in a plain render.
const (
	// stepFunction counts work, and fails past the limit. Go's templates have no other way to be stopped.
	stepFunction = "probesmithStep"
	// markFunction makes a probe's key tell where it is written, in a render that asks for that.
	markFunction = "probesmithMark"
)

// instrument returns a template with calls to those functions. Its lines and its output stay as they are.
func instrument(template *source.File) []byte {
	text := template.Text
	out := make([]byte, 0, len(text)+len(text)/4)
	for at := 0; at < len(text); {
		start := bytes.Index(text[at:], []byte("{{"))
		if start < 0 {
			return appendMarked(out, template, at, len(text))
		}
		start += at
		end := endOfAction(text, start)
		out = appendMarked(out, template, at, start)
		out = append(out, text[start:end]...)
		switch action := text[start:end]; {
		case !mayRepeatOrGrow(action):
		case bytes.HasSuffix(action, []byte("-}}")):
			out = append(out, "{{"+stepFunction+" -}}"...)
		default:
			out = append(out, "{{"+stepFunction+"}}"...)
		}
		at = end
	}
	return out
}

// endOfAction returns the offset after the action that starts at an offset, or the end of the text.
func endOfAction(text []byte, start int) int {
	for i := start + 2; i < len(text)-1; i++ {
		switch c := text[i]; {
		case c == '}' && text[i+1] == '}':
			return i + 2
		case c == '/' && text[i+1] == '*':
			i = endOfRun(text, i+2, "*/", false)
		case c == '`':
			i = endOfRun(text, i+1, "`", false)
		case c == '"' || c == '\'':
			i = endOfRun(text, i+1, string(c), true)
		}
	}
	return len(text)
}

// endOfRun returns the offset of the last byte of the closer that ends a string or a comment.
func endOfRun(text []byte, from int, closer string, hasEscapes bool) int {
	for i := from; i < len(text); i++ {
		if hasEscapes && text[i] == '\\' {
			i++
		} else if text[i] == closer[0] && bytes.HasPrefix(text[i:], []byte(closer)) {
			return i + len(closer) - 1
		}
	}
	return len(text)
}

// mayRepeatOrGrow is true for a loop, a call to a template, and an assignment that calls a function on a variable.
func mayRepeatOrGrow(action []byte) bool {
	body := bytes.Trim(action, "{}- \t\r\n")
	startsWith := func(word string) bool { return bytes.HasPrefix(body, []byte(word)) }
	if startsWith("/*") || startsWith("define") || startsWith("block") || !bytes.HasSuffix(action, []byte("}}")) {
		return false
	}
	_, assigned, _ := bytes.Cut(body, []byte("="))
	mayGrow := bytes.ContainsRune(bytes.TrimSpace(assigned), ' ') && bytes.ContainsRune(assigned, '$')
	return mayGrow || startsWith("range") || startsWith("template") || bytes.Contains(body, []byte("include"))
}

// appendMarked copies some text that is outside any action, with a call after each key of a probe.
func appendMarked(out []byte, template *source.File, from, to int) []byte {
	const keyEnd = "Probe:"
	for {
		i := bytes.Index(template.Text[from:to], []byte(keyEnd))
		if i < 0 {
			return append(out, template.Text[from:to]...)
		}
		colon := from + i + len(keyEnd) - 1
		out = append(out, template.Text[from:colon]...)
		place := hex.EncodeToString([]byte(strconv.Itoa(colon) + ":" + template.Name))
		out = fmt.Appendf(out, "{{%s %q}}", markFunction, markSeparator+place)
		from = colon
	}
}

const markSeparator = "__"

// readMark takes a key such as "livenessProbe__3132", and returns the plain key, and the template and the offset where it is written.
func readMark(marked string) (key, template string, offset int, isMarked bool) {
	key, place, _ := strings.Cut(marked, markSeparator)
	decoded, err := hex.DecodeString(place)
	offsetText, template, found := strings.Cut(string(decoded), ":")
	offset, _ = strconv.Atoi(offsetText)
	return key, template, offset, err == nil && found
}
