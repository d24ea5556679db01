package settingsfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// JSON is an object with its spacing, and with any comments and trailing commas.
type JSON struct {
	root    hujson.Value
	newline string
}

// parseJSON puts an empty object behind a text that has only white space.
func parseJSON(text []byte) (*JSON, error) {
	newline := newlineOf(text)
	if len(bytes.TrimSpace(text)) == 0 {
		text = fmt.Appendf(text, "{%s}%[1]s", newline)
	}
	root, err := hujson.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("it cannot be parsed (%s)", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return nil, errors.New("it holds no JSON object")
	}
	return &JSON{root, newline}, nil
}

// IsStrict reports whether the text has no comment and no trailing comma.
func (j *JSON) IsStrict() bool { return j.root.IsStandard() }

// member returns the object that should hold the key, or nil, and the key's place in it, or -1.
// Of a repeated key the last counts, as it does in JavaScript.
func (j *JSON) member(key Key) (*hujson.Object, int) {
	parent := j.root.Value
	if len(key) > 1 {
		parent = j.Value(key[:len(key)-1])
	}
	object, is := parent.(*hujson.Object)
	if !is {
		return nil, -1
	}
	for i, member := range slices.Backward(object.Members) {
		if name, _ := member.Name.Value.(hujson.Literal); name.String() == key[len(key)-1] {
			return object, i
		}
	}
	return object, -1
}

// Value returns a key's value, for the caller to read or change, or nil.
func (j *JSON) Value(key Key) hujson.ValueTrimmed {
	if object, i := j.member(key); i >= 0 {
		return object.Members[i].Value.Value
	}
	return nil
}

// Get is part of Document.
func (j *JSON) Get(key Key) string {
	if value := j.Value(key); value != nil {
		return string(hujson.Value{Value: value}.Pack())
	}
	return ""
}

// Set puts a new member first, where it changes no line of the user's.
func (j *JSON) Set(key Key, value string) error {
	parsed, err := hujson.Parse([]byte(value))
	if err != nil {
		return err
	}
	above := key[:len(key)-1]
	if len(above) > 0 && j.Value(above) == nil {
		if err := j.Set(above, "{}"); err != nil {
			return err
		}
	}
	switch object, i := j.member(key); {
	case object == nil:
		return fmt.Errorf("its %s is not an object", above)
	case i >= 0:
		object.Members[i].Value.Value = parsed.Value
	default:
		object.Members = slices.Insert(object.Members, 0, hujson.ObjectMember{
			Name:  hujson.Value{BeforeExtra: j.indent(object), Value: hujson.String(key[len(key)-1])},
			Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: parsed.Value},
		})
	}
	return nil
}

// indent follows the object's first member, or else its closing brace.
func (j *JSON) indent(object *hujson.Object) hujson.Extra {
	space, deeper := object.AfterExtra, "  "
	if len(object.Members) > 0 {
		space, deeper = object.Members[0].Name.BeforeExtra, ""
	}
	i := bytes.LastIndexByte(space, '\n')
	if i < 0 {
		return nil
	}
	line := space[i+1:]
	return hujson.Extra(j.newline + string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))]) + deeper)
}

// Remove keeps any comment above the member.
func (j *JSON) Remove(key Key) {
	object, i := j.member(key)
	if i < 0 {
		return
	}
	gone := object.Members[i]
	object.Members = slices.Delete(object.Members, i, i+1)
	next := &object.AfterExtra
	if i < len(object.Members) {
		next = &object.Members[i].Name.BeforeExtra
	}
	if len(bytes.TrimSpace(gone.Name.BeforeExtra)) > 0 {
		*next = slices.Concat(gone.Name.BeforeExtra, *next)
	}
	// Space behind the last value would be packed with a trailing comma.
	if i > 0 && i == len(object.Members) && gone.Value.AfterExtra == nil {
		last := &object.Members[i-1].Value
		*next, last.AfterExtra = slices.Concat(last.AfterExtra, *next), nil
	}
}

// Bytes is part of Document.
func (j *JSON) Bytes() []byte { return j.root.Pack() }
