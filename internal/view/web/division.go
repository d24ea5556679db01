package web

import (
	"path/filepath"
	"slices"
	"strings"

	"effort/internal/measure/audit"
	"effort/internal/router/level"
	"effort/internal/view/report"
)

// sharesShown is how many of a division's shares are in sight before the reader asks for the rest.
const sharesShown = 5

// A division splits the spend one way, with the largest share first.
type division struct {
	By           string
	Shares, Rest []share
}

type share struct {
	// Name is short for Whole. Link leads to the share's conversations, where a search can find them.
	Name, Whole, Link string
	Cost              string
	Width             coordinate
	// Level is set only in the division by level.
	Level level.Level
}

func (f frame) divideSpend(w report.Work) []division {
	spend := report.NewSpend(w.Spend, f.Now.Location())
	link := func(by, name string) string {
		if by == "model" && name != "" || by == "project" && strings.ContainsAny(name, `/\`) {
			return f.Link("./conversations", by, name)
		}
		return ""
	}
	unpriced := w.Period.Unpriced
	return []division{divide("model", spend.Models, unpriced, link), divide("project", spend.Projects, unpriced, link), divide("level", spend.Levels, unpriced, link)}
}

func divideAudit(a *audit.Audit) []division {
	if a.Totals.Requests == 0 {
		return nil
	}
	of := func(by string, spend []audit.Spend) division {
		parts := make([]report.Part, len(spend))
		for i, s := range spend {
			parts[i] = report.Part{Name: s.Name, Cost: s.Cost}
		}
		return divide(by, parts, len(a.Unpriced), func(string, string) string { return "" })
	}
	return []division{of("model", a.Models), of("project", a.Projects), of("level", a.Levels)}
}

// divide takes a part that cost nothing to have no price, if any request had none.
func divide(by string, parts []report.Part, unpriced int, link func(by, name string) string) division {
	total := 1e-9
	for _, part := range parts {
		total += part.Cost
	}
	shares := make([]share, len(parts))
	for i, part := range parts {
		s := share{Name: part.Name, Whole: part.Name, Link: link(by, part.Name), Cost: report.Money(part.Cost), Width: coordinate(part.Cost / total)}
		if part.Cost < 1e-9 {
			s.Cost = cost(0, unpriced)
		}
		namesake := func(other report.Part) bool {
			return other.Name != part.Name && filepath.Base(other.Name) == filepath.Base(part.Name)
		}
		if by == "project" && !slices.ContainsFunc(parts, namesake) {
			s.Name = folder(part.Name)
		} else if by == "level" {
			s.Level, _ = level.Parse(part.Name) // "no level" is Unset.
		}
		shares[i] = s
	}
	shown := min(len(shares), sharesShown)
	return division{by, shares[:shown], shares[shown:]}
}
