package transcript

import (
	"strings"
	"time"

	"effort/internal/wire"
)

// object is a JSON object split into its members, so that a look-up does not scan it again.
type object []member

type member struct {
	key   []byte
	value wire.Value
}

// split returns an object's members, and none for any other value.
func split(v wire.Value) object {
	const usualMembers = 12
	// This is small enough to be inlined, which keeps the members on the caller's stack.
	return make(object, 0, usualMembers).with(v)
}

func (o object) with(v wire.Value) object {
	if v.IsObject() {
		s := wire.NewScanner(v.Raw)
		s.Members(func(key []byte) { o = append(o, member{key, s.Value()}) })
	}
	return o
}

func (o *object) scan(s *wire.Scanner) wire.Value {
	return s.Members(func(key []byte) { *o = append(*o, member{key, s.Value()}) })
}

// each calls visit with the members of each object in an array. They are good only during the call.
func each(array wire.Value, visit func(object)) {
	if !array.IsArray() {
		return
	}
	const usualMembers = 5
	members := make(object, 0, usualMembers)
	s := wire.NewScanner(array.Raw)
	s.Array(func() {
		members = members[:0]
		members.scan(s)
		visit(members)
	})
}

func (o object) get(key string) wire.Value {
	for i := range o {
		if string(o[i].key) == key {
			return o[i].value
		}
	}
	return wire.Value{}
}

func (o object) text(key string) string { return o.get(key).Text() }

func (o object) is(key, text string) bool { return string(o.get(key).Bytes()) == text }

func (o object) flag(key string) bool { return string(o.get(key).Raw) == "true" }

// count reads a number of tokens. One that no request could have is zero, so that sums cannot overflow.
func (o object) count(key string) int {
	const maxTokens = 1e9
	if value := o.get(key); value.Present() {
		if n := value.Float(); n > 0 && n <= maxTokens {
			return int(n)
		}
	}
	return 0
}

// time reads an RFC 3339 time, or seconds or milliseconds since 1970. It is zero for anything else.
func (o object) time(key string) time.Time {
	const firstMillis, lastMillis = 1e11, 1e14
	value := o.get(key)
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

// row is one line of a transcript. The same pass splits its message or payload, into inner.
type row struct {
	object
	inner object
	line  []byte
}

func (r *row) parse(line []byte) bool {
	r.object, r.inner, r.line = r.object[:0], r.inner[:0], line
	s := wire.NewScanner(line)
	s.Members(func(key []byte) {
		if string(key) == "message" || string(key) == "payload" {
			r.object = append(r.object, member{key, r.inner.scan(s)})
		} else {
			r.object = append(r.object, member{key, s.Value()})
		}
	})
	return s.Close() == nil
}

// textOf returns a string, or the joined text of an array's parts, without any that are reasoning.
func textOf(content wire.Value) string {
	if content.IsString() {
		return content.Text()
	}
	var texts []string
	each(content, func(part object) {
		if text := part.get("text"); text.IsString() && !part.flag("thought") {
			texts = append(texts, text.Text())
		}
	})
	return strings.Join(texts, "\n")
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
