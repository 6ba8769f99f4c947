package mappers

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

func describe(key Key) string {
	if key.Namespace == "" {
		return fmt.Sprintf("%s %q", key.Kind, key.Name)
	}
	return fmt.Sprintf("%s %q in %q", key.Kind, key.Name, key.Namespace)
}

// Enumerate joins the first few items and counts the rest, within the length of a message.
func Enumerate(items []string, separator string) string {
	const shown = 5
	rest := ""
	if len(items) > shown {
		items, rest = items[:shown], fmt.Sprintf("%sand %d more", separator, len(items)-shown)
	}
	return Clip(strings.Join(items, separator), v1alpha1.MaxMessageLength-len(rest)) + rest
}

// Clip cuts text to at most limit bytes, at a character's end.
func Clip(text string, limit int) string {
	const ellipsis = "..."
	if len(text) <= limit {
		return text
	}
	end := limit - len(ellipsis)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + ellipsis
}
