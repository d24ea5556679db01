package redact

import (
	"fmt"
	"io"
)

// Secret is a credential that the program has to hold. Printed or encoded, it is Mark; only a conversion to
// string gives its text.
type Secret string

func (s Secret) String() string {
	if s == "" {
		return ""
	}
	return Mark
}

// Format covers the verbs that do not call String, such as %#v.
func (s Secret) Format(to fmt.State, _ rune) { _, _ = io.WriteString(to, s.String()) }

// MarshalText implements encoding.TextMarshaler.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }
