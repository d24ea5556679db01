package launch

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

	"golang.org/x/term"

	"effort/internal/config"
	"effort/internal/door/proxy"
	"effort/internal/router/step"
	"effort/internal/wire/gemini"
)

func init() {
	Register(Recipe{Name: "gemini", Install: "npm install -g @google/gemini-cli", Prepare: prepareGemini})
}

// geminiBases move the calls of an API key, of Vertex AI and of a Google login. All are set, because the user can
// change login inside a session.
var geminiBases = []string{"GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "CODE_ASSIST_ENDPOINT"}

func prepareGemini(ctx context.Context, run *Run) (Plan, error) {
	args := arguments(run.Args)
	if args.has("-v", "--version", "-h", "--help", "--list-sessions", "--delete-session", "-l", "--list-extensions") ||
		args.isCommand("extension", "extensions", "gemma", "hook", "hooks", "mcp", "skill", "skills") {
		return Plan{}, ErrNoModelCalls
	}
	setup := readGeminiSetup(args)
	if err := setup.obstacle(); err != nil {
		return Plan{}, err
	}

	plan := Plan{Args: run.Args, Env: bypassProxyForLoopback(os.Getenv)}
	if setup.lacksLogin() {
		if err := setup.checkLoginOverride(ctx, run.Path); err != nil {
			return Plan{}, err
		}
		plan.Env = append(plan.Env, "GEMINI_CLI_AUTH_OVERRIDE=gemini-api-key")
	}
	hasUpstream := config.Upstream.Get(run.App.Config())[gemini.Provider.Name] != nil
	session := &geminiSession{}
	for _, name := range geminiBases {
		if os.Getenv(name) == "" && setup.dotenv[name] != "" && !setup.ownDotenv && !hasUpstream {
			// The client obeys it only in a trusted folder, and a guess could send a key to a stranger.
			return Plan{}, Decline("%s sets %s: export that variable yourself to route it", setup.dotenvPath, name)
		}
		base, err := parseBase(name, setup.getenv(name))
		if err != nil {
			return Plan{}, err
		}
		origin, err := run.ServeLoopback(run.Proxy(proxy.Options{
			Bases: map[string]*url.URL{gemini.Provider.Name: base}, Annotate: session.annotate,
		}))
		if err != nil {
			return Plan{}, err
		}
		plan.Env = append(plan.Env, name+"="+origin)
	}
	return plan, nil
}

// geminiSession files subagents and side requests under the conversation that started them. With an API key the
// client names none, but it has only one at a time.
type geminiSession struct {
	mu           sync.Mutex
	conversation string
}

func (s *geminiSession) annotate(st *step.Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case st.Client != gemini.CLI:
		// A program that the agent started has inherited the base URL.
		st.Bypass = true
	case st.Loop == step.Main:
		s.conversation = st.Conversation
	case s.conversation != "":
		st.Conversation, st.Parent = s.conversation, ""
	}
}

// geminiSetup is what decides how Gemini CLI logs in and where it runs.
type geminiSetup struct {
	args     arguments
	settings layers
	// userSettings is the path of the user's own settings.json.
	userSettings string
	// dotenv is the one .env file that the client loads. ownDotenv says that it is the user's and no project's.
	dotenv     map[string]string
	dotenvPath string
	ownDotenv  bool
}

var dotenvLine = regexp.MustCompile(`(?m)^[\s\x{feff}]*(?:export\s+)?(\w+)[ \t]*=[ \t]*["']?([^"'#\s]*)`)

func readGeminiSetup(args arguments) geminiSetup {
	home, _ := os.UserHomeDir()
	home = cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home)
	setup := geminiSetup{args: args, userSettings: filepath.Join(home, ".gemini", "settings.json"), dotenv: map[string]string{}}
	system := cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), "/etc/gemini-cli/settings.json")
	setup.settings = readLayers(setup.userSettings, filepath.Join(".gemini", "settings.json"), system)

	for _, dir := range append(ancestors("."), home) {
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

func (s geminiSetup) getenv(name string) string { return cmp.Or(os.Getenv(name), s.dotenv[name]) }

// obstacle returns the reason why a base URL on loopback would break this start of the client.
func (s geminiSetup) obstacle() error {
	sandbox := s.settings.get("tools.sandbox")
	if enabled := sandbox.Get("enabled"); enabled.Exists() {
		sandbox = enabled
	}
	sandboxed := !slices.Contains([]string{"", "0", "false"}, strings.ToLower(cmp.Or(s.getenv("GEMINI_SANDBOX"), sandbox.String())))
	if sandboxed || s.args.has("-s", "--sandbox") {
		return Decline("its sandbox may not reach effort: turn the sandbox off to route it")
	}

	if s.login() == "vertex-ai" && s.getenv("GOOGLE_API_KEY") == "" && bypassProxyForLoopback(os.Getenv) != nil {
		// It picks its HTTP proxy's protocol by the base URL, also for renewing its token.
		return Decline("behind an HTTP proxy its Vertex AI login needs an https base URL: use GOOGLE_API_KEY to route it")
	}
	return nil
}

// login returns the way to log in that the user has saved or set by a variable.
func (s geminiSetup) login() string {
	switch saved := s.settings.get("security.auth.selectedType").Str; {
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
func (s geminiSetup) lacksLogin() bool { return s.login() == "" && s.headless() }

// checkLoginOverride says why the client cannot be told to use its API key for one run. The variable for that is
// how it hands a login to its own restart, and 0.72 is the earliest version known to read it.
func (s geminiSetup) checkLoginOverride(ctx context.Context, program string) error {
	if s.getenv("GEMINI_API_KEY") != "" {
		if version, err := clientVersion(ctx, program); err == nil && slices.Compare(version, []int{0, 72}) >= 0 {
			return nil
		}
	}
	return Decline(`it refuses a base URL until a login is saved: run gemini once and choose one, or put {"security": {"auth": {"selectedType": "gemini-api-key"}}} in %s`, s.userSettings)
}

// headless reports whether the client cannot ask the user how to log in.
func (s geminiSetup) headless() bool {
	isTerminal := term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
	return !isTerminal || os.Getenv("CI") == "true" || os.Getenv("GITHUB_ACTIONS") == "true" ||
		s.args.has("-p") || s.args.value("--prompt") != ""
}
