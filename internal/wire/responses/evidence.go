package responses

import (
	"cmp"
	"slices"
	"strings"

	"effort/internal/client/toolcall"
	"effort/internal/router/step"
	"effort/internal/wire"
)

// The function tools that change nothing. The output of the first group is source text.
var (
	sourceTools  = []string{"read", "read_file", "grep", "grep_files"}
	listingTools = []string{"find", "glob", "list", "list_dir", "ls", "view_image"}
)

func onlyReads(name, input string) bool {
	return slices.Contains(sourceTools, name) || slices.Contains(listingTools, name) || toolcall.OnlyReads(input)
}

// sourceOf returns the path that a tool's output was read from.
func sourceOf(tool step.Tool, call wire.Value) string {
	if !slices.Contains(sourceTools, tool.Name) || tool.Output == "" || strings.HasPrefix(tool.Output, "No ") {
		return ""
	}
	arguments := wire.Parse(call.Get("arguments").Bytes())
	return cmp.Or(arguments.Get("path").Text(), arguments.Get("file_path").Text(), arguments.Get("filePath").Text())
}

// endsOfTexts joins the first and the last few texts, each cut to its ends.
func endsOfTexts(texts []wire.Value) string {
	const most = 4
	if len(texts) > most {
		texts = slices.Concat(texts[:most/2], texts[len(texts)-most/2:])
	}
	var parts []string
	for _, text := range texts {
		if text.IsString() {
			parts = append(parts, text.Ends(step.MaxOutput/2))
		}
	}
	return strings.Join(parts, "\n")
}
