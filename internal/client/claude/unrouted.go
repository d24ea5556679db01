package claude

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"slices"

	"effort/internal/app"
	"effort/internal/client/launch"
	"effort/internal/router"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

// editorHosts are the values of CLAUDE_CODE_ENTRYPOINT for programs in which a person types the prompts: the VS Code
// extension, and the desktop app with its other modes. The JetBrains plugin runs the client in a terminal.
var editorHosts = []string{"claude-vscode", "claude-desktop", "claude-desktop-3p", "local-agent", "ssh-remote"}

// inEditor reports whether an editor or app has started the client with these arguments. A `claude -p` that
// the agent runs there inherits the variable, but takes no stream of prompts. Some systems show no arguments.
func inEditor(args []string) bool {
	return slices.Contains(editorHosts, os.Getenv("CLAUDE_CODE_ENTRYPOINT")) &&
		(len(args) == 0 || launch.Args(args).Value("--input-format") == "stream-json")
}

// noteUnrouted counts a conversation that enforce mode would have routed, and returns what the user has yet
// to be told. The conversation is empty for a session that has none yet.
func noteUnrouted(ctx context.Context, a *app.App, conversation, cause, fix string) (notice string) {
	outlook, err := a.Router.Outlook(ctx, step.Step{Conversation: conversation, Loop: step.Main, Kind: step.Prompt})
	if err != nil {
		outlook.Mode = a.Settings().Policy.Mode
	}
	unrouted := router.Unrouted{Conversation: conversation, Client: "claude", Cause: cause, Fix: fix}
	if outlook.Mode != policy.Enforce || !a.Router.NoteUnrouted(ctx, unrouted) {
		return ""
	}
	return unrouted.Notice()
}

// besideHiddenRoute adds the route by which the mod says that it sees no requests, on a model where it needs to.
func besideHiddenRoute(a *app.App, api http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", api)
	mux.HandleFunc("POST /claude/hidden/{conversation}", func(w http.ResponseWriter, r *http.Request) {
		notice := noteUnrouted(r.Context(), a, r.PathValue("conversation"),
			"Claude Code hides its requests from the mod, so a change of level on this model would keep losing the cache",
			"choose a model that takes effort inside the history, such as the default one, or set the level with /effort")
		_ = json.NewEncoder(w).Encode(map[string]string{"notice": notice}) // the client may have gone
	})
	return mux
}
