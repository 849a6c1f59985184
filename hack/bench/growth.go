//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
)

const patchCommand = "patch --set=liveness.timeoutSeconds=5"

var everyOutput = []string{
	patchCommand, patchCommand + " --diff", patchCommand + " --emit=kustomize",
	"explain", "explain -o json", "explain -o html",
	"convert --to=azurerm", "convert --to=arm", "convert --to=kubernetes",
	"lint", "lint -o json", "lint -o sarif", "lint -o github", "lint --diff",
	"drift",
}

// commands returns those of everyOutput that can take the shape. hasPolicies says that its arguments give some.
func (s shape) commands(hasPolicies bool) []string {
	return slices.DeleteFunc(slices.Clone(everyOutput), func(command string) bool {
		takesPolicies := !strings.HasPrefix(command, "lint") && command != "drift"
		return (s.cannotEmit && strings.Contains(command, "kustomize")) || (hasPolicies && !takesPolicies)
	})
}

// growthSuite shows whether any command takes more than ten times as long for ten times the input.
func growthSuite(in inputs) {
	header("Odd shapes", "Input", "How many", "patch", "explain", "Slowest command", "Most growth from a tenth")
	for i, s := range shapes {
		row(s.growthRow(fmt.Sprint(in.made, "/shape", i))...)
	}
}

// growthRow measures the shape at its size and at a tenth of that, in a folder.
func (s shape) growthRow(folder string) []string {
	small, large := folder+"/small", folder+"/large"
	smallFlags := s.write(small, s.things/10)
	largeFlags := s.write(large, s.things)
	costs := map[string]cost{}
	slowest, steepest := patchCommand, patchCommand
	var growth float64
	for _, command := range s.commands(smallFlags != nil) {
		words := strings.Fields("probesmith " + command)
		pair := measure(3, slices.Concat(words, smallFlags, []string{small}), slices.Concat(words, largeFlags, []string{large}))
		costs[command] = pair[1]
		if costs[command].cpu > costs[slowest].cpu {
			slowest = command
		}
		ratio := pair[1].cpu.Seconds() / pair[0].cpu.Seconds()
		if ratio > growth {
			steepest = command
			growth = ratio
		}
	}
	short := strings.NewReplacer(patchCommand, "patch")
	return []string{
		s.name,
		fmt.Sprintf("%d,000", s.things/1000),
		costs[patchCommand].String(),
		costs["explain"].String(),
		fmt.Sprintf("%.2f s, `%s`", costs[slowest].cpu.Seconds(), short.Replace(slowest)),
		fmt.Sprintf("%.1fx, `%s`", growth, short.Replace(steepest)),
	}
}
