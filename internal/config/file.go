package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"effort/internal/support/redact"
)

const maxFileBytes = 256 << 10

// document is the config file as UTF-8 text, and as values that know their lines.
type document struct {
	text []byte
	root Value
}

// readFile takes a file that does not exist for an empty one.
func readFile(path string) (document, error) {
	file, err := os.Open(path)
	if isAbsent(err) {
		return parse(path, nil)
	}
	var text []byte
	if err == nil {
		defer file.Close()
		text, err = io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	}
	if pathErr, is := errors.AsType[*fs.PathError](err); is {
		err = pathErr.Err
	}
	origin := Origin{Source: FromFile, Name: path}
	switch {
	case err != nil:
		return document{}, &Error{Origin: origin, Err: fmt.Errorf("%w: make it a file that you can read, or remove it", err)}
	case len(text) > maxFileBytes:
		return document{}, &Error{Origin: origin, Err: fmt.Errorf("the file is over %d KiB: check that it is the right one", maxFileBytes>>10)}
	}
	return parse(path, text)
}

func parse(path string, text []byte) (document, error) {
	origin := Origin{Source: FromFile, Name: path}
	table := map[string]any{}
	if err := toml.Unmarshal(text, &table); err != nil {
		return document{}, syntaxError(origin, text, err)
	}
	return document{text, Value{Origin: origin, raw: table, lines: keyLines(text)}}, nil
}

var (
	assignment  = regexp.MustCompile(`^\s*([\w.-]+)\s*[=:]\s*(.*?)\s*(#.*)?$`)
	mayBeSecret = regexp.MustCompile(`(?i)key|token|secret|password`)
	plainWord   = regexp.MustCompile(`^[\w$][\w:/.=-]*$`)
)

// syntaxError names the line and its key, and spells out the commonest slip, a word without quotes.
func syntaxError(origin Origin, text []byte, err error) error {
	located := &Error{Origin: origin, Err: fmt.Errorf("%s: correct the TOML here", strings.TrimPrefix(err.Error(), "toml: "))}
	decodeErr, is := errors.AsType[*toml.DecodeError](err)
	if !is {
		return located
	}
	located.Origin.Line, _ = decodeErr.Position()
	lines := strings.Split(string(text), "\n")
	line := lines[min(max(located.Origin.Line, 1), len(lines))-1]
	if match := assignment.FindStringSubmatch(line); match != nil {
		located.Key = match[1]
		word := strings.Trim(match[2], `"'“”‘’`)
		if mayBeSecret.MatchString(match[1]) || redact.Text(word) != word {
			located.Err = fmt.Errorf(`this is not valid TOML: write %s = "VALUE", once and with the quotes`, match[1])
		} else if plainWord.MatchString(word) && toml.Unmarshal([]byte(line+"\n"), new(map[string]any)) != nil {
			located.Err = fmt.Errorf("this is not valid TOML: write %s = %q", match[1], word)
		}
	}
	return located
}

// keyLines returns the line on which each dotted key first appears. The text must be valid TOML.
func keyLines(text []byte) map[string]int {
	lines := map[string]int{}
	var (
		parser       unstable.Parser
		table        []string
		line, offset = 1, 0
	)
	for parser.Reset(text); parser.NextExpression(); {
		expression := parser.Expression()
		var path []string
		if expression.Kind == unstable.KeyValue {
			path = slices.Clone(table)
		}
		for parts := expression.Key(); parts.Next(); {
			start := int(parts.Node().Raw.Offset)
			line, offset = line+bytes.Count(text[offset:start], []byte("\n")), start
			// No setting nests deeper, and a value without a line takes its table's.
			const deepest = 8
			if len(path) == deepest {
				continue
			}
			path = append(path, string(parts.Node().Data))
			if key := dotted(path); lines[key] == 0 {
				lines[key] = line
			}
		}
		if expression.Kind != unstable.KeyValue {
			table = path
		}
	}
	return lines
}
