package responses

import (
	"bytes"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"effort/internal/router/step"
	"effort/internal/wire"
)

// maxMarks bounds a reply's marks. Any one of them finds the reply again.
const maxMarks = 64

// maxKept bounds the bytes of a reply's items that are remembered for the next request.
const maxKept = 64 << 10

// quotaWindows are a ChatGPT subscription's short and long limits.
var quotaWindows = []string{"primary", "secondary"}

// Watch implements wire.Dialect.
func (Dialect) Watch(header http.Header, reply *wire.Reply) func(wire.Value) {
	for _, window := range quotaWindows {
		number := func(name string) (float64, error) {
			return strconv.ParseFloat(header.Get("X-Codex-"+window+"-"+name), 64)
		}
		if used, err := number("Used-Percent"); err == nil {
			minutes, _ := number("Window-Minutes")
			resets, _ := number("Reset-At")
			noteLimit(reply, window, used, int(minutes), resets)
		}
	}
	return func(event wire.Value) { readEvent(event, reply) }
}

func readEvent(event wire.Value, reply *wire.Reply) {
	switch event.Get("type").Text() {
	case "response.output_item.added":
		// Some clients keep an item that a broken stream cut short, so its start counts too.
		noteMarks(reply, event.Get("item"))
	case "response.output_item.done":
		noteMarks(reply, event.Get("item"))
		noteItem(reply, event.Get("item"))
	case "response.completed", "response.incomplete", "response.failed":
		noteResponse(reply, event.Get("response"))
	case "codex.rate_limits":
		for _, window := range quotaWindows {
			if limit := event.Get("rate_limits", window); limit.Get("used_percent").Present() {
				noteLimit(reply, window, limit.Get("used_percent").Float(), limit.Get("window_minutes").Int(), limit.Get("reset_at").Float())
			}
		}
	case "":
		if event.Get("output").Present() {
			noteResponse(reply, event)
		}
	}
}

func noteItem(reply *wire.Reply, value wire.Value) {
	if name := value.Get("name").Text(); name != "" && name == reply.SpawnTool {
		reply.Spawns = append(reply.Spawns, wire.Parse([]byte(value.Get("arguments").Text())))
	}
	_, it := scanItem(wire.NewScanner(value.Raw))
	if it.kind == reasoning || len(reply.Echoes) >= maxItems {
		return
	}
	reply.Echoes = append(reply.Echoes, it.hash)
	kept := len(value.Raw)
	for _, earlier := range reply.Items {
		kept += len(earlier)
	}
	if kept <= maxKept {
		reply.Items = append(reply.Items, bytes.Clone(value.Raw))
	}
}

func noteMarks(reply *wire.Reply, item wire.Value) {
	marks, _ := marksOf(item)
	for _, mark := range marks {
		if len(reply.Marks) < maxMarks {
			reply.Note(mark)
		}
	}
}

func noteResponse(reply *wire.Reply, response wire.Value) {
	streamed := len(reply.Echoes) > 0
	for _, item := range response.Get("output").Elements() {
		if noteMarks(reply, item); !streamed {
			noteItem(reply, item)
		}
	}
	reply.ID = response.Get("id").Text()
	usage := response.Get("usage")
	details := usage.Get("input_tokens_details")
	read, written := details.Get("cached_tokens").Int(), details.Get("cache_write_tokens").Int()
	reply.Usage = step.Usage{
		// The API counts cached and written tokens as part of the input.
		Input:          max(0, usage.Get("input_tokens").Int()-read-written),
		CacheRead:      read,
		CacheWrite:     written,
		CacheWriteLong: details.Get("cache_write_tokens_details", "ttl_12h_tokens").Int(),
		Output:         usage.Get("output_tokens").Int(),
		Reasoning:      usage.Get("output_tokens_details", "reasoning_tokens").Int(),
	}.OnTier(response.Get("service_tier").Text())
	reply.Done = true
}

func noteLimit(reply *wire.Reply, window string, used float64, minutes int, resets float64) {
	// A value that JSON cannot hold would make the whole record unwritable.
	const lastUnixSecond = 253402300799
	if math.IsNaN(used) || math.IsInf(used, 0) {
		return
	}
	limit := step.RateLimit{Window: windowName(window, minutes), UsedPercent: used}
	if resets > 0 && resets < lastUnixSecond {
		limit.ResetsAt = time.Unix(int64(resets), 0).UTC()
	}
	// After the reply's last event, a record that waits to be written holds the list.
	reply.RateLimits = slices.DeleteFunc(slices.Clone(reply.RateLimits), func(old step.RateLimit) bool { return old.Window == limit.Window })
	reply.RateLimits = append(reply.RateLimits, limit)
}

func windowName(window string, minutes int) string {
	switch minutes {
	case 0:
		return window
	case 5 * 60:
		return "five_hour"
	case 7 * 24 * 60:
		return "seven_day"
	default:
		return fmt.Sprintf("%d_minute", minutes)
	}
}
