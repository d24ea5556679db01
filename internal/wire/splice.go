package wire

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// A Splice replaces the bytes from Start up to End with Text.
type Splice struct {
	Start, End int
	Text       string
}

// Replace returns the splice that puts other JSON in a value's place.
func Replace(v Value, json string) Splice { return Splice{v.Start, v.End(), json} }

// Insert returns the splice that adds text at an offset.
func Insert(at int, text string) Splice { return Splice{at, at, text} }

// AppendText returns the splice that adds a paragraph at the end of a string.
func AppendText(to Value, text string) Splice {
	if len(to.Raw) > len(`""`) {
		text = "\n\n" + text
	}
	quoted := Quote(text)
	return Insert(to.End()-1, quoted[1:len(quoted)-1])
}

// Quote returns text as a JSON string.
func Quote(text string) string {
	// Invalid UTF-8 is the only error, and comes back as U+FFFD.
	quoted, _ := jsontext.AppendQuote(nil, text)
	return string(quoted)
}

// Set returns the splice that gives an object's member a value, making the objects on the way to it.
// The keys must need no escaping.
func Set(object Value, json string, keys ...string) Splice {
	for len(keys) > 1 && object.Get(keys[0]).IsObject() {
		object, keys = object.Get(keys[0]), keys[1:]
	}
	for _, key := range slices.Backward(keys[1:]) {
		json = `{"` + key + `":` + json + `}`
	}
	if member := object.Get(keys[0]); member.Raw != nil {
		return Replace(member, json)
	}
	json = `"` + keys[0] + `":` + json
	if NewScanner(object.Raw[1:]).Peek() != '}' {
		json = "," + json
	}
	return Insert(object.End()-1, json)
}

// Pieces returns the spliced document as a list of slices, so that its bytes are not copied.
// Splices must not overlap. Those at one offset keep their order.
func Pieces(document []byte, splices []Splice) [][]byte {
	splices = slices.Clone(splices)
	slices.SortStableFunc(splices, func(a, b Splice) int { return cmp.Compare(a.Start, b.Start) })
	pieces := make([][]byte, 0, 2*len(splices)+1)
	from := 0
	for _, splice := range splices {
		pieces = append(pieces, document[from:splice.Start], []byte(splice.Text))
		from = splice.End
	}
	return append(pieces, document[from:])
}
