package web

import (
	"errors"
	"net/http"

	"effort/internal/correction"
	"effort/internal/door/slash"
	"effort/internal/router/level"
	"effort/internal/store"
)

type corrections struct {
	frame
	Corrections []corrected
}

// corrected is a correction with its latest turn.
type corrected struct {
	correction.Correction
	Sent level.Level
	Link string
}

func (d *Dashboard) corrections(r *http.Request, f frame) (any, error) {
	f.Title = "Corrections"
	page := corrections{frame: f}
	set, err := correction.List(r.Context(), d.Store)
	for _, c := range set {
		label := c.Labels[len(c.Labels)-1]
		page.Corrections = append(page.Corrections, corrected{c, label.Sent, f.turnLink(label.Conversation, label.Record)})
	}
	return page, err
}

// correct does to the last typed turn what `effort wrong` does. An earlier one has no say in the next prompt.
func (d *Dashboard) correct(r *http.Request, f frame) (string, error) {
	ctx, id := r.Context(), r.PostFormValue("turn")
	deserved, err := level.Parse(r.PostFormValue("level"))
	if err != nil {
		return "", problem{http.StatusBadRequest, err}
	}
	c, err := d.find(ctx, f, r.PostFormValue("conversation"))
	if err != nil {
		return "", err
	}
	last, err := d.Store.LastTypedTurnStart(ctx, c.ID)
	if err != nil {
		return "", err
	}
	for start, err := range d.Store.Records(ctx, store.Filter{Conversation: c.ID, From: id}) {
		if err != nil {
			return "", err
		}
		if start.ID != id {
			break
		}
		if last != nil && last.ID == id {
			_, err = slash.Correct(ctx, d.Store, c, deserved, f.Now)
		} else {
			_, err = correction.Save(ctx, d.Store, start, deserved, f.Now)
		}
		return f.turnLink(c.ID, id), refused(err)
	}
	return "", problem{http.StatusNotFound, errors.New("that turn is not on record: it may have been pruned")}
}

// refused blames the request for any error but the store's.
func refused(err error) error {
	if err == nil || isStoreError(err) {
		return err
	}
	return problem{http.StatusBadRequest, err}
}

func isStoreError(err error) bool {
	_, is := errors.AsType[*store.Error](err)
	return is || errors.Is(err, store.ErrPending)
}

func (d *Dashboard) forget(r *http.Request, f frame) (string, error) {
	_, err := correction.Forget(r.Context(), d.Store, r.PostFormValue("correction"))
	if conversation := r.PostFormValue("conversation"); conversation != "" {
		return f.turnLink(conversation, r.PostFormValue("turn")), refused(err)
	}
	return f.Link("./corrections"), refused(err)
}
