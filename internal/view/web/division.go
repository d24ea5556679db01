package web

import (
	"path/filepath"
	"slices"
	"strings"

	"effort/internal/measure/audit"
	"effort/internal/router/level"
	"effort/internal/store/row"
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
	// A refused request costs nothing too, but it has no tokens.
	unpriced := report.NewSpend(slices.DeleteFunc(slices.Clone(w.Spend), func(s row.Spend) bool {
		return w.Period.Unpriced == 0 || s.Cost > 1e-9 || s.Input+s.CacheWrite+s.CacheRead+s.Output == 0
	}), f.Now.Location())
	return []division{
		divide("model", spend.Models, unpriced.Models, link), divide("project", spend.Projects, unpriced.Projects, link), divide("level", spend.Levels, unpriced.Levels, link),
	}
}

func divideAudit(a *audit.Audit) []division {
	if a.Totals.Requests == 0 {
		return nil
	}
	of := func(by string, spend []audit.Spend) division {
		var parts, unpriced []report.Part
		for _, s := range spend {
			parts = append(parts, report.Part{Name: s.Name, Cost: s.Cost})
			if s.Cost < 1e-9 && len(a.Unpriced) > 0 {
				unpriced = append(unpriced, report.Part{Name: s.Name})
			}
		}
		return divide(by, parts, unpriced, func(string, string) string { return "" })
	}
	return []division{of("model", a.Models), of("project", a.Projects), of("level", a.Levels)}
}

// divide takes in unpriced the parts that have requests without a price.
func divide(by string, parts, unpriced []report.Part, link func(by, name string) string) division {
	total := 1e-9
	for _, part := range parts {
		total += part.Cost
	}
	shares := make([]share, len(parts))
	for i, part := range parts {
		s := share{Name: part.Name, Whole: part.Name, Link: link(by, part.Name), Cost: cost(part.Cost, 0), Width: coordinate(part.Cost / total)}
		if slices.ContainsFunc(unpriced, func(other report.Part) bool { return other.Name == part.Name }) {
			s.Cost = cost(part.Cost, 1)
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
