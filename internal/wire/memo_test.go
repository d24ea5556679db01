package wire

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// listed reads a document's array as the texts under "a", and counts the elements that it had to scan.
func listed(s *Scanner) (found []string, scanned int, err error) {
	_, found = List(s, 1000, func(s *Scanner) (Value, Within) {
		scanned++
		v := s.Value()
		return v, v.Within(v.Get("a"))
	}, func(v Value, a Within) string {
		return fmt.Sprintf("%s at %d in %d bytes", v.At(a).Raw, v.At(a).Start, len(v.Raw))
	})
	return found, scanned, s.Close()
}

var longOpening = Quote(strings.Repeat("x", memoOpening))

func TestAMemoScansOnlyWhatHasChanged(t *testing.T) {
	memo := NewMemo()
	for _, c := range []struct {
		rest string
		want int
	}{{`{"a":1},{"a":2}`, 3}, {`{"a":1},{"a":2},{"a":3}`, 1}, {`{"b":0,"a":1},{"a":2},{"a":3}`, 1}, {`{"b":0,"a":1}`, 0}} {
		if _, scanned, err := listed(memo.Scanner([]byte(`[{"a":` + longOpening + `},` + c.rest + `]`))); scanned != c.want || err != nil {
			t.Errorf("%s: scanned %d elements, want %d: %v", c.rest, scanned, c.want, err)
		}
	}
}

func TestAMemoChangesNoResult(t *testing.T) {
	random, memo := rand.New(rand.NewPCG(1, 2)), NewMemo()
	shapes := []string{`{"a":1}`, `{"a":2}`, ` {"b":"\"", "a":[1]}`, `{}`, `1`, `12`, `"a"`, `{"a":1`, `{"a":1}}`}
	var elements []string
	for range 2000 {
		at, shape := random.IntN(len(elements)+1), shapes[random.IntN(len(shapes))]
		if random.IntN(2) == 0 && at < len(elements) {
			elements = slices.Delete(elements, at, min(at+2, len(elements)))
		} else {
			elements = slices.Insert(elements, at, shape)
		}
		document := []byte("[" + strings.Join(append([]string{longOpening}, elements...), ",") + "]")
		want, _, wantErr := listed(NewScanner(document))
		if got, _, err := listed(memo.Scanner(document)); !slices.Equal(got, want) || (err == nil) != (wantErr == nil) {
			t.Fatalf("%s: got %q, %v, want %q, %v", elements, got, err, want, wantErr)
		}
	}
}
