package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"effort/internal/config"
)

var rewriteReference = flag.Bool("rewrite-reference", false, "write docs/reference.md from the code")

func TestTheReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/reference.md"
	want := reference()
	if *rewriteReference {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, _ := os.ReadFile(path)
	if diff := cmp.Diff(strings.ReplaceAll(string(got), "\r\n", "\n"), want); diff != "" {
		t.Errorf("docs/reference.md is stale: run `go generate ./internal/cli`\n%s", diff)
	}
}

const referenceIntro = `<!-- Written by "go generate ./internal/cli". Change the help texts in the code, not this page. -->

# Reference

Every [command](#commands) and [setting](#settings). [The manual](README.md) explains how to use them.

## Commands

`

const settingsIntro = "\n## Settings\n\n" +
	"A key such as `shift_budget` is also the variable `EFFORT_SHIFT_BUDGET`, and the flag `--shift-budget` of every command.\n" +
	"A table has no flag, and only phases and routes have a variable. One marked † counts only from a flag or from a config file outside the project,\n" +
	"except a `store` on this machine or that of `effort serve`.\n\n" +
	"| Key | Takes | Default | Meaning |\n|---|---|---|---|\n"

func reference() string {
	var page strings.Builder
	page.WriteString(referenceIntro)
	commands := documented(newRoot())
	var links []string
	for _, cmd := range commands {
		links = append(links, fmt.Sprintf("[%s](#%s)", strings.TrimPrefix(cmd.CommandPath(), "effort "), strings.ReplaceAll(cmd.CommandPath(), " ", "-")))
	}
	page.WriteString(strings.Join(links, ",\n") + ".\n")
	for _, cmd := range commands {
		writeCommand(&page, cmd)
	}
	page.WriteString(settingsIntro)
	for _, info := range config.All() {
		key, takes := code(info.Key), code(info.Arg)
		if info.Scope == config.UserOnly {
			key += " †"
		}
		if choices := info.Choices(); choices != nil {
			takes = code(choices...)
		} else if info.FileOnly() {
			takes = "a table"
		}
		fmt.Fprintf(&page, "| %s | %s | %s | %s |\n", key, cell(takes), code(info.Default), cell(info.Help))
	}
	return page.String()
}

// documented leaves out hidden commands, and those that only group others.
func documented(parent *cobra.Command) (commands []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		onlyGroups := cmd.HasAvailableSubCommands() && cmd.Use == cmd.Name()
		if cmd.IsAvailableCommand() && !onlyGroups {
			commands = append(commands, cmd)
		}
		commands = append(commands, documented(cmd)...)
	}
	return commands
}

func writeCommand(page *strings.Builder, cmd *cobra.Command) {
	about := cmd.Long
	if about == "" {
		about = cmd.Short + "."
	}
	// Markdown would run aligned columns together.
	if intro, rest, _ := strings.Cut(about, "\n\n"); strings.Contains(rest, "   ") {
		about = intro + "\n\n```\n" + strings.TrimSpace(rest) + "\n```"
	}
	use := cmd.Use
	// The usage line says enough of a plain --json.
	json := cmd.Flags().Lookup("json")
	plainJSON := json != nil && !json.Hidden && json.Usage == "print JSON"
	if plainJSON {
		use = strings.Replace(use, cmd.Name(), cmd.Name()+" [--json]", 1)
	}
	fmt.Fprintf(page, "\n### %s\n\n`%s %s`\n\n%s\n", cmd.CommandPath(), cmd.Parent().CommandPath(), use, strings.ReplaceAll(about, "<", `\<`))
	if cmd.Example != "" {
		fmt.Fprintf(page, "\n```\n%s\n```\n", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n")[1:])
	}
	var rows string
	var settings []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if setting, is := f.Value.(*settingFlag); is && !f.Hidden {
			settings = append(settings, setting.Key)
		} else if !f.Hidden && (f != json || !plainJSON) {
			rows += flagRow(f)
		}
	})
	if rows != "" {
		page.WriteString("\n| Flag | Meaning |\n|---|---|\n" + rows)
	}
	if settings != nil {
		fmt.Fprintf(page, "\nIts main [settings](#settings): %s.\n", code(settings...))
	}
}

func flagRow(f *pflag.Flag) string {
	arg, usage := pflag.UnquoteUsage(f)
	name := code(strings.TrimSpace("--" + f.Name + " " + arg))
	if f.Shorthand != "" {
		name += ", " + code("-"+f.Shorthand)
	}
	switch f.DefValue {
	case "", "false", "0", "0s", "[]":
	default:
		usage += " (default " + code(f.DefValue) + ")"
	}
	return fmt.Sprintf("| %s | %s |\n", name, cell(usage))
}

func code(words ...string) string {
	return strings.ReplaceAll("`"+strings.Join(words, "`, `")+"`", "``", "")
}

func cell(text string) string { return strings.NewReplacer("|", `\|`, "<", `\<`).Replace(text) }
