package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/lint"
	"github.com/probesmith/probesmith/probe/engine"
)

// addCompletions completes the values of those of a command's flags that take known words.
func addCompletions(command *cobra.Command) {
	for name, words := range map[string]func() []string{
		"enable": lint.Names, "disable": lint.Names, "feature-gates": lint.Gates, "set": settingPaths,
		"probe": func() []string { return []string{"liveness", "readiness", "startup"} },
	} {
		if command.Flags().Lookup(name) == nil {
			continue
		}
		_ = command.RegisterFlagCompletionFunc(name, func(_ *cobra.Command, _ []string, typed string) (matches []string, directive cobra.ShellCompDirective) {
			earlier := typed[:strings.LastIndex(typed, ",")+1]
			for _, word := range words() {
				if strings.HasPrefix(earlier+word, typed) {
					matches = append(matches, earlier+word)
				}
			}
			if name == "set" {
				directive = cobra.ShellCompDirectiveNoSpace
			}
			return matches, directive | cobra.ShellCompDirectiveNoFileComp
		})
	}
}

func settingPaths() (paths []string) {
	fields := []string{"strategy", "ifHandler", "from", "budgetSeconds"}
	for _, f := range engine.NumberFields() {
		fields = append(fields, string(f))
	}
	for _, f := range engine.TimingFields() {
		fields = append(fields, "atLeast."+string(f), "atMost."+string(f))
	}
	for _, t := range engine.HandlerTypes() {
		for _, f := range t.Fields() {
			fields = append(fields, string(t)+"."+string(f))
		}
	}
	for _, k := range engine.Kinds() {
		for _, field := range fields {
			paths = append(paths, k.String()+"."+field+"=")
		}
	}
	return paths
}
