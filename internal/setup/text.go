package setup

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"effort/internal/client"
	"effort/internal/measure/advice"
	"effort/internal/support/spelling"
	"effort/internal/view/report"
)

// text collects lines that are safe for a terminal.
type text struct{ strings.Builder }

// line wraps what does not fit the screen.
func (t *text) line(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		indent := len(line) - len(strings.TrimLeft(line, " "))
		t.WriteString(report.Wrap(line[:indent], line[indent:]))
	}
}

// whole keeps a path, a value or a command as it is, so that it can be copied.
func (t *text) whole(indent int, format string, args ...any) {
	t.WriteString(strings.Repeat(" ", indent) + report.Clean(fmt.Sprintf(format, args...)) + "\n")
}

func short(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, home+string(filepath.Separator)) {
		return "~" + path[len(home):]
	}
	return path
}

// Opening says what was found.
func Opening(in Input) string {
	var t text
	if len(in.Clients) == 0 {
		t.line("Found no coding agent in PATH.")
	} else {
		t.line("Found %s.", joined(in.Clients, func(c client.Client) string { return c.Title }))
	}
	if in.Advice.MonthlyUSD > 0 {
		t.line("%s Each saving below is an estimate, from replaying your past conversations.", report.SpendText(in.Advice.MonthlyUSD))
	} else {
		t.line("There are no past conversations to estimate a saving from. Run `effort audit` after a week of work.")
	}
	return t.String()
}

func joined(clients []client.Client, name func(client.Client) string) string {
	var names []string
	for _, c := range clients {
		names = append(names, name(c))
	}
	return strings.Replace(spelling.Or(names), " or ", " and ", 1)
}

// Text shows an offer with each change to each file.
func (o Offer) Text(number int) string {
	var t text
	t.WriteString("\n" + report.Wrap(fmt.Sprintf("%d. ", number), o.Title))
	if o.Saving != nil {
		t.line("   Saves %s.", report.SavingText(*o.Saving))
	}
	if o.Why != "" {
		t.line("   %s", o.Why)
	}
	t.line("   %s", report.RiskText(o.Risk))
	for i, change := range o.Changes {
		if i == 0 || change.Path != o.Changes[i-1].Path {
			t.whole(3, "In %s:", short(change.Path))
		}
		if change.Key == nil {
			t.WriteString(report.Wrap("     + ", change.Adds))
		} else {
			t.whole(5, "%s: %s -> %s", change.Key, cmp.Or(change.Before, "not set"), change.After)
		}
	}
	for _, step := range o.Steps {
		t.line("   %s", step)
	}
	if len(o.Changes)+len(o.Steps) == 0 {
		t.line("   Your settings have this already. A flag, an alias or a project's settings can override them.")
	}
	return t.String()
}

// Warnings names the files that are left alone.
func (p *Plan) Warnings() string {
	var t text
	for _, file := range p.LeftAlone {
		t.line("%s", file)
	}
	return t.String()
}

// Text shows every offer, and which of them --yes leaves out.
func (p *Plan) Text() string {
	var t text
	for i, offer := range p.Offers {
		t.WriteString(offer.Text(i + 1))
		if !offer.Accepted && len(offer.Changes) > 0 {
			t.whole(3, "--yes leaves this out. To take it: %s --yes", offer.Command)
		}
	}
	return t.String()
}

// Changes reports whether any accepted offer changes a file.
func (p *Plan) Changes() bool {
	return slices.ContainsFunc(p.Offers, func(o Offer) bool { return o.Accepted && len(o.Changes) > 0 })
}

// Closing says what came of the plan, and what to do next.
func (p *Plan) Closing() string {
	var t text
	switch {
	case len(p.Offers) == 0:
		t.line("\nNothing was changed: the audit does not find that %s would pay for you. `effort audit` shows what would.", p.in.Only)
		return t.String()
	case !p.Changes():
		t.line("\nNothing was changed.")
		return t.String()
	case !p.Applied:
		t.line("\nNothing was changed: this is only the plan. Run the command without --dry-run in a terminal to choose from it, or add --yes to apply it.")
		return t.String()
	case len(p.Failures) > 0:
		t.line("\nThese changes failed, and any others were made:\n  %s", strings.Join(p.Failures, "\n  "))
		t.line("Run `effort setup` again when that is corrected, or `effort uninstall` to undo the rest.")
		return t.String()
	}
	t.line("\nDone. Next:")
	routed := slices.ContainsFunc(p.Offers, func(o Offer) bool { return o.Accepted && o.ID == advice.Routing })
	switch clients := p.installed(); {
	case !routed:
		t.line("  Restart your agent, so that it reads its settings.")
	case len(clients) == 0:
		t.line("  Install a coding agent, and run `effort setup` again.")
	default:
		t.line("  Open a new terminal, and use %s as always.", joined(clients, func(c client.Client) string { return "`" + c.Name + "`" }))
	}
	for _, step := range p.Steps {
		t.line("  %s", step)
	}
	if routed {
		t.line("  `effort why` explains the last turn, and `effort report` estimates what you have saved.")
	}
	t.line("  `effort uninstall` undoes all this.")
	return t.String()
}
