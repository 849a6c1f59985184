package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/builtin"
	"github.com/probesmith/probesmith/internal/testkit"
)

const commandsPageIntro = `# Command reference

<!-- Generated from the commands in internal/cli. Run "make generate" after changing them. -->

This page has the help text of every command, as ` + "`probesmith COMMAND --help`" + ` prints it.

`

func TestGeneratedCommandReference(t *testing.T) {
	root := newRootCommand(&env{Set: builtin.All()})
	commands := documentedCommands(root)

	var page strings.Builder
	page.WriteString(commandsPageIntro)
	fmt.Fprintf(&page, "```text\n%s\n```\n\n", root.Long)
	page.WriteString("| Command | What it does |\n|---|---|\n")
	for _, command := range commands {
		path := command.CommandPath()
		anchor := strings.ReplaceAll(path, " ", "-")
		name := strings.TrimPrefix(path, root.Name()+" ")
		fmt.Fprintf(&page, "| [`%s`](#%s) | %s |\n", name, anchor, command.Short)
	}
	for _, command := range commands {
		fmt.Fprintf(&page, "\n## %s\n\n```text\n%s\n```\n", command.CommandPath(), helpText(t, command))
	}

	// kubectl's connection flags have defaults under the home folder. None may reach the page.
	home, _ := os.UserHomeDir()
	if len(home) > 1 && strings.Contains(page.String(), `"`+home) {
		t.Errorf("a flag's default is under %s, so the page would differ between machines", home)
	}
	testkit.Generated(t, testkit.Root("docs", "commands.md"), page.String())
}

// documentedCommands returns the visible commands under parent, each followed by its own subcommands.
func documentedCommands(parent *cobra.Command) []*cobra.Command {
	var commands []*cobra.Command
	for _, command := range parent.Commands() {
		if !command.IsAvailableCommand() {
			continue
		}
		commands = append(commands, command)
		// The subcommands of completion are cobra's own, one for each shell.
		if command.Name() != "completion" {
			commands = append(commands, documentedCommands(command)...)
		}
	}
	return commands
}

// helpText returns what --help prints for a command.
func helpText(t *testing.T, command *cobra.Command) string {
	t.Helper()
	var help strings.Builder
	command.SetOut(&help)
	command.InitDefaultHelpFlag()
	err := command.Help()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(help.String())
}
