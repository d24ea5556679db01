package settingsfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlText is valid TOML. Only its top-level keys are reached.
type tomlText struct{ text []byte }

func parseTOML(text []byte) (*tomlText, error) {
	err := toml.Unmarshal(text, new(map[string]any))
	if located, is := errors.AsType[*toml.DecodeError](err); is {
		line, _ := located.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	if err != nil {
		return nil, fmt.Errorf("it cannot be parsed (%w)", err)
	}
	return &tomlText{text}, nil
}

// span is where a key's lines start and end, and its value. For an absent key all four are the place to add it.
type span struct{ start, valueStart, valueEnd, end int }

// find forgives letter case, and dashes for underscores.
func (t *tomlText) find(key Key) span {
	var parser unstable.Parser
	text, insertAt, firstTable := t.text, -1, len(t.text)
	for parser.Reset(text); parser.NextExpression(); {
		expression := parser.Expression()
		parts := expression.Key()
		parts.Next()
		name := parts.Node()
		start := lineStart(text, int(name.Raw.Offset))
		if expression.Kind != unstable.KeyValue {
			firstTable = start
			break
		}
		valueEnd := int(expression.Raw.Offset + expression.Raw.Length)
		_, rest, _ := bytes.Cut(text[valueEnd:], []byte("\n"))
		insertAt = len(text) - len(rest)
		if strings.EqualFold(strings.ReplaceAll(strings.TrimSpace(string(name.Data)), "-", "_"), key.String()) && parts.IsLast() {
			value := bytes.TrimLeft(text[name.Raw.Offset+name.Raw.Length:], " \t=")
			return span{start, len(text) - len(value), valueEnd, insertAt}
		}
	}
	if insertAt < 0 {
		insertAt = aboveComments(text, firstTable)
	}
	return span{insertAt, insertAt, insertAt, insertAt}
}

func (t *tomlText) Get(key Key) string {
	at := t.find(key)
	return string(t.text[at.valueStart:at.valueEnd])
}

// Set puts a new key behind the last top-level one. A file that ends without a line end goes on doing so.
func (t *tomlText) Set(key Key, value string) error {
	at := t.find(key)
	if at.start == at.end {
		line := key.String() + " = " + value
		if value = line + newlineOf(t.text); at.start > 0 && t.text[at.start-1] != '\n' {
			value = newlineOf(t.text) + line
		}
	}
	changed, err := parseTOML(slices.Concat(t.text[:at.valueStart], []byte(value), t.text[at.valueEnd:]))
	if err != nil {
		return fmt.Errorf("it uses %s for something else", key)
	}
	*t = *changed
	return nil
}

// Remove keeps a comment beside the key.
func (t *tomlText) Remove(key Key) {
	at := t.find(key)
	before, beside := t.text[:at.start], bytes.TrimLeft(t.text[at.valueEnd:at.end], " \t")
	switch {
	case at.start == at.end:
	case bytes.HasPrefix(beside, []byte("#")):
		t.text = slices.Concat(before, beside, t.text[at.end:])
	case len(beside) == 0:
		t.text = bytes.TrimSuffix(bytes.TrimSuffix(before, []byte("\n")), []byte("\r"))
	default:
		t.text = slices.Concat(before, t.text[at.end:])
	}
}

func (t *tomlText) Bytes() []byte { return t.text }

func lineStart(text []byte, offset int) int { return bytes.LastIndexByte(text[:offset], '\n') + 1 }

// aboveComments moves up from a table's header past the comment that belongs to it.
func aboveComments(text []byte, offset int) int {
	for offset > 0 && offset < len(text) {
		above := lineStart(text, offset-1)
		if !bytes.HasPrefix(bytes.TrimSpace(text[above:offset]), []byte("#")) {
			break
		}
		offset = above
	}
	return offset
}
