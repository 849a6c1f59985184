package schema

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// The table in a Markdown page stands between these two lines.
const (
	TableStart = "<!-- probe defaults -->"
	TableEnd   = "<!-- end of probe defaults -->"
)

// Table returns the defaults and ranges as a Markdown table.
func Table(bindings ...Binding) (string, error) {
	err := validate(bindings)
	if err != nil {
		return "", err
	}
	var table strings.Builder
	table.WriteString("| Field | Default | Allowed |\n|---|---|---|\n")
	for _, b := range bindings {
		for _, n := range b.numbers() {
			if n.setting.Unsupported {
				continue
			}
			defaultCell := strings.ReplaceAll(n.defaultText, "|", `\|`)
			fmt.Fprintf(&table, "| `%s` | %s | %s |\n", n.fullPath(), defaultCell, n.describeRange())
		}
	}
	return table.String(), nil
}

// UpdatePage returns a Markdown page with the [Table] between [TableStart] and [TableEnd].
func UpdatePage(page []byte, bindings ...Binding) ([]byte, error) {
	before, rest, _ := bytes.Cut(page, []byte(TableStart))
	_, after, found := bytes.Cut(rest, []byte(TableEnd))
	if !found {
		return nil, fmt.Errorf("the page needs the lines %s and %s", TableStart, TableEnd)
	}
	table, err := Table(bindings...)
	if err != nil {
		return nil, err
	}
	return slices.Concat(before, []byte(TableStart+"\n\n"+table+"\n"+TableEnd), after), nil
}
