package gemini

import (
	"strings"

	"effort/internal/client/habit"
)

// kindOf counts an empty text as injected.
func (r *request) kindOf(p part) habit.Kind {
	start := p.value.Opening()
	if start == "" {
		return habit.Injected
	}
	return r.clients.KindOf(habit.Contents, start)
}

// typedIn returns what the user wrote in some parts, one entry for each content. An image alone gives "".
func (r *request) typedIn(parts []part) (typed []string) {
	var words []string
	endContent := func() {
		if len(words) > 0 {
			typed, words = append(typed, strings.TrimSpace(strings.Join(words, "\n"))), nil
		}
	}
	attached, inFile := false, false
	for _, p := range parts {
		if p.first {
			endContent()
			attached, inFile = false, false
		}
		switch kind := r.kindOf(p); {
		case p.fromModel:
		case p.kind == result || kind == habit.FilesStart || kind == habit.FilesEnd:
			// What follows in this content is the tool's or the file's.
			attached = kind != habit.FilesEnd
		case kind == habit.MidTurn:
			words = append(words, r.clients.Words(habit.Contents, kind, p.value.Text()))
		case attached:
		case inFile || p.kind == media:
			words, inFile = append(words, ""), false
		case p.kind == text && p.value.Opening() != "":
			kind, own := r.clients.Read(habit.Contents, p.value.Text())
			if inFile = kind == habit.FileName; kind == habit.Typed {
				words = append(words, own)
			}
		}
	}
	endContent()
	return typed
}
