package responses

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/wire"
)

// TopLevel implements wire.Request.
func (r *request) TopLevel() level.Level { return level.FromWire(r.effort.Text()) }

// Apply implements wire.Request. Nothing here is signed, so an edit that is left out costs only the cache.
func (r *request) Apply(edits []wire.Edit, options wire.Options) wire.Draft {
	draft := wire.Draft{
		RefusesInBand: !r.takesUpdates() || r.history.EndsInReply(), CacheSeconds: r.cacheSeconds(options),
		Counts: strings.HasSuffix(r.path, countPath), Splices: r.systemText(wire.SystemTextOf(edits)),
	}
	clientLevel, statedAt := r.clientLevel()
	draft.Level, draft.InHistory = clientLevel, statedAt != unstated
	if statedAt < 0 && r.past.InHistory {
		draft.Level, draft.InHistory = r.past.Level, true
	}
	byDefault := r.missingDefault(options.Model)
	if statedAt == unstated {
		draft.Default = byDefault
	}
	if clientLevel.Or(draft.Default) == level.Unset && !draft.InHistory {
		// The client has moved to no level or to one that we do not know, and any edit would override it.
		return draft
	}

	held := wire.HeldLevel(edits, r.model)
	if top := r.TopLevel(); held != level.Unset && top.Or(byDefault) != level.Unset && held != top {
		draft.Splices = append(draft.Splices, r.setTopLevel(held))
		if !draft.InHistory {
			draft.Level = held
		}
	}
	updates := map[wire.Hash]level.Level{}
	for _, edit := range edits {
		// Another model has a cache of its own and may refuse these edits, so it gets none of them.
		if edit.Kind == wire.InHistory && edit.Model == r.model {
			updates[edit.At] = edit.Level
		}
	}
	if len(updates) == 0 || !r.takesUpdates() {
		return draft
	}
	state := func(before int, at wire.Hash) {
		if l, ok := updates[at]; ok && (before > 0 || !r.past.EndsInLevel) {
			draft.Splices = append(draft.Splices, r.updateBefore(before, l)...)
			if draft.InHistory = true; before > statedAt {
				draft.Level = l
			}
		}
	}
	for i, reply := range r.history.Spans {
		state(reply.First, r.history.Replies[i])
	}
	if !r.history.EndsInReply() {
		state(len(r.items), r.history.Next)
	}
	return draft
}

// missingDefault returns the level that the client would have sent had it known the model. Most clients
// that send none may mean to, and so get Unset.
func (r *request) missingDefault(model catalog.Model) level.Level {
	client := r.clients.Sender(r.forHabits())
	if stated := r.effort.Raw != nil && string(r.effort.Raw) != "null"; stated || !client.LevelIfKnown {
		return level.Unset
	}
	if byDefault := model.DefaultIn(client.Name); byDefault >= level.Low {
		return byDefault
	}
	return level.Unset
}

func (r *request) setTopLevel(l level.Level) wire.Splice {
	quoted := strconv.Quote(l.String())
	if r.effort.Present() {
		return wire.Replace(r.effort, quoted)
	}
	return wire.Set(r.root, quoted, "reasoning", "effort")
}

// updateBefore states a level in front of an item, or last. The API refuses two updates in a row, so
// where the client has its own, that one is rewritten.
func (r *request) updateBefore(index int, l level.Level) []wire.Splice {
	quoted := strconv.Quote(l.String())
	text := `{"type":"configuration_update","reasoning":{"effort":` + quoted + `}}`
	switch {
	case r.input.IsString():
		return []wire.Splice{wire.Insert(r.input.Start, `[{"role":"user","content":`), wire.Insert(r.input.End(), "},"+text+"]")}
	case index <= r.own:
		return []wire.Splice{wire.Insert(r.items[r.own].Start, text+",")}
	case r.items[index-1].kind == update:
		return []wire.Splice{wire.Set(r.items[index-1].Value, quoted, "reasoning", "effort")}
	default:
		return []wire.Splice{wire.Insert(r.items[index-1].End(), ","+text)}
	}
}

// systemText adds text at the end of the system prompt, which is in instructions or in the first items.
func (r *request) systemText(text string) []wire.Splice {
	instructions := r.fields["instructions"]
	if text == "" || wire.HasVerbosityText(instructions) ||
		slices.ContainsFunc(r.items[:r.systemEnd], func(it item) bool { return wire.HasVerbosityText(it.Value) }) {
		return nil
	}
	message := `{"type":"message","role":"developer","content":[{"type":"input_text","text":` + wire.Quote(text) + `}]}`
	switch {
	case len(instructions.Raw) > len(`""`) && instructions.IsString():
		return []wire.Splice{wire.AppendText(instructions, text)}
	case r.systemEnd > r.own:
		return []wire.Splice{wire.Insert(r.items[r.systemEnd-1].End(), ","+message)}
	case r.past.SystemItems && r.past.Opened:
		// The provider has kept it with the other items.
		return nil
	case r.past.SystemItems && r.input.IsArray() && len(r.items) > r.own:
		return []wire.Splice{wire.Insert(r.items[r.own].Start, message+",")}
	case instructions.IsArray():
		return nil
	default:
		return []wire.Splice{wire.Set(r.root, wire.Quote(text), "instructions")}
	}
}

// Where the client's level stands when no item of the body states it.
const (
	statedEarlier = -1
	unstated      = -2
)

// clientLevel returns the level that the client asks for, and the index of the item that states it.
func (r *request) clientLevel() (level.Level, int) {
	for i, it := range slices.Backward(r.items) {
		if it.kind != update {
			continue
		}
		if effort := it.Get("reasoning", "effort"); effort.Present() {
			return level.FromWire(effort.Text()), i
		}
	}
	if r.past.ClientStated {
		return r.past.ClientLevel, statedEarlier
	}
	return r.TopLevel(), unstated
}

// takesUpdates reports whether the API accepts an update in this request at all.
func (r *request) takesUpdates() bool {
	for _, entry := range r.fields["context_management"].Elements() {
		if entry.Get("type").Text() == "compaction" {
			return false
		}
	}
	mode := r.fields["reasoning"].Get("mode").Text()
	return len(r.items) > r.own && !strings.HasSuffix(r.path, compactPath) &&
		r.fields["truncation"].Text() != "auto" && (mode == "" || mode == "standard") &&
		string(r.fields["multi_agent"].Get("enabled").Raw) != "true"
}

// defaultLifetime holds on the models that take prompt_cache_options. On older ones it depends on the account.
const defaultLifetime = 30 * time.Minute

func (r *request) cacheSeconds(options wire.Options) int {
	asked := cmp.Or(r.fields["prompt_cache_options"].Get("ttl").Text(), r.fields["prompt_cache_retention"].Text())
	lifetime, _ := time.ParseDuration(asked)
	if asked == "" && options.Model.ShortLifetime == defaultLifetime {
		lifetime = defaultLifetime
	}
	return int(max(0, lifetime).Seconds())
}
