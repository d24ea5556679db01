package config

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"effort/internal/support/atomicfile"
	"effort/internal/support/spelling"
)

// Set gives one top-level key a new value in the file at path, which it creates if need be. Comments, layout
// and line ends stay; the file is saved as UTF-8. Nothing is written unless the result is a valid config.
func Set(path, key, value string) error {
	if def, known := definitions[key]; !known || def.FileOnly() {
		return fmt.Errorf("cannot set %q: %s", key, spelling.Instead(key, keys()))
	}
	// A config that is a link, as dotfile managers make it, stays one.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	file, err := readFile(path)
	if err != nil {
		return err
	}
	if file, err = parse(path, withKey(file.text, key, quote(value))); err != nil {
		return err
	}
	if _, err := load(Input{}, file); err != nil {
		return err
	}
	if err := atomicfile.Write(path, file.text); err != nil {
		return fmt.Errorf("save the settings: %w: make %s writable, or edit it yourself", err, path)
	}
	return nil
}

func quote(value string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(value) + `"`
}

// withKey replaces the key's value, or adds the key behind the last top-level one. The text must be valid TOML.
func withKey(text []byte, key, value string) []byte {
	var parser unstable.Parser
	insertAt, firstTable := -1, len(text)
	for parser.Reset(text); parser.NextExpression(); {
		expression := parser.Expression()
		parts := expression.Key()
		parts.Next()
		name := parts.Node()
		if expression.Kind != unstable.KeyValue {
			firstTable = lineStart(text, int(name.Raw.Offset))
			break
		}
		end := int(expression.Raw.Offset + expression.Raw.Length)
		if normalKey(string(name.Data)) == key && parts.IsLast() {
			afterName := int(name.Raw.Offset + name.Raw.Length)
			start := len(text) - len(bytes.TrimLeft(text[afterName:], " \t="))
			return slices.Concat(text[:start], []byte(value), text[end:])
		}
		_, rest, _ := bytes.Cut(text[end:], []byte("\n"))
		insertAt = len(text) - len(rest)
	}
	if insertAt < 0 {
		insertAt = aboveComments(text, firstTable)
	}

	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	line := key + " = " + value + newline
	if insertAt > 0 && text[insertAt-1] != '\n' {
		line = newline + line
	}
	return slices.Concat(text[:insertAt], []byte(line), text[insertAt:])
}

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
