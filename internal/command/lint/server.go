package lint

import (
	"path"
	"slices"
	"strings"

	"github.com/probesmith/probesmith/internal/model"
)

// server is what a container's arguments and variables say about the program in it.
type server struct {
	container *model.Container
	arguments []string
	variables model.Variables
	// settings holds only those that may be about where and how it listens.
	settings []setting
}

// setting is a flag, a system property or a variable.
type setting struct {
	// name is as it is written, and key is that in lower case with only its letters and digits.
	name, key, value string
	isKnown          bool
	// isInScript says that it stands in a script of several commands, where it may be for another program.
	isInScript bool
}

// server reads the current container's settings when they are first needed.
func (c *check) server() *server {
	if c.settings != nil {
		return c.settings
	}
	s := &server{container: c.container}
	c.settings = s
	if c.container.Arguments != nil {
		s.arguments = c.container.Arguments()
	}
	if c.container.Setup != nil {
		s.variables = c.container.Setup.Variables()
	} else if c.container.Env != nil {
		for _, v := range c.container.Env() {
			s.variables = append(s.variables, model.Variable{Name: v.Name, Value: v.Value, IsKnown: v.ValueFrom == nil})
		}
	}
	for _, v := range s.variables {
		if strings.HasPrefix(v.Value, "-") { // as in JAVA_OPTS
			s.addFlags(strings.Fields(v.Value), false)
		} else {
			s.add(setting{name: v.Name, value: v.Value, isKnown: v.IsKnown})
		}
	}
	s.addArguments()
	return s
}

func (s *server) addArguments() {
	words := make([]string, 0, len(s.arguments))
	for _, argument := range s.arguments {
		switch line := strings.TrimSpace(argument); {
		case !strings.ContainsAny(line, " \n"):
			words = append(words, line)
		case strings.ContainsAny(strings.ReplaceAll(line, "\\\n", ""), ";|&\n"):
			s.addFlags(strings.Fields(line), true)
		default:
			words = append(words, strings.Fields(line)...)
		}
	}
	s.addFlags(words, false)
}

// addFlags reads "--name=value", "--name value", "--name", "-Dname=value" and "name=value".
func (s *server) addFlags(words []string, isInScript bool) {
	for i, word := range words {
		name, value, hasValue := strings.Cut(word, "=")
		switch {
		case hasValue:
		case !strings.HasPrefix(word, "-"):
			continue
		case i+1 < len(words) && !strings.HasPrefix(words[i+1], "-"):
			value = words[i+1]
		default:
			value = "true"
		}
		value = strings.Trim(value, `"'`)
		s.add(setting{name: name, value: value, isKnown: !strings.Contains(value, "$"), isInScript: isInScript})
	}
}

// add keeps a setting if it may be about listening. It replaces an earlier variable of the same name.
func (s *server) add(added setting) {
	var buffer [64]byte
	key := appendKey(buffer[:0], added.name)
	if !mayBeAboutListening(key) && !strings.Contains(added.value, ":") {
		return
	}
	added.key = string(key)
	if !strings.HasPrefix(added.name, "-") {
		s.settings = slices.DeleteFunc(s.settings, func(earlier setting) bool { return earlier.name == added.name })
	}
	if len(s.settings) < mostSettings {
		s.settings = append(s.settings, added)
	}
}

// mostSettings keeps the time in proportion to the input.
const mostSettings = 1000

func appendKey(key []byte, name string) []byte {
	name = strings.TrimPrefix(name, "-D")
	for i := range len(name) {
		switch b := name[i]; {
		case b >= 'A' && b <= 'Z':
			key = append(key, b-'A'+'a')
		case (b >= 'a' && b <= 'z') || (b >= '0' && b <= '9'):
			key = append(key, b)
		}
	}
	return key
}

var listeningEndings = [...]string{
	"port", "ports", "number", "addr", "address", "listen", "bind", "host", "ip", "url", "urls", "path", "prefix",
	"tls", "ssl", "https", "enable", "enabled", "cert", "certificate", "file", "store", "protocol", "security",
}

func mayBeAboutListening(key []byte) bool {
	for _, ending := range listeningEndings {
		if len(key) >= len(ending) && key[len(key)-1] == ending[len(ending)-1] && string(key[len(key)-len(ending):]) == ending {
			return true
		}
	}
	return string(key) == "p"
}

// words returns the words of the setting's name, in lower case.
func (s *setting) words() []string { return wordsIn(strings.TrimPrefix(s.name, "-D")) }

func wordsIn(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == '.' })
}

// hasOnly reports whether each word of the setting's name is in a list. The first may also be own, unless that is empty.
func (s *setting) hasOnly(list, own string) bool {
	words := s.words()
	if len(words) > 1 && words[0] == own {
		words = words[1:]
	}
	return !slices.ContainsFunc(words, func(word string) bool { return !listHas(list, word) })
}

// find returns the last setting that has one of some keys and is sure to be the server's, or nil. Flags come after variables.
func (s *server) find(keys string) *setting {
	for i := len(s.settings) - 1; i >= 0; i-- {
		if candidate := &s.settings[i]; !candidate.isInScript && listHas(keys, candidate.key) {
			return candidate
		}
	}
	return nil
}

// ownWord returns the word with which the program's own variables start, as far as its image tells. It is empty for
// a program that is named after the server which it talks to.
func (s *server) ownWord() string {
	image, _, _ := strings.Cut(path.Base(s.container.Image), ":")
	words := wordsIn(image)
	isCompanion := func(word string) bool {
		return listHas("exporter proxy client operator agent ui insight commander backup", word)
	}
	if len(words) == 0 || slices.ContainsFunc(words, isCompanion) {
		return ""
	}
	return words[0]
}

// hasVariable reports whether the name of some variable passes a test.
func (s *server) hasVariable(test func(name string) bool) bool {
	return slices.ContainsFunc(s.variables, func(v model.Variable) bool { return test(v.Name) })
}

// port returns the number in a value such as "8080", ":8080" or "http://+:8080", or 0.
func (s *setting) port() int32 {
	if !s.isKnown || strings.ContainsAny(s.value, ",;") {
		return 0
	}
	if !strings.Contains(s.value, ":") {
		return portNumber(s.value)
	}
	return portNumber(splitAddress(s.value).port)
}

// mentions reports whether a number stands by itself in some argument or variable.
func (s *server) mentions(port int32) bool {
	has := func(text string) bool {
		for digits := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < '0' || r > '9' }) {
			if portNumber(digits) == port {
				return true
			}
		}
		return false
	}
	return slices.ContainsFunc(s.arguments, has) || slices.ContainsFunc(s.variables, func(v model.Variable) bool { return has(v.Value) })
}

// hasOtherPort reports whether the container declares a port besides this one, or some setting names one to listen on.
func (s *server) hasOtherPort(port int32) bool {
	for _, declared := range s.container.Ports {
		if declared.ContainerPort != port {
			return true
		}
	}
	return slices.ContainsFunc(s.settings, func(other setting) bool {
		return other.port() != 0 && other.port() != port && other.hasOnly(listenerWords, s.ownWord())
	})
}

// listenerWords make up the names of settings that say where a program itself listens.
const listenerWords = "listen listening bind addr address port http https grpc web server api admin management metrics telemetry " +
	"health healthz probe secure insecure"
