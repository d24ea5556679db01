package habits

import (
	"regexp"
	"strings"
)

// editorTags enclose what an editor tells the model of its own accord.
var editorTags = []string{"ide_opened_file", "ide_selection"}

var pasteTag = regexp.MustCompile(`</?pasted_content(?: [^<>\n]{0,200})?>\n?`)

// Unwrap returns a prompt as the user gave it to Claude Code: without the editor's notes on the open file and the
// selection, and with each paste as a quotation. A text with none of these is returned as it is.
func Unwrap(prompt string) string {
	words := prompt
	for _, tag := range editorTags {
		words = without(words, "<"+tag+">", "</"+tag+">")
	}
	if strings.Contains(words, "</pasted_content") {
		words = quotePastes(words)
	}
	if words == prompt {
		return prompt
	}
	return strings.TrimSpace(words)
}

// quotePastes puts a code fence in place of the tags, so that a paste is judged but gives no orders. As in the
// client, a message that is nothing but a paste is the request itself.
func quotePastes(text string) string {
	const fence = "```"
	parts := pasteTag.Split(text, -1)
	typed := false
	for i := 0; i < len(parts); i += 2 {
		typed = typed || strings.TrimSpace(parts[i]) != ""
	}
	for i := 1; typed && i < len(parts); i += 2 {
		parts[i] = fence + "\n" + strings.TrimSpace(strings.ReplaceAll(parts[i], fence, "'''")) + "\n" + fence + "\n"
	}
	return strings.Join(parts, "")
}

// without drops everything from an opening to the next closing. An opening that is never closed stays.
func without(text, opening, closing string) string {
	var kept []string
	for {
		before, rest, _ := strings.Cut(text, opening)
		_, after, closed := strings.Cut(rest, closing)
		if !closed {
			return strings.Join(append(kept, text), "")
		}
		kept, text = append(kept, before), after
	}
}
