package skills

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"effort/internal/skills/skilllog"
)

// bytesPerToken is a rule of thumb for English, so every count of tokens here is an estimate.
const bytesPerToken = 4

// ListingRequest is the client's own listing, on its way to the main loop.
type ListingRequest struct {
	Conversation string `json:"conversation"`
	// Parent is the conversation that this one was forked from.
	Parent string `json:"parent"`
	Dir    string `json:"dir"`
	// Fresh says that no request has carried the listing yet.
	Fresh bool   `json:"fresh"`
	Text  string `json:"text"`
}

// List returns the listing that the model is to see. A skill outside the roster keeps its description, since no
// hint could supply it.
func (a *Advisor) List(ctx context.Context, req ListingRequest) (string, error) {
	listing, fixed, err := a.listing(ctx, req.Conversation)
	if fixed || err != nil {
		return shorten(req.Text, listing.Shortened), err
	}
	if settings := a.Settings(ctx); req.Fresh && settings.ShortListing && settings.Mode == Inject {
		for _, skill := range a.roster(settings, req.Dir).Skills {
			listing.Shortened = append(listing.Shortened, skill.Name)
		}
	} else if req.Parent != "" {
		if listing, _, err = a.listing(ctx, req.Parent); err != nil {
			return req.Text, err
		}
	}
	short := shorten(req.Text, listing.Shortened)
	if len(listing.Shortened) > 0 {
		// With no text, a fork keeps its parent's figure.
		if req.Text != "" {
			listing.SavedTokens = (len(req.Text) - len(short)) / bytesPerToken
		}
		a.Store.SaveNote(ctx, skilllog.ListingPrefix+req.Conversation, listing, time.Time{})
	}
	return short, nil
}

func (a *Advisor) listing(ctx context.Context, conversation string) (listing skilllog.Listing, found bool, err error) {
	found, err = a.Store.Note(ctx, skilllog.ListingPrefix+conversation, a.now(), &listing)
	return listing, found, err
}

// An entry is "- NAME (ALIAS): DESCRIPTION", where either of the last two can be missing, and goes on until the next.
var listingEntry = regexp.MustCompile(`^- ([\pL\pM\pN_.:-]*[\pL\pM\pN_.-])(?: \([^)\n]+\))?(?:: |\n?$)`)

func shorten(text string, names []string) string {
	var short strings.Builder
	dropping := false
	for line := range strings.Lines(text) {
		if entry := listingEntry.FindStringSubmatch(line); entry != nil {
			if dropping = slices.Contains(names, entry[1]); dropping {
				short.WriteString("- " + entry[1] + "\n")
			}
		}
		if !dropping {
			short.WriteString(line)
		}
	}
	if dropping {
		return strings.TrimSuffix(short.String(), "\n")
	}
	return short.String()
}
