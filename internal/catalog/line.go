package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"effort/internal/router/level"
)

// release is a model's place in its line: the models whose names differ only in the version.
type release struct {
	id, line     string
	major, minor int
}

var (
	// The version is the first number that stands alone, so that the "20b" of a size is none.
	versioned = regexp.MustCompile(`^([a-z][a-z-]*)(\d{1,2})(?:[.-](\d{1,2}))?(-.*)?$`)
	// A stage of release, or a short date, is no part of the line.
	stage = regexp.MustCompile(`(?:-preview|-exp|-beta|-latest|-customtools|-\d{2,4})+$`)
)

func releaseOf(id string) (release, bool) {
	match := versioned.FindStringSubmatch(id)
	if match == nil {
		return release{}, false
	}
	// The pattern leaves only digits, or nothing for zero.
	major, _ := strconv.Atoi(match[2])
	minor, _ := strconv.Atoi(match[3])
	return release{id, match[1] + "*" + stage.ReplaceAllString(match[4], ""), major, minor}, true
}

func (r release) compare(other release) int {
	return cmp.Or(cmp.Compare(r.major, other.major), cmp.Compare(r.minor, other.minor))
}

// earlierInLine returns the latest listed model of a model's line that is not after it.
func (c *Catalog) earlierInLine(model string) (id string, found bool) {
	wanted, hasLine := releaseOf(model)
	if !hasLine {
		return "", false
	}
	var best release
	for _, r := range c.releases {
		// Of two names for one version the plainer sorts first.
		if r.line == wanted.line && r.compare(wanted) <= 0 && (!found || cmp.Or(r.compare(best), cmp.Compare(best.id, r.id)) > 0) {
			best, found = r, true
		}
	}
	return best.id, found
}

// safeLevels returns the levels of the earlier model that a model follows, less any that its maker may have dropped
// since: those that a model of the newest generation up to its own lacks.
func (c *Catalog) safeLevels(model, earlier string) []level.Level {
	wanted, _ := releaseOf(model)
	followed, _ := releaseOf(earlier)
	var generation []release
	for _, r := range c.releases {
		// A model with no levels is of another kind, and says nothing of those that have some.
		if r.compare(followed) > 0 && r.compare(wanted) <= 0 && brandOf(r.id) == brandOf(model) && len(c.entries[r.id].Levels) > 0 {
			generation = append(generation, r)
		}
	}
	levels := c.entries[earlier].Levels
	if len(generation) == 0 {
		return levels
	}
	newest := slices.MaxFunc(generation, release.compare)
	return slices.DeleteFunc(slices.Clone(levels), func(l level.Level) bool {
		return slices.ContainsFunc(generation, func(r release) bool {
			return r.major == newest.major && !slices.Contains(c.entries[r.id].Levels, l)
		})
	})
}

// Superseded reports whether a later model of the same line is listed.
func (c *Catalog) Superseded(id string) bool {
	own, _ := releaseOf(id)
	return slices.ContainsFunc(c.releases, func(r release) bool { return r.line == own.line && r.compare(own) > 0 })
}

// Succeeds reports whether a model is a later version of another, under any of their spellings.
func Succeeds(id, earlier string) bool {
	later, hasLine := releaseOf(parseName(id).model)
	before, _ := releaseOf(parseName(earlier).model)
	return hasLine && later.line == before.line && later.compare(before) > 0
}
