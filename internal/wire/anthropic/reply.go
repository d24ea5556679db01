package anthropic

import (
	"net/http"
	"strconv"
	"time"

	"effort/internal/router/step"
	"effort/internal/wire"
	"effort/internal/wire/dialog"
)

// Watch implements wire.Dialect.
func (Dialect) Watch(header http.Header, reply *wire.Reply) func(wire.Value) {
	reply.RateLimits = rateLimits(header)
	return (&watcher{reply: reply}).read
}

// maxSpawn is far more bytes than a model writes in one call.
const maxSpawn = 1 << 20

type watcher struct {
	reply     *wire.Reply
	marker    dialog.Marker
	signature dialog.Streamed
	// spawn holds the arguments so far of a call to the reply's SpawnTool, and is nil in any other block.
	spawn []byte
}

func (w *watcher) read(event wire.Value) {
	switch string(event.Get("type").Bytes()) {
	case "content_block_delta":
		delta := event.Get("delta")
		w.marker.AddText(delta.Get("text"))
		w.signature.Add(delta.Get("signature"))
		if w.spawn != nil && len(w.spawn) < maxSpawn {
			w.spawn = append(w.spawn, delta.Get("partial_json").Text()...)
		}
	case "content_block_start":
		w.startBlock(event.Get("content_block"))
	case "content_block_stop":
		w.endBlock()
	case "message_start":
		w.reply.ID = event.Get("message", "id").Text()
		w.count(event.Get("message", "usage"))
	case "message_delta":
		w.count(event.Get("usage"))
	case "message_stop":
		w.end()
	case "message":
		for _, block := range event.Get("content").Elements() {
			if w.startBlock(block); w.spawn != nil {
				w.spawn = append(w.spawn, block.Get("input").Raw...)
			}
			w.endBlock()
		}
		w.reply.ID = event.Get("id").Text()
		w.count(event.Get("usage"))
		w.end()
	}
}

func (w *watcher) startBlock(block wire.Value) {
	w.marker.AddID(block.Get("id"))
	w.marker.AddID(block.Get("data"))
	w.marker.Note(w.reply)
	w.marker.AddText(block.Get("text"))
	w.signature.Add(block.Get("signature"))
	if name := block.Get("name").Text(); name != "" && name == w.reply.SpawnTool {
		w.spawn = []byte{}
	}
}

func (w *watcher) endBlock() {
	if w.spawn != nil {
		w.reply.Spawns, w.spawn = append(w.reply.Spawns, wire.Parse(w.spawn)), nil
	}
	w.marker.AddID(w.signature.Take())
	w.marker.EndText()
	w.marker.Note(w.reply)
}

func (w *watcher) end() {
	w.marker.Note(w.reply, w.marker.End()...)
	w.reply.Done = true
}

func (w *watcher) count(usage wire.Value) {
	readUsage(usage, &w.reply.Usage)
	if iterations := usage.Get("iterations"); iterations.Present() {
		w.reply.Nested = NestedCalls(iterations, w.reply.Usage.Tier)
	}
}

// rateLimits reads a subscription's windows. The headers give their use as a share of one.
func rateLimits(header http.Header) []step.RateLimit {
	// The bounds keep out values that JSON cannot hold, which would make the whole record unwritable.
	const mostUsed, lastUnixSecond = 100, 253402300799
	var limits []step.RateLimit
	for _, window := range []struct{ header, name string }{{"5h", "five_hour"}, {"7d", "seven_day"}} {
		prefix := "Anthropic-Ratelimit-Unified-" + window.header
		used, err := strconv.ParseFloat(header.Get(prefix+"-Utilization"), 64)
		if plausible := err == nil && used >= 0 && used <= mostUsed; !plausible {
			continue
		}
		limit := step.RateLimit{Window: window.name, UsedPercent: used * 100}
		if resets, _ := strconv.ParseInt(header.Get(prefix+"-Reset"), 10, 64); resets > 0 && resets < lastUnixSecond {
			limit.ResetsAt = time.Unix(resets, 0).UTC()
		}
		limits = append(limits, limit)
	}
	return limits
}
