package proctree

import (
	"bytes"
	"strings"
)

// keptBytes is how much an Output holds of each end.
const keptBytes = 64 << 10

// Output keeps both ends of what a program writes, in bounded memory. The zero value is ready.
type Output struct {
	head, tail []byte
	cut        bool
}

func (o *Output) Write(data []byte) (int, error) {
	fits := min(len(data), keptBytes-len(o.head))
	o.head, o.tail = append(o.head, data[:fits]...), append(o.tail, data[fits:]...)
	if len(o.tail) > 2*keptBytes {
		o.tail, o.cut = append(o.tail[:0], o.tail[len(o.tail)-keptBytes:]...), true
	}
	return len(data), nil
}

// String returns valid UTF-8. It drops the words at a cut, because half a secret no longer looks like one.
func (o *Output) String() string {
	text := string(o.head) + string(o.tail)
	if o.cut {
		const spaces = " \t\r\n"
		_, tail, _ := bytes.Cut(o.tail, []byte{'\n'})
		if len(tail) == 0 {
			tail = o.tail[max(0, bytes.IndexAny(o.tail, spaces)):]
		}
		text = string(o.head[:bytes.LastIndexAny(o.head, spaces)+1]) + "\n[cut]\n" + string(tail)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
