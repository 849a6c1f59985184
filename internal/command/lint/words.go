package lint

import "strings"

// listHas reports whether a space-separated list, such as "curl wget", has an item.
func listHas(list, item string) bool {
	if item == "" || !strings.Contains(list, item) {
		return false
	}
	for listed := range strings.FieldsSeq(list) {
		if listed == item {
			return true
		}
	}
	return false
}
