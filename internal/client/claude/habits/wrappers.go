package habits

import (
	"regexp"
	"strings"
)

var pasteTag = regexp.MustCompile(`</?pasted_content(?: [^<>\n]{0,200})?>\n?`)

// quotePastes puts a code fence in place of the tags, so that a paste is judged but gives no orders. As in the
// client, a message that is nothing but a paste is the request itself.
func quotePastes(text string) string {
	const fence = "```"
	if !strings.Contains(text, "</pasted_content") {
		return text
	}
	parts := pasteTag.Split(text, -1)
	typed := false
	for i := 0; i < len(parts); i += 2 {
		typed = typed || strings.TrimSpace(parts[i]) != ""
	}
	for i := 1; typed && i < len(parts); i += 2 {
		parts[i] = fence + "\n" + strings.TrimSpace(strings.ReplaceAll(parts[i], fence, "'''")) + "\n" + fence + "\n"
	}
	return strings.TrimSpace(strings.Join(parts, ""))
}
