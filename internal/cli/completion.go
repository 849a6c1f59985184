package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/probesmith/probesmith/internal/command/lint"
	"github.com/probesmith/probesmith/internal/platform"
	"github.com/probesmith/probesmith/probe/engine"
)

// addCompletions completes the values of those of a command's flags that take known words.
func addCompletions(command *cobra.Command, platforms []platform.Platform) {
	complete := func(flag string, directive cobra.ShellCompDirective, known func() []string) {
		if command.Flags().Lookup(flag) == nil {
			return
		}
		_ = command.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			return completionsOf(typed, known()), directive | cobra.ShellCompDirectiveNoFileComp
		})
	}
	rules := func() []string { return lint.Names(platforms) }
	complete("enable", cobra.ShellCompDirectiveDefault, rules)
	complete("disable", cobra.ShellCompDirectiveDefault, rules)
	complete("feature-gates", cobra.ShellCompDirectiveDefault, lint.Gates)
	complete("probe", cobra.ShellCompDirectiveDefault, func() []string { return []string{"liveness", "readiness", "startup"} })
	complete("set", cobra.ShellCompDirectiveNoSpace, settingPaths)
}

// completionsOf completes the last of some words that are joined by commas.
func completionsOf(typed string, known []string) (matches []string) {
	earlier := typed[:strings.LastIndex(typed, ",")+1]
	for _, word := range known {
		if strings.HasPrefix(earlier+word, typed) {
			matches = append(matches, earlier+word)
		}
	}
	return matches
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
