package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/probesmith/probesmith/internal/support/suggest"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// firstLine parts cobra's message from the suggestions that it appends.
func firstLine(message string) (string, []string) {
	first, rest, _ := strings.Cut(message, "\n")
	return first, []string{strings.Join(strings.Fields(rest), " ")}
}

// flagHabits are flags of other tools, and what to write here.
var flagHabits = map[string]string{
	"f": "give files as arguments, and a policy with -p", "filename": "give files as arguments, and a policy with -p",
	"dry-run": "nothing is written without -w or --fix, and --diff shows what would change",
}

func suggestFlag(command *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	hint := flagHabits[unknown.GetSpecifiedName()]
	if hint == "" && unknown.GetSpecifiedShortnames() == "" {
		hint = suggest.Near(unknown.GetSpecifiedName(), names)
	}
	return &source.Error{Message: err.Error(), Hint: hint}
}

// refuseUnknownTopics makes an error of what cobra's own commands would answer with their help.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Args = func(_ *cobra.Command, topic []string) error {
				_, _, err := root.Find(topic)
				return err
			}
		case "completion":
			command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
		}
	}
}
