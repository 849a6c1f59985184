package secret

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/probesmith/probesmith/internal/support/lazy"
)

// InCommand returns a command's arguments as a report may show them.
func InCommand(command []string) []string {
	s := scanCommand(command)
	shown := make([]string, len(command))
	secrets := s.secrets
	for i, argument := range s.arguments {
		for len(secrets) > 0 && secrets[0].end <= argument.start {
			secrets = secrets[1:]
		}
		shown[i] = masked(s.text, argument.span, secrets)
	}
	return shown
}

// InComment masks a comment that speaks of a secret, and the secrets of a command that it has switched off.
func InComment(comment string) string {
	if hasSecretWord(comment) {
		return " " + Mask
	}
	return InCommand([]string{comment})[0]
}

// scanner finds the secrets in one command, whose arguments are joined in text.
type scanner struct {
	text      string
	arguments []word
	secrets   []span
}

func scanCommand(command []string) *scanner {
	s := &scanner{text: strings.Join(command, "\n")}
	at := 0
	for _, argument := range command {
		whole := span{at, at + len(argument)}
		w := word{span: whole}
		if strings.ContainsAny(argument, " \t\n") {
			w.nested = []span{whole}
		}
		s.arguments = append(s.arguments, w)
		s.secrets = append(s.secrets, findInText(argument, at)...)
		at = whole.end + 1
	}
	s.scanWords(s.arguments, 0)
	s.secrets = sorted(s.secrets)
	return s
}

// mostNesting bounds the work on quotes inside quotes. What is deeper is masked whole.
const mostNesting = 8

func (s *scanner) scanScript(part span, depth int) {
	if depth > mostNesting {
		s.secrets = append(s.secrets, part)
		return
	}
	commands := splitScript(s.text, part)
	text := s.text[part.start:part.end]
	// Such a script may pipe a password that it prints into another program.
	feedsLogin := strings.Contains(text, "stdin") || strings.Contains(text, "base64") || strings.Contains(text, "sudo -S")
	for _, words := range commands {
		s.scanWords(words, depth)
		if feedsLogin && len(words) > 1 && isPrinter(s.unquotedText(words[0])) {
			s.mask(span{words[1].start, words[len(words)-1].end})
		}
	}
}

func isPrinter(program string) bool { return program == "echo" || program == "printf" }

// unquotedText returns a word without the quotes around it.
func (s *scanner) unquotedText(w word) string {
	inner := unquoted(s.text, w.span)
	return s.text[inner.start:inner.end]
}

// mask notes a value, unless it only refers to a secret.
func (s *scanner) mask(value span) {
	value = unquoted(s.text, value)
	if !isReference(s.text[value.start:value.end]) {
		s.secrets = append(s.secrets, value)
	}
}

// role is what a flag makes of its value.
type role uint8

const (
	ordinary role = iota
	credential
	header
	// doubtful is a credential unless it is a small number, such as a port.
	doubtful
)

// scanWords looks at one simple command. Its program decides what a short flag means.
func (s *scanner) scanWords(words []word, depth int) {
	var program *client
	pending := ordinary // what the last flag makes of the next word
	previous := ""
	atStart := true // no word so far can have been the program
	for i, w := range words {
		inner := unquoted(s.text, w.span)
		text := s.unquotedText(w)
		isFlag := len(text) > 1 && text[0] == '-'
		switch {
		case pending != ordinary && (pending != doubtful || !isFlag):
			s.noteValue(inner, pending)
			pending = ordinary
		case isFlag:
			pending = s.scanFlag(inner, program)
		case program != nil && slices.Contains(program.after, strings.ToLower(text)) && i+1 < len(words):
			s.mask(span{words[i+1].start, words[len(words)-1].end})
		case program != nil && program.takesLogin && len(text) > 1 && strings.Contains(text, "/"):
			s.mask(inner)
		default:
			program = programAfter(program, text, atStart)
			atStart = atStart && comesBeforeProgram(text)
			s.noteAssignment(w, previous)
		}
		for _, nested := range w.nested {
			s.scanScript(nested, depth+1)
		}
		previous = text
	}
}

// programAfter returns the program whose flags follow a word. A client counts also after a
// wrapper that is not known. A plain program counts only at the start: "ping" is an argument too.
func programAfter(program *client, word string, atStart bool) *client {
	named := clientNamed(word)
	switch {
	case atStart:
		return named
	case named != nil && named != &plainClient && (program == nil || program == &plainClient):
		return named
	case program == &plainClient && (strings.HasSuffix(word, ".sh") || strings.HasSuffix(word, ".py")):
		return nil // an interpreter hands the flags after it to the script
	}
	return program
}

var wrappers = strings.Fields("env timeout exec sudo nice command time ! if then else elif do while until {")

func comesBeforeProgram(word string) bool {
	if slices.Contains(wrappers, path.Base(word)) || assignedName().MatchString(word) {
		return true
	}
	return isSmallNumber(strings.TrimSuffix(word, "s")) // the duration in "timeout 5s"
}

// noteValue notes the value of a flag.
func (s *scanner) noteValue(value span, as role) {
	value = unquoted(s.text, value)
	text := s.text[value.start:value.end]
	name, rest, hasColon := strings.Cut(text, ":")
	switch {
	case as == ordinary, as == doubtful && isSmallNumber(text), as == header && hasColon && IsHarmless(name):
		return
	case as == header && hasColon:
		s.mask(span{value.end - len(strings.TrimLeft(rest, " ")), value.end})
	default:
		s.mask(value)
	}
}

func isSmallNumber(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}

// scanFlag notes the value in a flag's own word, or returns what the flag makes of the next word. program may be nil.
func (s *scanner) scanFlag(flag span, program *client) role {
	text := s.text[flag.start:flag.end]
	name, _, hasValue := strings.Cut(text, "=")
	as := longFlagRole(strings.TrimLeft(name, "-"))
	switch {
	case as != ordinary && hasValue:
		s.noteValue(span{flag.start + len(name) + 1, flag.end}, as)
	case strings.HasPrefix(text, "--"):
		if hasValue {
			s.noteAssignment(word{span: span{flag.start + len(name) + 1, flag.end}}, name)
		}
		return as
	case program != nil && (program.secret != "" || program.header != 0) && name != "-rpc-header":
		return s.shortFlags(flag, program)
	case as != ordinary && slices.Contains(singleDashFlags, strings.ToLower(name)):
		return as
	case program == nil:
		return s.unknownFlag(flag, name)
	}
	return ordinary
}

// singleDashFlags are long flags with one dash, as Go, Java and PowerShell programs have them.
var singleDashFlags = strings.Fields(`-password -passwd -pass -pw -pwd -token -secret -key -auth
	-header -rpc-header -apikey -api-key -storepass`)

func longFlagRole(name string) role {
	isSwitch := strings.HasPrefix(name, "no-") || strings.HasPrefix(name, "skip-")
	readsElsewhere := strings.HasSuffix(name, "stdin") || strings.HasSuffix(name, "file")
	isRequestBody := strings.HasPrefix(name, "data") || strings.HasSuffix(name, "-data") || name == "json" || name == "form"
	switch {
	case isSwitch, readsElsewhere:
		return ordinary
	case strings.HasSuffix(name, "header"):
		return header
	case isRequestBody, isSecretName(name), strings.HasSuffix(name, "user"):
		return credential
	}
	return ordinary
}

// shortFlags looks at a run such as "-fsH" or "-pSECRET".
func (s *scanner) shortFlags(flags span, program *client) role {
	for at := flags.start + 1; at < flags.end; at++ {
		var as role
		switch letter := s.text[at]; {
		case letter == program.header:
			as = header
		case strings.IndexByte(program.secret, letter) >= 0:
			as = credential
		case strings.IndexByte(program.valued, letter) >= 0:
			return ordinary
		default:
			continue
		}
		if at+1 == flags.end {
			return as
		}
		s.noteValue(span{at + 1, flags.end}, as)
		break
	}
	return ordinary
}

// passwordStarts are for the programs that take any start of a flag's name.
var passwordStarts = strings.Fields("-pa -pas -passw -passwo -passwor")

// unknownFlag looks at a short flag of a program that is not known.
func (s *scanner) unknownFlag(flag span, name string) role {
	text := s.text[flag.start:flag.end]
	isRun := len(text) <= len("-abcd") && !strings.ContainsFunc(text[1:], func(r rune) bool { return !unicode.IsLetter(r) })
	switch {
	case slices.Contains(longWordsWithP, name[1:]):
		return ordinary
	case slices.Contains(passwordStarts, strings.ToLower(text)):
		return credential
	case len(text) > 2 && (text[1] == 'p' || text[1] == 'P'):
		s.noteValue(span{flag.start + 2, flag.end}, doubtful)
	case isRun && strings.IndexByte(doubtfulLetters, text[len(text)-1]) >= 0:
		return doubtful
	}
	return ordinary
}

var assignedName = lazy.Regexp(`^[A-Za-z_][\w.-]*=`)

// noteAssignment notes the value of a word such as "NAME=value".
func (s *scanner) noteAssignment(w word, previous string) {
	inner := unquoted(s.text, w.span)
	text := s.text[inner.start:inner.end]
	if !strings.Contains(text, "=") {
		return
	}
	name := strings.TrimSuffix(assignedName().FindString(text), "=")
	value := strings.TrimLeft(strings.TrimPrefix(text, name+"="), `"`)
	isScript := slices.Contains(w.nested, inner) && strings.HasPrefix(previous, "-") && strings.HasSuffix(previous, "c")
	isComputed := strings.HasPrefix(value, "$(") || strings.HasPrefix(value, "`") || value == "$?" || isSmallNumber(value)
	if name == "" || isScript || isHarmlessName(name) || (isComputed && !isSecretName(name)) {
		return
	}
	s.mask(span{inner.start + len(name) + 1, inner.end})
}
