package transcript

import (
	"strings"
	"time"

	"effort/internal/wire"
)

// Object is a JSON object split into its members, so that a look-up does not scan it again.
type Object []member

type member struct {
	key   []byte
	value wire.Value
}

// Split returns an object's members, and none for any other value.
func Split(v wire.Value) (o Object) {
	const usualMembers = 8
	if v.IsObject() {
		o = make(Object, 0, usualMembers)
		o.scan(wire.NewScanner(v.Raw))
	}
	return o
}

func (o *Object) scan(s *wire.Scanner) wire.Value {
	return s.Members(func(key []byte) { *o = append(*o, member{key, s.Value()}) })
}

// Each calls visit with the members of each object in an array. They are good only during the call.
func Each(array wire.Value, visit func(Object)) {
	if !array.IsArray() {
		return
	}
	var members Object
	s := wire.NewScanner(array.Raw)
	s.Array(func() {
		members = members[:0]
		members.scan(s)
		visit(members)
	})
}

// Get returns a member, or the zero value.
func (o Object) Get(key string) wire.Value {
	for i := range o {
		if string(o[i].key) == key {
			return o[i].value
		}
	}
	return wire.Value{}
}

// Text returns a member that is a string.
func (o Object) Text(key string) string { return o.Get(key).Text() }

// Is reports whether a member is the given string.
func (o Object) Is(key, text string) bool { return string(o.Get(key).Bytes()) == text }

// Flag reports whether a member is true.
func (o Object) Flag(key string) bool { return string(o.Get(key).Raw) == "true" }

// Count reads a number of tokens. One that no request could have is zero, so that sums cannot overflow.
func (o Object) Count(key string) int {
	const maxTokens = 1e9
	if value := o.Get(key); value.Present() {
		if n := value.Float(); n > 0 && n <= maxTokens {
			return int(n)
		}
	}
	return 0
}

// Time reads an RFC 3339 time, or seconds or milliseconds since 1970. It is zero for anything else.
func (o Object) Time(key string) time.Time {
	const firstMillis, lastMillis = 1e11, 1e14
	value := o.Get(key)
	if value.IsString() {
		at, _ := time.Parse(time.RFC3339, value.Text())
		return at.UTC()
	}
	switch n := value.Float(); {
	case n <= 0 || n > lastMillis:
		return time.Time{}
	case n < firstMillis:
		return time.Unix(int64(n), 0).UTC()
	default:
		return time.UnixMilli(int64(n)).UTC()
	}
}

// Row is one line of a transcript. The same pass splits its message or payload, into Inner.
type Row struct {
	Object
	Inner Object
	Line  []byte
}

func (r *Row) parse(line []byte) bool {
	r.Object, r.Inner, r.Line = r.Object[:0], r.Inner[:0], line
	s := wire.NewScanner(line)
	s.Members(func(key []byte) {
		if string(key) == "message" || string(key) == "payload" {
			r.Object = append(r.Object, member{key, r.Inner.scan(s)})
		} else {
			r.Object = append(r.Object, member{key, s.Value()})
		}
	})
	return s.Close() == nil
}

// TextOf returns a string, or the joined text of an array's parts, without any that are reasoning.
func TextOf(content wire.Value) string {
	if content.IsString() {
		return content.Text()
	}
	var texts []string
	Each(content, func(part Object) {
		if text := part.Get("text"); text.IsString() && !part.Flag("thought") {
			texts = append(texts, text.Text())
		}
	})
	return strings.Join(texts, "\n")
}
