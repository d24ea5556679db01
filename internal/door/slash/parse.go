package slash

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"effort/internal/catalog"
	"effort/internal/config"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/support/spelling"
)

var (
	levelNames = []string{"low", "medium", "high", "xhigh", "max"}
	looseSign  = regexp.MustCompile(`\s*=\s*`)
	// A key with its value after a space, such as "model sonnet".
	looseKey = regexp.MustCompile(`(^|\s)(effort|model|phase)\s+`)
)

// split forgives letter case, quotes, commas and the spacing around a sign.
func split(args string) []string {
	args = strings.NewReplacer(`"`, "", "'", "", ",", " ").Replace(strings.ToLower(args))
	return strings.Fields(looseKey.ReplaceAllString(looseSign.ReplaceAllString(args, "="), "$1$2="))
}

func phaseNames(tables policy.Tables) []string { return slices.Sorted(maps.Keys(tables.Phases)) }

func phase(tables policy.Tables, name, by string) (policy.Route, error) {
	route := tables.Phase(strings.TrimSpace(name), by)
	if route.Phase == "" {
		return route, spelling.Unknown("phase", name, phaseNames(tables))
	}
	return route, nil
}

// parseRoute reads a phase, a level and a model, in any order. A level or a model replaces the phase's own.
func (r *Runner) parseRoute(words []string, provider string, tables policy.Tables) (route policy.Route, err error) {
	models := r.Config().Catalog()
	var named policy.Route
	seen := map[string]string{}
	for _, word := range words {
		key, value, hasKey := strings.Cut(word, "=")
		if !hasKey {
			key, value = kindOf(word, tables, models), word
		}
		switch key {
		case "phase":
			route, err = phase(tables, value, "")
		case "effort":
			named.Level, err = level.Parse(value)
		case "model":
			if named.Model, err = models.Resolve(value, provider); r.KeepsModel {
				err = errors.New("a route cannot change this client's model: use its own /model")
			}
		default:
			err = r.unknownWord(word, named.Level != level.Unset, tables)
		}
		if first, twice := seen[key]; twice && err == nil {
			err = fmt.Errorf("%.40q and %.40q both name the %s: give one", first, value, key)
		}
		if err != nil {
			return route, err
		}
		seen[key] = value
	}
	if named.Level != level.Unset && named.Level != route.Level {
		route.Phase, route.Level = "", named.Level
	}
	if route.Model = cmp.Or(named.Model, route.Model); r.KeepsModel {
		route.Model = ""
	}
	return route, nil
}

// kindOf returns the key that a bare word belongs to, or nothing.
func kindOf(word string, tables policy.Tables, models *catalog.Catalog) string {
	if slices.Contains(levelNames, word) {
		return "effort"
	}
	if _, known := tables.Phases[word]; known {
		return "phase"
	}
	if _, err := models.Resolve(word, ""); err == nil {
		return "model"
	}
	return ""
}

func (r *Runner) unknownWord(word string, afterLevel bool, tables policy.Tables) error {
	hint := ""
	all, kinds := slices.Concat(levelNames, phaseNames(tables), config.RouteWords), "level or route"
	if !r.KeepsModel {
		all, kinds = append(all, catalog.Aliases()...), "level, route or model"
	}
	switch nearest, found := spelling.Nearest(word, all); {
	case slices.Contains([]string{"auto", "default", "none", "reset", "unset"}, word):
		hint = fmt.Sprintf(" `%s clear` gives the choice back to the router.", r.Prefix)
	case word == "switch" && !r.KeepsModel:
		hint = fmt.Sprintf(" To let the model change, put model_switch = true in the config and type `%s reload`.", r.Prefix)
	case afterLevel && !found && strings.HasPrefix(r.Prefix, "/"):
		hint = " A route takes no prompt: for one turn, type `/effort-high PROMPT` or the like."
	case found && nearest != word:
		hint = fmt.Sprintf(" Did you mean %q?", nearest)
	}
	return fmt.Errorf("%.80q is no %s.%s\n%s\n`%s help` lists the other commands", word, kinds, hint, r.vocabulary(tables), r.Prefix)
}

func (r *Runner) vocabulary(tables policy.Tables) string {
	words := lines("Levels: "+strings.Join(levelNames, ", "), phaseList(tables))
	if r.KeepsModel {
		return words
	}
	return lines(words, "Models: "+strings.Join(catalog.Aliases(), ", ")+", or a full id")
}

func phaseList(tables policy.Tables) string {
	var phases []string
	for _, name := range phaseNames(tables) {
		phases = append(phases, fmt.Sprintf("%s (%s)", name, tables.Phases[name]))
	}
	return "Named routes: " + strings.Join(phases, ", ")
}

// Help lists the sub-commands as they are typed after the prefix, the most needed first.
func Help(prefix string, tables policy.Tables) string { return (&Runner{Prefix: prefix}).help(tables) }

func (r *Runner) help(tables policy.Tables) string {
	prefix := r.Prefix
	var text strings.Builder
	row := func(typed, meaning string) { fmt.Fprintf(&text, "%-*s  %s\n", len(prefix)+15, typed, meaning) }
	sub := func(args, meaning string) { row(prefix+" "+args, meaning) }
	sub("high", "run at that level until you clear it")
	sub("clear", "give the choice back to the router")
	sub("why", "explain the last turn")
	sub("off, on", "stop or resume routing this conversation")
	if strings.HasPrefix(prefix, "/") {
		row("/effort-high PROMPT", "one turn at that level or above; also -low, -medium, -xhigh and -max")
	}
	text.WriteString("\nMore:\n")
	sub("", "show what will run next")
	if r.KeepsModel {
		sub("plan", "a named route's level, until you clear it")
	} else {
		sub("plan", "a named route's level and model, until you clear it")
		sub("model=sonnet", "another model, alone or with a level; needs model_switch = true")
	}
	sub("wrong high", "say what the last turn deserved, for the next turn and for the same request")
	sub("wrong list", "your corrections; wrong forget ID drops one")
	sub("enforce", "send the router's picks")
	sub("shadow", "only log them; your own commands still act")
	sub("status", "settings, health and counts")
	sub("reload", "read the config file again")
	return text.String() + "\n" + r.vocabulary(tables)
}
