package habits

import "testing"

func TestOwnWords(t *testing.T) {
	for _, context := range []string{
		"# Context from my IDE setup:\n\n## Active selection of the file:\n## My request:\nold\n\n## My request for Codex:\n",
		"# Files mentioned by the user:\n\n## notes.md: /docs/notes.md\n\n## My request for Codex:\n",
		"\r\n# Response annotations:\r\nsome\r\n\r\n## My request:\r\n",
		"<in-app-browser-context source=\"x\">\nurl\n</in-app-browser-context>\n## My request:\n",
	} {
		if got := OwnWords(context + "commit and push\n"); got != "commit and push" {
			t.Errorf("%q gave %q", context, got)
		}
	}
	for _, typed := range []string{"Fix the race.\n\n## My request:\nbe brief", "# Plan:\n1. commit"} {
		if got := OwnWords(typed); got != typed {
			t.Errorf("%q was cut to %q", typed, got)
		}
	}
}
