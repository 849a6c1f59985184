package lint

import (
	"slices"
	"strings"
	"time"

	"github.com/probesmith/probesmith/internal/syntax/shell"
)

// script is what an exec probe runs.
type script struct {
	*shell.Run
	command command
	calls   []call
}

// call is a start of a program, with its arguments read as that program reads them.
type call struct {
	*shell.Call
	// client is nil for a program that is not known. It then has no flags and no operands.
	client   *client
	flags    []flag
	operands []string
	// hasUnknownWord says that some argument may stand for any flags.
	hasUnknownWord bool
}

type flag struct{ name, value string }

// script returns what the current handler runs. It has no calls unless the handler has a command.
func (c *check) script() *script {
	if len(c.handler.Command) == 0 {
		return noScript
	}
	if known := c.scripts[c.probe.Kind]; known != nil {
		return known
	}
	s := &script{Run: shell.Read(c.handler.Command, c.container.Setup), command: c.handler.Command}
	for _, started := range s.Calls {
		s.calls = append(s.calls, readCall(started))
	}
	c.scripts[c.probe.Kind] = s
	return s
}

var noScript = &script{Run: &shell.Run{CanFail: true}}

func readCall(started *shell.Call) call {
	c := call{Call: started, client: clientNamed(started.Program)}
	if c.client == nil {
		return c
	}
	for rest := shell.Texts(started.Args); len(rest) > 0; {
		word := rest[0]
		rest = rest[1:]
		switch {
		case word == shell.Unknown:
			c.hasUnknownWord = true
		case len(word) < 2 || word[0] != '-':
			c.operands = append(c.operands, word)
		case c.addFlags(word) && len(rest) > 0:
			c.flags[len(c.flags)-1].value = rest[0]
			rest = rest[1:]
		}
	}
	return c
}

// addFlags reads a word that starts with a dash, and reports whether the next word is the value of its last flag.
func (c *call) addFlags(word string) bool {
	if strings.HasPrefix(word, "--") || c.client.hasLongFlags {
		name, value, hasValue := strings.Cut(word, "=")
		if c.client.hasLongFlags && c.client.knows(name[1:]) {
			name = name[1:] // Go takes two dashes for one
		}
		c.flags = append(c.flags, flag{name, value})
		return !hasValue && c.client.takesValue(name)
	}
	for i := 1; i < len(word); i++ {
		name := "-" + word[i:i+1]
		takesValue := c.client.takesValue(name)
		if takesValue || listHas(c.client.attachedFlags, name) {
			c.flags = append(c.flags, flag{name, word[i+1:]})
			return takesValue && i == len(word)-1
		}
		c.flags = append(c.flags, flag{name: name})
	}
	return false
}

func (c *client) takesValue(name string) bool {
	withValues := [...]string{c.hostFlags, c.portFlags, c.addressFlags, c.timeoutFlags, c.valueFlags, c.detourFlags}
	return slices.ContainsFunc(withValues[:], func(list string) bool { return listHas(list, name) })
}

func (c *client) knows(name string) bool { return c.takesValue(name) || listHas(c.tlsFlags, name) }

// flag returns the value of the last flag that is in a list.
func (c *call) flag(list string) (value string, isGiven bool) {
	for _, f := range slices.Backward(c.flags) {
		if listHas(list, f.name) {
			return f.value, true
		}
	}
	return "", false
}

func (c *call) has(list string) bool {
	_, isGiven := c.flag(list)
	return isGiven
}

// startsWith reports whether the operands start with some words, in any letter case.
func (c *call) startsWith(words string) bool {
	wanted := strings.Fields(words)
	return len(c.operands) >= len(wanted) && slices.EqualFunc(c.operands[:len(wanted)], wanted, strings.EqualFold)
}

func (c *call) isHeavy() bool { return c.client != nil && c.client.runtime != "" }

// where returns " in SCRIPT" for a call in a mounted script, and otherwise "".
func (c *call) where() string {
	if c.Script == "" {
		return ""
	}
	return " in " + c.Script
}

// ownTimeout returns the time that the call allows itself, or zero.
func (c *call) ownTimeout() time.Duration {
	if c.Timeout > 0 {
		return c.Timeout
	}
	if c.client != nil {
		value, _ := c.flag(c.client.timeoutFlags)
		return shell.Duration(value)
	}
	arguments := shell.Texts(c.Args)
	for i, argument := range arguments {
		name, value, hasValue := strings.Cut(argument, "=")
		if !hasValue && i+1 < len(arguments) {
			value = arguments[i+1]
		}
		// A large number with no unit is more likely milliseconds.
		if own := shell.Duration(value); listHas("-timeout --timeout", name) && own < 500*time.Second {
			return own
		}
	}
	return 0
}

// isTrivial reports whether the script only looks at files and processes.
func (s *script) isTrivial() bool {
	return !slices.ContainsFunc(s.calls, func(c call) bool { return !listHas(trivialPrograms, c.Program) })
}

// heavy returns the first call of a heavy program, or nil, and how many such calls an attempt makes.
func (s *script) heavy() (first *call, count int64) {
	for i := range s.calls {
		if c := &s.calls[i]; c.isHeavy() {
			if first == nil {
				first = c
			}
			if !c.IsConditional {
				count++
			}
		}
	}
	return first, max(count, 1)
}
