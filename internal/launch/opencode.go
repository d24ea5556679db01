package launch

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"effort/internal/config"
	"effort/internal/level"
	"effort/internal/proxy"
	"effort/internal/step"
	"effort/internal/wire/dialog"
)

func init() {
	Register(Recipe{Name: "opencode", Install: "npm install -g opencode-ai", Prepare: prepareOpencode})
}

// opencodeProvider is one of opencode's own providers that the proxy can stand in front of.
type opencodeProvider struct {
	// id is opencode's name for it, and upstream ours.
	id, upstream string
	// variable moves it, unless the config has a base URL. A base URL ends in root.
	variable, root string
}

var opencodeProviders = []opencodeProvider{
	{"anthropic", "anthropic", "ANTHROPIC_BASE_URL", "/v1"},
	{"openai", "openai", "OPENAI_BASE_URL", "/v1"},
	{"google", "gemini", "", "/v1beta"},
}

func prepareOpencode(_ context.Context, run *Run) (Plan, error) {
	args := arguments(run.Args)
	if args.has("-v", "--version", "-h", "--help") || args.isCommand(
		"auth", "completion", "db", "debug", "export", "import", "mcp", "models", "plugin", "providers", "session",
		"stats", "uninstall", "upgrade") {
		return Plan{}, ErrNoModelCalls
	}
	if args.isCommand("attach") || args.value("--attach") != "" {
		return Plan{}, Decline("the server that it attaches to makes the model calls: start that with `effort run opencode serve`")
	}
	settings := readOpencodeConfig(args)
	plan := Plan{Args: run.Args, Env: bypassProxyForLoopback(os.Getenv), Usual: settings.variant(), Notices: settings.notices()}
	inConfig := map[string]string{}
	for _, p := range opencodeProviders {
		configured := settings.baseURL(p.id)
		// Naming a provider in the config changes opencode's choice of a default model, so a variable is safer.
		byVariable := p.variable != "" && configured == ""
		if !byVariable && !settings.uses(p.id) {
			continue
		}
		origin, err := p.serve(run, cmp.Or(configured, os.Getenv(p.variable)), settings.annotate)
		switch {
		case err != nil:
			return Plan{}, err
		case byVariable:
			plan.Env = append(plan.Env, p.variable+"="+origin)
		default:
			inConfig[p.id] = origin
		}
	}
	if len(inConfig) > 0 {
		content, err := withBaseURLs(os.Getenv(opencodeContent), inConfig)
		if err != nil {
			return Plan{}, err
		}
		plan.Env = append(plan.Env, opencodeContent+"="+content)
	}
	return plan, nil
}

// annotate adds the user's levels, and what marks opencode's requests in every dialect.
func (c opencodeConfig) annotate(st *step.Step) {
	if !strings.HasPrefix(st.Conversation, "ses_") {
		// A program that the agent started has inherited a base URL.
		st.Bypass = true
		return
	}
	st.Client = dialog.Opencode
	if dialog.IsSidePrompt(st.Text) {
		st.Loop, st.Kind, st.Text, st.Queued = step.Side, step.Unknown, "", nil
	}
	if st.Model == c.modelID() {
		st.SavedLevel = c.variant()
	}
	byHand := level.FromWire(c.args.value("--variant"))
	st.SetByHand = st.SetByHand || byHand != level.Unset && st.ClientLevel == byHand
}

// serve starts a proxy in front of the provider, or of the user's own base URL. opencode is given its bare origin,
// since with "/v1" in the base URL a ChatGPT login goes straight to chatgpt.com.
func (p opencodeProvider) serve(run *Run, address string, annotate func(*step.Step)) (string, error) {
	base, err := parseBase("base URL for "+p.id, address)
	if err != nil {
		return "", err
	}
	root := p.root
	if base != nil && config.Upstream.Get(run.App.Config())[p.upstream] == nil && p.id != "openai" {
		if root, err = p.rootOf(base); err != nil {
			return "", err
		}
	}
	own := proxy.New(run.App, proxy.Options{Bases: map[string]*url.URL{p.upstream: base}, Annotate: annotate})
	stock := proxy.New(run.App, proxy.Options{Annotate: annotate})
	return run.ServeLoopback(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case p.id == "openai" && goesToChatGPT(r, base):
			stock.ServeHTTP(w, withRoot(r, "/backend-api/codex"))
		case strings.HasPrefix(r.URL.Path, root+"/"):
			own.ServeHTTP(w, r)
		default:
			own.ServeHTTP(w, withRoot(r, root))
		}
	}))
}

// rootOf returns the API version that ends a base URL. The proxy needs it in a path to recognise a model call.
func (p opencodeProvider) rootOf(base *url.URL) (string, error) {
	path := strings.TrimRight(base.Path, "/")
	if root := path[max(0, strings.LastIndexByte(path, '/')):]; slices.Contains([]string{p.root, "/v1"}, root) {
		return root, nil
	}
	return "", Decline("its base URL for %s does not end in %s: give one that does to route it", p.id, p.root)
}

// goesToChatGPT reports whether opencode, left alone, would have sent the request to chatgpt.com.
func goesToChatGPT(r *http.Request, base *url.URL) bool {
	hasAccount := r.Header.Get("Chatgpt-Account-Id") != ""
	if base != nil {
		return hasAccount && strings.HasSuffix(strings.TrimRight(base.Path, "/"), "/v1")
	}
	const signedToken = "Bearer eyJ"
	return hasAccount || strings.HasPrefix(r.Header.Get("Authorization"), signedToken)
}

func withRoot(r *http.Request, root string) *http.Request {
	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath = root+r.URL.Path, root+r.URL.EscapedPath()
	return r
}
