package responses

import (
	"bytes"
	"testing"

	"effort/internal/router/level"
	"effort/internal/wire"
)

func FuzzFramesAndRepliesLeadToAValidRequest(f *testing.F) {
	f.Add(`{"type":"response.completed","response":{"id":"r","output":[`+aCall+`]}}`, body(aFailure))
	f.Add(`{"type":"response.steer","input":"more"}`, `{"model":"m","input":"hi","reasoning":{"effort":"low"}}`)
	f.Add(`{"type":"error","error":{"type":"invalid_request_error"}}`, body(said("developer", "a"), anUpdate, said("user", "b")))
	f.Fuzz(func(t *testing.T, event, text string) {
		frame := ReadFrame([]byte(event))
		var reply wire.Reply
		Dialect{}.Watch(nil, &reply)(frame.Event)
		first, err := read(text)
		if err != nil || !wire.Valid([]byte(text)) {
			return
		}
		second, _ := read(text)
		second.(wire.Chained).Resume(first.(wire.Chained).After(wire.Draft{}, &reply), []wire.Value{frame.Input})
		second.Step()
		edits := []wire.Edit{
			{Kind: wire.SystemText, Text: wire.VerbosityText(1)},
			{Kind: wire.InHistory, Model: second.Model(), Level: level.Max, At: second.History().Next},
		}
		for _, request := range []wire.Request{first, second} {
			if edited := bytes.Join(wire.Pieces([]byte(text), request.Apply(edits, wire.Options{}).Splices), nil); !wire.Valid(edited) {
				t.Fatalf("%s became %s", text, edited)
			}
		}
		if successor := Successor(first, reply.ID); !wire.Valid(successor) {
			t.Fatalf("the successor is %s", successor)
		}
	})
}
