package responses

import (
	"bytes"
	"cmp"
	"strings"

	"effort/internal/wire"
)

// kind sorts the items of a history by the part that they play.
type kind uint8

const (
	other kind = iota
	instruction
	user
	output
	update
	agentMessage
	compaction
	compactionTrigger

	reasoning
	answer
	call
	reference
)

func (k kind) fromModel() bool { return k >= reasoning }

type item struct {
	wire.Value
	itemFacts
}

type itemFacts struct {
	kind kind
	hash wire.Hash
}

func newItem(v wire.Value, facts itemFacts) item { return item{v, facts} }

// metadataKey holds the client's notes on an item: its turn, and where each part came from.
const metadataKey = "internal_chat_message_metadata_passthrough"

func scanItem(s *wire.Scanner) (whole wire.Value, it itemFacts) {
	var itemType, role []byte
	var callID, content wire.Value
	whole = s.Object(func(key []byte) {
		value := s.Value()
		switch string(key) {
		case "type":
			itemType = value.Bytes()
			return
		case "id", "status", metadataKey:
			return
		case "role":
			role = value.Bytes()
		case "call_id":
			callID = value
		case "content":
			content = value
		}
		if value.Present() {
			it.hash = it.hash.With(key, value.Raw)
		}
	})
	// Clients rewrite the model's items as they echo them, and with previous_response_id do not echo them
	// at all. So these count only by what the reply itself shows.
	switch it.kind = kindOf(itemType, role); it.kind {
	case call:
		it.hash = wire.Sum(callID.Bytes())
	case answer:
		it.hash = wire.Mark(firstText(content))
	}
	return whole, it
}

func firstText(content wire.Value) wire.Value {
	for _, part := range content.Elements() {
		return part.Get("text")
	}
	return content
}

// itemOfText is the message that an input given as one string stands for.
func itemOfText(text wire.Value) item {
	hash := wire.Hash{}.With([]byte("role"), []byte(`"user"`)).With([]byte("content"), text.Raw)
	return item{text, itemFacts{user, hash}}
}

var (
	kindsByType = map[string]kind{
		"reasoning": reasoning, "configuration_update": update, "agent_message": agentMessage,
		"compaction": compaction, "compaction_trigger": compactionTrigger, "item_reference": reference,
	}
	kindsByRole = map[string]kind{"user": user, "assistant": answer, "system": instruction, "developer": instruction}
)

func kindOf(itemType, role []byte) kind {
	switch named := cmp.Or(kindsByType[string(itemType)], kindsByRole[string(role)]); {
	case named != other:
		return named
	case bytes.HasSuffix(itemType, []byte("_call")):
		return call
	case bytes.HasSuffix(itemType, []byte("_output")):
		return output
	default:
		return other
	}
}

// marksOf returns the marks of one of the model's items. Those in echoed are the ones to look it up by: its
// strongest, and then that together with what the item says.
func marksOf(item wire.Value) (all, echoed []wire.Hash) {
	filled := func(v wire.Value) bool { return v.IsString() && len(v.Raw) > len(`""`) }
	said := firstText(item.Get("content"))
	for _, v := range []wire.Value{item.Get("call_id"), item.Get("encrypted_content"), item.Get("id"), said} {
		if filled(v) {
			all = append(all, wire.Mark(v))
		}
	}
	if len(all) == 0 {
		return nil, nil
	}
	echoed = []wire.Hash{all[0]}
	if len(all) > 1 && filled(said) {
		both := all[0].Then(all[len(all)-1])
		all, echoed = append(all, both), append(echoed, both)
	}
	return all, echoed
}

// content returns a message's parts, or its one string.
func (it item) content() wire.Value {
	if it.IsString() {
		return it.Value
	}
	return it.Get("content")
}

// turn returns the client's id for the turn that added the item.
func (it item) turn() string { return it.Get(metadataKey, "turn_id").Text() }

// textsOf returns the text of each part, which is absent for an image or a file.
func textsOf(content wire.Value) []wire.Value {
	if content.IsString() {
		return []wire.Value{content}
	}
	var texts []wire.Value
	for _, part := range content.Elements() {
		texts = append(texts, part.Get("text"))
	}
	return texts
}

func joinTexts(content wire.Value) string {
	var texts []string
	for _, text := range textsOf(content) {
		if text.IsString() {
			texts = append(texts, text.Text())
		}
	}
	return strings.Join(texts, "\n")
}
