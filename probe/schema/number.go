package schema

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/probesmith/probesmith/probe/engine"
)

// number is one number of one probe, with what the docs say of it.
type number struct {
	// probePath leads from the resource to the probe.
	probePath []string
	field     engine.Field
	setting   engine.Setting
	// low and high are the allowed range, both included.
	low  int64
	high int64
	// defaultText completes the sentence "Defaults to …".
	defaultText string
}

// numbers lists the numbers of each probe that the binding says something about.
func (b Binding) numbers() []number {
	var all []number
	for _, k := range engine.Kinds() {
		if b.documents(k) {
			all = append(all, b.numbersOf(k)...)
		}
	}
	return all
}

// documents reports whether a probe is the binding's only one, or one of a set for which something is declared.
func (b Binding) documents(k engine.Kind) bool {
	if b.Only != nil {
		return *b.Only == k
	}
	return b.Defaults != nil && *b.Defaults.For(k) != engine.Settings{}
}

// pathTo leads from the resource to the override of one probe.
func (b Binding) pathTo(k engine.Kind) []string {
	path := strings.Split(b.Path, ".")
	if b.Only != nil {
		return path
	}
	return append(path, k.Key())
}

// numbersOf lists the numbers that Kubernetes takes on one probe.
func (b Binding) numbersOf(k engine.Kind) []number {
	kubernetes := engine.Kubernetes()
	var numbers []number
	for _, f := range engine.NumberFields() {
		platform := kubernetes.Defaults.Setting(k, f)
		if platform.Unsupported {
			continue
		}
		own := b.Defaults.Setting(k, f)
		low, high := b.Defaults.Range(k, f)
		numbers = append(numbers, number{
			probePath:   b.pathTo(k),
			field:       f,
			setting:     own,
			low:         low,
			high:        high,
			defaultText: describeDefault(f, own, platform),
		})
	}
	return numbers
}

func describeDefault(f engine.Field, own, platform engine.Setting) string {
	fixed := strconv.FormatInt(platform.Default, 10)
	if own.Default != 0 {
		fixed = strconv.FormatInt(own.Default, 10)
	} else if f == engine.FieldGracePeriod {
		fixed = "the pod's"
	}
	switch {
	case own.Derive.From == "":
		return fixed
	case own.Derive.Default != 0:
		return fmt.Sprintf("a value worked out from %s (%d s if that is not set)", own.Derive.From, own.Derive.Default)
	}
	return fmt.Sprintf("a value worked out from %s (%s if that is not set)", own.Derive.From, fixed)
}

func (n *number) fullPath() string { return strings.Join(n.probePath, ".") + "." + string(n.field) }

func (n *number) hasMaximum() bool { return n.high < math.MaxInt32 }

func (n *number) describeRange() string {
	switch {
	case n.low == n.high:
		return fmt.Sprintf("only %d", n.low)
	case n.hasMaximum():
		return fmt.Sprintf("%d to %d", n.low, n.high)
	}
	return fmt.Sprintf("%d or more", n.low)
}
