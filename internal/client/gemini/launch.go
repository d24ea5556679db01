package gemini

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"golang.org/x/term"

	"effort/internal/client/gemini/habits"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/door/proxy"
	"effort/internal/router/step"
	"effort/internal/wire/gemini"
)

// baseVariables move the calls of an API key, of Vertex AI and of a Google login. All are set, because the user can
// change login inside a session.
var baseVariables = []string{"GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "CODE_ASSIST_ENDPOINT"}

func prepareLaunch(ctx context.Context, run *launch.Run) (launch.Plan, error) {
	args := run.Args
	if args.Has("-v", "--version", "-h", "--help", "--list-sessions", "--delete-session", "-l", "--list-extensions") ||
		args.IsCommand("extension", "extensions", "gemma", "hook", "hooks", "mcp", "skill", "skills") {
		return launch.Plan{}, launch.ErrNoModelCalls
	}
	setup := readSetup(args)
	if err := setup.obstacle(); err != nil {
		return launch.Plan{}, err
	}

	plan := launch.Plan{Args: run.Args, Env: launch.BypassProxyForLoopback(os.Getenv)}
	if setup.lacksLogin() {
		if err := setup.checkLoginOverride(ctx, run.Path); err != nil {
			return launch.Plan{}, err
		}
		plan.Env = append(plan.Env, "GEMINI_CLI_AUTH_OVERRIDE=gemini-api-key")
	}
	hasUpstream := config.Upstream.Get(run.App.Config())[gemini.Provider.Name] != nil
	session := &currentConversation{agentsThink: setup.namesAgentsThinking()}
	for _, name := range baseVariables {
		if os.Getenv(name) == "" && setup.dotenv[name] != "" && !setup.ownDotenv && !hasUpstream {
			// The client obeys it only in a trusted folder, and a guess could send a key to a stranger.
			return launch.Plan{}, launch.Decline("%s sets %s: export that variable yourself to route it", setup.dotenvPath, name)
		}
		base, err := launch.ParseBase(name, setup.getenv(name))
		if err != nil {
			return launch.Plan{}, err
		}
		origin, err := run.ServeLoopback(run.Proxy(proxy.Options{
			Bases: map[string]*url.URL{gemini.Provider.Name: base}, Annotate: session.annotate,
		}))
		if err != nil {
			return launch.Plan{}, err
		}
		plan.Env = append(plan.Env, name+"="+origin)
	}
	return plan, nil
}

// currentConversation files subagents and side requests under the conversation that started them. With an API key the
// client names none, but it has only one at a time.
type currentConversation struct {
	mu           sync.Mutex
	conversation string
	// agentsThink says that the settings name some subagent's thinking. A request does not show which one it is from.
	agentsThink bool
}

func (s *currentConversation) annotate(st *step.Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case st.Client != habits.Habits.Name:
		// A program that the agent started has inherited the base URL.
		st.Bypass = true
	case st.Loop == step.Main:
		s.conversation = st.Conversation
	case s.conversation != "":
		st.Conversation, st.Parent = s.conversation, ""
		st.Task.NamesLevel = s.agentsThink
	}
}

// startSetup is what decides how Gemini CLI logs in and where it runs.
type startSetup struct {
	args     launch.Args
	settings launch.Layers
	// userSettings is the path of the user's own settings.json.
	userSettings string
	// dotenv is the one .env file that the client loads. ownDotenv says that it is the user's and no project's.
	dotenv     map[string]string
	dotenvPath string
	ownDotenv  bool
}

func (s startSetup) namesAgentsThinking() bool {
	return slices.ContainsFunc(s.settings, func(layer gjson.Result) bool { return strings.Contains(layer.Get("agents").Raw, `"thinkingConfig"`) })
}

var dotenvLine = regexp.MustCompile(`(?m)^[\s\x{feff}]*(?:export\s+)?(\w+)[ \t]*=[ \t]*["']?([^"'#\s]*)`)

func readSetup(args launch.Args) startSetup {
	home := cmp.Or(os.Getenv("GEMINI_CLI_HOME"), launch.InHome())
	setup := startSetup{args: args, userSettings: filepath.Join(home, ".gemini", "settings.json"), dotenv: map[string]string{}}
	system := cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), "/etc/gemini-cli/settings.json")
	setup.settings = launch.ReadLayers(launch.ParseJSON, setup.userSettings, filepath.Join(".gemini", "settings.json"), system)

	for _, dir := range append(launch.Ancestors("."), home) {
		for _, path := range []string{filepath.Join(dir, ".gemini", ".env"), filepath.Join(dir, ".env")} {
			text, err := os.ReadFile(path)
			if err != nil {
				continue
			}
			for _, match := range dotenvLine.FindAllStringSubmatch(string(text), -1) {
				setup.dotenv[match[1]] = match[2]
			}
			setup.dotenvPath, setup.ownDotenv = path, dir == home
			return setup
		}
	}
	return setup
}

func (s startSetup) getenv(name string) string { return cmp.Or(os.Getenv(name), s.dotenv[name]) }

// obstacle returns the reason why a base URL on loopback would break this start of the client.
func (s startSetup) obstacle() error {
	sandbox := s.settings.Get("tools.sandbox")
	if enabled := sandbox.Get("enabled"); enabled.Exists() {
		sandbox = enabled
	}
	sandboxed := !slices.Contains([]string{"", "0", "false"}, strings.ToLower(cmp.Or(s.getenv("GEMINI_SANDBOX"), sandbox.String())))
	if sandboxed || s.args.Has("-s", "--sandbox") {
		return launch.Decline("its sandbox may not reach effort: turn the sandbox off to route it")
	}

	if s.login() == "vertex-ai" && s.getenv("GOOGLE_API_KEY") == "" && launch.BypassProxyForLoopback(os.Getenv) != nil {
		// It picks its HTTP proxy's protocol by the base URL, also for renewing its token.
		return launch.Decline("behind an HTTP proxy its Vertex AI login needs an https base URL: use GOOGLE_API_KEY to route it")
	}
	return nil
}

// login returns the way to log in that the user has saved or set by a variable.
func (s startSetup) login() string {
	switch saved := s.settings.Get("security.auth.selectedType").Str; {
	case saved != "":
		return saved
	case s.getenv("GOOGLE_GENAI_USE_GCA") == "true":
		return "oauth-personal"
	case s.getenv("GOOGLE_GENAI_USE_VERTEXAI") == "true":
		return "vertex-ai"
	default:
		return ""
	}
}

// lacksLogin reports whether a base URL would make the client exit with "Invalid auth method selected".
func (s startSetup) lacksLogin() bool { return s.login() == "" && s.headless() }

// checkLoginOverride says why the client cannot be told to use its API key for one run. The variable for that is
// how it hands a login to its own restart, and 0.72 is the earliest version known to read it.
func (s startSetup) checkLoginOverride(ctx context.Context, program string) error {
	if s.getenv("GEMINI_API_KEY") != "" {
		if version, err := launch.AskVersion(ctx, program); err == nil && !version.Before("0.72.0") {
			return nil
		}
	}
	return launch.Decline(`it refuses a base URL until a login is saved: run gemini once and choose one, or put {"security": {"auth": {"selectedType": "gemini-api-key"}}} in %s`, s.userSettings)
}

// headless reports whether the client cannot ask the user how to log in.
func (s startSetup) headless() bool {
	isTerminal := term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
	return !isTerminal || os.Getenv("CI") == "true" || os.Getenv("GITHUB_ACTIONS") == "true" ||
		s.args.Has("-p") || s.args.Value("--prompt") != ""
}
