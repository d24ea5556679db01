// Package roster finds the skills that Claude Code's model can call, and reads them as the client does.
package roster

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// Source says where a skill was found.
type Source string

// The sources. Folder is one that was named outright.
const (
	User    Source = "user"
	Plugin  Source = "plugin"
	Project Source = "project"
	Folder  Source = "folder"
)

const (
	// MaxDescription is where the client cuts a description in its listing, in characters.
	MaxDescription = 1536
	// maxFirstLine is the most that it takes from the body for a skill with no description.
	maxFirstLine = 100
)

// Skill is one that the model can call.
type Skill struct {
	// Name is safe to put before a model: it is a folder's name that passed validName, after its plugin's.
	Name   string `json:"name"`
	Source Source `json:"source"`
	Path   string `json:"path"`
	// Alias is the name in the front matter, by which the model can call it too.
	Alias string `json:"alias,omitempty"`
	// Description is on one line.
	Description string `json:"description"`
	Body        string `json:"-"`
}

// MaxName is the most letters in a name. A count in the pattern would take megabytes, a copy of the classes for each letter.
const MaxName = 64

var namePattern = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN_.-]*$`)

func validName(name string) bool {
	return utf8.RuneCountInString(name) <= MaxName && namePattern.MatchString(name)
}

// The reasons for leaving a skill out. Each is shown to the user.
var (
	errName     = errors.New("its name must be 1 to 64 letters, digits, dots, dashes or underscores: rename the folder")
	errDisabled = errors.New("disable-model-invocation is set, so only you can run it")
	errPaths    = errors.New("paths is set, so the model is offered it only after it has touched such a file")
	errNotText  = errors.New("SKILL.md is not text: save it as UTF-8")
	errEmpty    = errors.New("SKILL.md has neither a description nor any text: write one")
	errUnclosed = errors.New("its front matter never ends: close it with a line of ---")
)

var (
	openingFence = regexp.MustCompile(`\A\s*---[ \t]*\n`)
	closingFence = regexp.MustCompile(`(?m)^---[ \t]*$`)
	entryStart   = regexp.MustCompile(`(?m)^([\w-]+)[ \t]*:`)
)

// parse returns a skill file's description and body.
func parse(file []byte) (Skill, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), file)
	if err != nil || slices.Contains(decoded, 0) {
		return Skill{}, errNotText
	}
	body := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(norm.NFC.Bytes(decoded)))
	var fields map[string]string
	if opening := openingFence.FindString(body); opening != "" {
		parts := closingFence.Split(body[len(opening):], 2)
		if len(parts) < 2 {
			return Skill{}, errUnclosed
		}
		fields, body = readFields(parts[0]), parts[1]
	}
	if slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(fields["disable-model-invocation"])) {
		return Skill{}, errDisabled
	}
	if strings.Trim(fields["paths"], "*/, ") != "" {
		return Skill{}, errPaths
	}

	body = strings.TrimSpace(body)
	firstLine, _, _ := strings.Cut(body, "\n")
	description := cmp.Or(fields["description"], oneLine(strings.TrimLeft(firstLine, "#"), maxFirstLine))
	if when := fields["when_to_use"]; when != "" {
		description += " - " + when
	}
	if description == "" && body == "" {
		return Skill{}, errEmpty
	}
	skill := Skill{Description: oneLine(description, MaxDescription), Body: body}
	if validName(fields["name"]) {
		skill.Alias = fields["name"]
	}
	return skill, nil
}

// readFields returns the top-level entries as text, with their keys in lower case.
func readFields(frontMatter string) map[string]string {
	var entries map[string]yaml.Node
	if yaml.Unmarshal([]byte(frontMatter), &entries) != nil {
		return readLoosely(frontMatter)
	}
	fields := map[string]string{}
	for key, node := range entries {
		fields[strings.ToLower(key)] = textOf(&node)
	}
	return fields
}

// readLoosely reads each entry apart from the others, and takes one that is not YAML as plain text.
// People write colons and quotes without escaping them, and the client forgives much of that.
func readLoosely(frontMatter string) map[string]string {
	fields := map[string]string{}
	starts := entryStart.FindAllStringSubmatchIndex(frontMatter, -1)
	for i, start := range starts {
		end := len(frontMatter)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		key, value := strings.ToLower(frontMatter[start[2]:start[3]]), frontMatter[start[1]:end]
		var entry struct{ Value yaml.Node }
		if yaml.Unmarshal(fmt.Appendf(nil, "value: %s", value), &entry) == nil && entry.Value.Kind != yaml.MappingNode {
			text := textOf(&entry.Value)
			// Here the client takes "issue #12" for text, not for a comment.
			if comment := entry.Value.LineComment; key == "description" && entry.Value.Style == 0 {
				text += " " + comment
			}
			value = text
		}
		fields[key] = strings.TrimSpace(value)
	}
	return fields
}

// textOf joins the parts of a list, and gives nothing for null.
func textOf(node *yaml.Node) string {
	if node.Tag == "!!null" {
		return ""
	}
	parts := []string{node.Value}
	for _, part := range node.Content {
		parts = append(parts, textOf(part))
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

// oneLine joins the words of a text with single spaces, and cuts it to limit characters.
func oneLine(text string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	return string(runes[:min(len(runes), limit)])
}
