package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"

	"effort/internal/config"
	"effort/internal/door/proxy/editlog"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
	"effort/internal/wire"
)

// exchange is one request and its reply. It belongs to the handler's goroutine.
type exchange struct {
	proxy  *Proxy
	config *config.Config
	w      http.ResponseWriter
	in     *http.Request
	// ctx outlives the client, which has used the cache even if it hangs up.
	ctx      context.Context
	provider *wire.Provider
	dialect  wire.Dialect
	named    named
	target   *url.URL

	// queued is input that the provider puts in front of the request's own.
	queued []wire.Value
	// fixed says that the request is only followed, and takes no new change.
	fixed bool

	reservation  *reservation
	raw, decoded []byte
	request      wire.Request
	link         editlog.Link
	// kept has the earlier edits, and changed the new ones too. Each is set only once it is safe to send,
	// so that after a fault at any point the best of them goes out.
	kept    payload
	changed *payload

	cursor *editlog.Cursor
	step   step.Step
	// opens says that the history holds no reply.
	opens    bool
	decision *router.Decision
	added    []wire.Edit
	outcome  step.Outcome
	reply    wire.Reply
	// tied counts the reply's marks that the edit log has.
	tied     int
	finished bool
}

func (x *exchange) serveModelCall() {
	x.reservation = x.proxy.newReservation(x.in.Context())
	defer x.reservation.release()
	raw, refused := x.readBody()
	if refused != nil {
		x.w.Header().Set("Connection", "close")
		x.refuse(refused)
		return
	}
	x.raw, x.kept = raw, payload{pieces: [][]byte{raw}}
	// This also runs when a broken stream aborts the handler.
	defer x.finish()
	if x.safely("route", func() { refused = x.route() }); refused != nil {
		x.refuse(refused)
		return
	}
	x.forward(x)
}

// safely keeps a fault of ours from failing the request, and reports whether there was none.
func (x *exchange) safely(during string, work func()) (ok bool) {
	defer func() {
		if fault := recover(); fault != nil {
			x.fault(during, fmt.Errorf("panic: %v\n%s", fault, debug.Stack()))
		}
	}()
	work()
	return true
}

func (x *exchange) fault(during string, err error) {
	x.proxy.router.Log.Error("proxy fault", "during", during, "error", err)
}

// route restores the earlier edits, asks the router, and makes the change that it plans.
func (x *exchange) route() *refusal {
	request, err := x.read()
	switch {
	case errors.Is(err, errTooLarge):
		return tooLarge
	case errors.Is(err, wire.ErrTooDeep):
		return &refusal{http.StatusBadRequest, fmt.Sprintf("effort refuses this body: %v: flatten it", err)}
	case err != nil:
		x.noteUnreadable()
		return nil
	}

	described, unreadable := x.find(request)
	options := x.wireOptions(request.Model())
	draft := request.Apply(x.cursor.Edits(), options)
	if unreadable != nil {
		x.fault("find edits", unreadable)
		if draft.Signed && x.cursor.MayLackEdits() {
			return &refusal{http.StatusServiceUnavailable, "effort cannot read this conversation's earlier edits: try again, or run `effort status`"}
		}
	}
	x.kept = x.payload(draft)
	if draft.Counts || !described {
		return nil
	}
	x.outcome.CacheSeconds = draft.CacheSeconds

	x.step = x.describe(draft, options)
	x.step.Wire.Fixed = x.step.Wire.Fixed || x.fixed
	decision := x.proxy.router.Decide(x.ctx, x.step)
	x.decision, x.reply.SpawnTool = &decision, x.proxy.options.Clients.Named(x.step.Client).SpawnTool
	if decision.Plan.Changes() {
		// This stands unless change gets to its end.
		x.withdraw("the change was not made, after an internal error")
	}
	edits := append(x.verbosityEdits(), wire.LevelEdits(decision.Plan, request)...)
	if len(edits) > 0 && !x.step.Wire.Fixed {
		x.change(request, edits, options)
	}
	return nil
}

// noteUnreadable counts by account, since a body that cannot be read names no conversation.
func (x *exchange) noteUnreadable() {
	routing := x.proxy.router
	u := router.Unrouted{
		Conversation: x.account(), Client: "proxy",
		Cause: "effort cannot read its requests to " + x.target.Host, Fix: "have the client send JSON, plain or in gzip or zstd",
	}
	if config.Mode.Get(x.config) == policy.Enforce && routing.NoteUnrouted(x.ctx, u) {
		routing.Notify("", u.Notice())
	}
}

// find reads the request's step and looks it up in the edit log. After an error it may have edits that were not found.
func (x *exchange) find(request wire.Request) (described bool, err error) {
	var unlinked error
	x.request = request
	if chained, ok := request.(wire.Chained); ok && chained.Previous() != "" {
		x.link, unlinked = x.proxy.editLog(x.named).Recall(x.ctx, chained.Previous())
		chained.Resume(x.link.Past, x.queued)
	}
	described = x.safely("describe", func() { x.step = request.Step() })
	x.step.Conversation, x.step.Parent = x.named.conversation(x.step.Conversation), x.named.conversation(x.step.Parent)
	x.cursor, err = x.proxy.editLog(x.named).Find(x.ctx, x.link, request.History(), x.step)
	return described, errors.Join(unlinked, err)
}

// verbosityEdits adds system text only to a conversation's first request: later it would restart the cache.
func (x *exchange) verbosityEdits() []wire.Edit {
	text := wire.VerbosityText(config.Verbosity.Get(x.config))
	opens := x.opens && !x.step.Wire.Prewarmed && x.step.Loop != step.Side && wire.SystemTextOf(x.cursor.Edits()) == ""
	if text == "" || !opens || x.decision.Record.Mode != policy.Enforce || x.paused(x.step, wire.SystemText) {
		return nil
	}
	return []wire.Edit{{Kind: wire.SystemText, Model: x.step.Model, At: x.request.History().Next, Text: text}}
}

func (x *exchange) read() (request wire.Request, err error) {
	x.decoded, err = decode(codingName(x.in.Header), x.raw, x.reservation)
	if x.reservation.release(); err != nil {
		return nil, err
	}
	return x.dialect.Read(x.in, x.proxy.memo.Scanner(x.decoded))
}

func (x *exchange) wireOptions(model string) wire.Options {
	options := wire.Options{Model: x.proxy.router.Settings().Catalog.Lookup(model, x.now())}
	if use := config.InBand.Get(x.config); use != config.InBandAuto {
		options.InBand = new(use == config.InBandOn)
	}
	return options
}

// leastCached is the size of a request below which no prompt worth keeping has been cached.
const leastCached = 8 << 10

// describe completes the dialect's step with what the edit log, the headers and the launcher know.
func (x *exchange) describe(draft wire.Draft, options wire.Options) step.Step {
	st := x.step
	st.Account, st.Bypass = x.account(), asksForBypass(x.in.Header)
	st.Seat = cmp.Or(strings.TrimSpace(x.in.Header.Get("X-Effort-Seat")), st.Seat)
	st.Wire.InForce, st.Wire.InBandInHistory, st.Wire.Bytes = draft.Level, draft.InHistory, len(x.decoded)
	st.Wire.Highest, st.Wire.InBandUnset = draft.Highest, draft.InBandUnset
	if draft.RefusesInBand || options.InBand != nil && !*options.InBand || x.paused(st, wire.InHistory) {
		st.Wire.InBand = new(false)
	}
	if past := x.link.Past; past.Bytes > 0 {
		st.Wire.Bytes += past.Bytes
	} else if past.Replies > 0 {
		// The body says nothing about the size of a history that began out of our sight.
		st.Wire.Bytes = 0
	}
	x.opens = st.Wire.Fresh
	if warmedUp := x.link.Past.Bytes > leastCached; warmedUp && st.Wire.InBand == nil && options.Model.InBand != "" {
		// The warm-up has filled the cache at the client's top level, and an in-band change keeps that.
		st.Wire.Fresh = false
	}
	x.cursor.Name(x.ctx, &st)
	st.Wire.Prewarmed = x.prewarmed(st)
	x.recallSpawn(&st)
	if annotate := x.proxy.options.Annotate; annotate != nil {
		annotate(&st)
	}
	if st.ClientLevel == level.Unset && draft.Default != level.Unset {
		st.ClientLevel = st.SavedLevel.Or(draft.Default).Snap(options.Model.Levels, draft.Default)
		st.Wire.Unstated = draft.Level == level.Unset
	}
	if st.Client == "" {
		st.Client = "proxy"
	}
	return st
}

// change makes new edits, if they can be stored first. The level that the user is owed goes out even if not.
func (x *exchange) change(request wire.Request, edits []wire.Edit, options wire.Options) {
	for _, edit := range edits {
		if !edit.Releases() && x.paused(x.step, edit.Kind) {
			x.withdraw("the provider refused such a change within the last day")
			return
		}
	}
	if !wire.Valid(x.decoded) {
		x.withdraw("the request is not valid JSON")
		return
	}
	withdrawn := ""
	if !x.add(edits) {
		owed := x.decision.Plan
		if owed.Level != x.decision.Owed {
			owed.Level, withdrawn = x.decision.Owed, notStored
		}
		if edits = wire.LevelEdits(owed, request); owed.Level == level.Unset || x.cursor.AddLater(edits) != nil {
			x.withdraw(notStored)
			return
		}
	}
	draft := request.Apply(x.cursor.Edits(), options)
	x.changed, x.added = new(x.payload(draft)), edits
	x.outcome.Sent, x.outcome.Withdrawn = draft.Level, withdrawn
}

// add stores new edits, unless earlier ones could not be read.
func (x *exchange) add(edits []wire.Edit) (stored bool) {
	if x.cursor.MayLackEdits() {
		return false
	}
	err := x.cursor.Add(x.ctx, edits)
	if err != nil {
		x.fault("add edits", err)
	}
	return err == nil
}

// withdraw leaves the request with its earlier edits alone.
func (x *exchange) withdraw(why string) {
	x.changed, x.outcome.Sent, x.outcome.Withdrawn = nil, x.step.Wire.InForce, why
}

func (x *exchange) payload(draft wire.Draft) payload {
	if len(draft.Splices) == 0 {
		return payload{[][]byte{x.raw}, draft}
	}
	return payload{encode(codingName(x.in.Header), wire.Pieces(x.decoded, draft.Splices)), draft}
}

// best returns the body to send.
func (x *exchange) best() payload {
	if x.changed != nil {
		return *x.changed
	}
	return x.kept
}

// storeProgress stores what the reply has shown so far. Call it before the client gets that part.
func (x *exchange) storeProgress() {
	x.noteSpawns()
	marks := x.reply.Marks[x.tied:]
	x.tied += len(marks)
	if err := x.cursor.Tie(x.ctx, marks); err != nil {
		x.fault("tie edits", err)
	}
	if !x.reply.Done || x.finished {
		return
	}
	// A client sends its next request as soon as it has the last event.
	defer x.finish()
	if chained, ok := x.request.(wire.Chained); ok && x.reply.ID != "" && (chained.Kept() || upgrades(x.in)) {
		if err := x.cursor.Link(x.ctx, x.reply.ID, chained.After(x.best().draft, &x.reply), chained.Kept()); err != nil {
			x.fault("link a response", err)
		}
	}
}

// finish tells the router what became of the request, once.
func (x *exchange) finish() {
	if x.decision == nil || x.finished {
		return
	}
	x.finished = true
	x.outcome.Usage, x.outcome.RateLimits = x.reply.Usage, x.reply.RateLimits
	x.proxy.router.Finish(x.ctx, x.decision.Record, x.outcome)
	x.notePrewarm()
	x.recordNested()
	if x.decision.Urgent || x.proxy.store.Shared() {
		// The store logs its own faults, and keeps the writes queued.
		_ = x.proxy.store.FlushPatiently(x.ctx)
	}
}
