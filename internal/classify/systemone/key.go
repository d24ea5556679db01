package systemone

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"effort/internal/classify"
	"effort/internal/support/redact"
)

// DefaultKeyName is the variable that the official SDK reads.
const DefaultKeyName = "TYPESAFE_API_KEY"

const maxKeyFileBytes = 256 << 10

// Key says where a key comes from. The first of Given, File and Variable that is set counts.
type Key struct {
	Given redact.Secret
	// File is read at each call, so a new key needs no restart.
	File string
	// Name picks the key out of a file that has several values, and names the variable whose value is Variable.
	Name     string
	Variable redact.Secret
}

// Source names the place of the key, for a message.
func (k Key) Source() string {
	switch {
	case k.Given != "":
		return "systemone_key"
	case k.File != "":
		// The path is left out, since a key is easily pasted in its place.
		return "systemone_key_file"
	default:
		return k.Name
	}
}

func (k Key) missing() *classify.Failure {
	return setupFailuref("no API key", "The classifier has no key. Set %s or systemone_key_file, or use --classifier embedded.", k.Name)
}

var (
	headerSafe = regexp.MustCompile(`^[!#-&(-\[\]-~]*$`)
	// The value cannot start with an equals sign, or a bare key that ends in padding would match.
	assignment = regexp.MustCompile(`^(?:export\s+)?([A-Za-z_][\w.-]*)\s*=\s*("[^"]*"|'[^']*'|[^\s=]\S*)(?:\s+#.*)?$`)
	emptyValue = regexp.MustCompile(`^(?:export\s+)?[A-Z][A-Z0-9]*_[A-Z0-9_]*\s*=$`)
)

// read returns nothing, and no failure, when no key is set.
func (k Key) read() (key string, failure *classify.Failure) {
	switch {
	case k.Given != "":
		key = string(k.Given)
	case k.File != "":
		if key, failure = k.readFile(); failure != nil {
			return "", failure
		}
	default:
		key = string(k.Variable)
	}
	if key = unquote(key); !headerSafe.MatchString(key) {
		return "", setupFailuref("bad key", "The key in %s has a space or another character that no key has. Copy it again.", k.Source())
	}
	return key, nil
}

func (k Key) readFile() (string, *classify.Failure) {
	unreadable := setupFailuref("no key file", "The classifier's key file cannot be read. Set systemone_key_file to the path of a small file that you can read.")
	// Opening a pipe could block for good.
	if info, err := os.Stat(k.File); err != nil || !info.Mode().IsRegular() || info.Size() > maxKeyFileBytes {
		return "", unreadable
	}
	text, err := os.ReadFile(k.File)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return "", unreadable
	}
	if key := unquote(findKey(strings.TrimSpace(string(text)), k.Name)); key != "" {
		return key, nil
	}
	return "", setupFailuref("no API key", "The classifier's key file holds no key. Put in it the bare key, a line %s=KEY or a JSON object with that name; "+
		"systemone_key_name sets another name.", k.Name)
}

// findKey reads a JSON object, lines of NAME=value, or a bare key.
func findKey(text, name string) (key string) {
	if strings.HasPrefix(text, "{") {
		var fields map[string]any
		_ = json.Unmarshal([]byte(text), &fields) // broken JSON holds no key
		for field, value := range fields {
			if value, isText := value.(string); isText && (field == name || key == "" && strings.EqualFold(field, name)) {
				key = value
			}
		}
		return key
	}
	var lines []string
	for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	if len(lines) == 1 && !assignment.MatchString(lines[0]) && !emptyValue.MatchString(lines[0]) {
		return lines[0]
	}
	for _, line := range lines {
		if match := assignment.FindStringSubmatch(line); match != nil && strings.EqualFold(match[1], name) {
			key = match[2]
		}
	}
	return key
}

func unquote(text string) string { return strings.Trim(text, "\"' \t\r\n") }
