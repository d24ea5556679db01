package anthropic

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"effort/internal/router/level"
	"effort/internal/wire"
	"effort/internal/wire/dialog"
)

// A marker is a system message that states a level. Either beta value allows it.
const (
	markerBeta  = "mid-conversation-output-config-2026-07-01"
	perTurnBeta = "per-turn-control-2026-07-01"
	betaHeader  = "Anthropic-Beta"
)

// markersFor returns the level to state before each message, by index. The index past the end is for the reply
// to come. Signed thinking depends on the markers before it, so they go to any model that takes them.
func (r *request) markersFor(edits []wire.Edit, options wire.Options) map[int]level.Level {
	// Markers would override a client that has moved to no level, or to one that we do not know.
	needless := r.clientLevel() == level.Unset && (!options.Model.PrefixCheck || !r.dialog.Thinks)
	if needless || r.thinkingOff() || r.budget().Present() {
		return nil
	}
	levels := map[wire.Hash]level.Level{}
	for _, edit := range edits {
		taken := edit.Model == r.model || options.Model.InBand != "" && slices.Contains(options.Model.Levels, edit.Level)
		if edit.Kind == wire.InHistory && taken {
			levels[edit.At] = edit.Level
		}
	}
	if len(levels) == 0 {
		return nil
	}
	markers := map[int]level.Level{}
	for i, reply := range r.dialog.History.Spans {
		if l, ok := levels[r.dialog.History.Replies[i]]; ok && reply.First > 0 {
			markers[reply.First] = l
		}
	}
	if l, ok := levels[r.dialog.History.Next]; ok && !r.dialog.History.EndsInReply() {
		markers[len(r.dialog.Messages)] = l
	}
	return markers
}

// placeMarkers splices our markers in, finds the level in force, and reports whether it placed any.
// A marker acts at once only behind new user input. Anywhere else it sleeps until there is some.
func (r *request) placeMarkers(draft *wire.Draft, markers map[int]level.Level) bool {
	var dormant level.Level
	waiting, afterInput := false, false
	for i, m := range r.dialog.Messages {
		if m.Role != dialog.System {
			afterInput = m.Role == dialog.User && m.Input
		}
		if isMarker(m) {
			dormant, waiting = level.FromWire(m.Effort.Text()), true
		}
		if l, ours := markers[i+1]; ours {
			dormant, waiting = l, true
			r.stateAfter(draft, i, l)
		}
		draft.InHistory = draft.InHistory || waiting
		if waiting && afterInput {
			draft.Level, waiting = dormant, false
		}
	}
	if len(markers) > 0 {
		draft.Header = r.withMarkerBeta()
	}
	return len(markers) > 0
}

// stateAfter states a level behind a message. Where the client has a marker of its own there, that one is edited.
func (r *request) stateAfter(draft *wire.Draft, index int, l level.Level) {
	quoted := strconv.Quote(l.String())
	splice := wire.Insert(r.dialog.Messages[index].End(), `,{"role":"system","content":[],"output_config":{"effort":`+quoted+`}}`)
	for _, m := range slices.Backward(r.dialog.Messages[:index+1]) {
		if isMarker(m) {
			splice = wire.Replace(m.Effort, quoted)
		}
		if isMarker(m) || m.Role != dialog.System {
			break
		}
	}
	draft.Splices = append(draft.Splices, splice)
}

// withMarkerBeta returns the beta header with our value added after the client's, or nil if it has one already.
func (r *request) withMarkerBeta() http.Header {
	values := slices.Clone(r.header.Values(betaHeader))
	for beta := range strings.SplitSeq(strings.Join(values, ","), ",") {
		if beta = strings.TrimSpace(beta); beta == markerBeta || beta == perTurnBeta {
			return nil
		}
	}
	if len(values) == 0 {
		values = []string{""}
	}
	last := &values[len(values)-1]
	*last = strings.TrimPrefix(*last+","+markerBeta, ",")
	return http.Header{betaHeader: values}
}
