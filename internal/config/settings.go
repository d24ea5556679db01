package config

import (
	"fmt"

	"effort/internal/classify/embedded"
	"effort/internal/classify/model"
	"effort/internal/classify/systemone"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/skills"
	"effort/internal/support/redact"
)

// The settings that steer routing.
var (
	Mode = define(Info{
		Key: "mode", Arg: "MODE", Default: string(policy.Shadow), Scope: Personal, ShownBy: []string{"run", "serve"},
		Help: "off, shadow (log the pick, change nothing) or enforce",
	}, OneOf(policy.Off, policy.Shadow, policy.Enforce))

	Goal = define(Info{
		Key: "goal", Arg: "GOAL", Default: string(policy.Balanced), Scope: Project, ShownBy: []string{"setup", "run", "audit", "serve"},
		Help: "save (only lower), balanced (also one level up, as far as high) or quality (only raise)",
	}, OneOf(policy.Goals[:]...))

	Floor = define(Info{
		Key: "floor", Arg: "LEVEL", Scope: Project, ShownBy: []string{"run"},
		Help: "the lowest automatic level, in place of the goal's",
	}, Level(level.Low, level.XHigh))

	Ceiling = define(Info{
		Key: "ceiling", Arg: "LEVEL", Scope: Project, ShownBy: []string{"run"},
		Help: "the highest automatic level, in place of the goal's",
	}, Level(level.Low, level.XHigh))

	Subagents = define(Info{
		Key: "subagents", Arg: "WHAT", Default: string(policy.SubagentsAuto), Scope: Project, ShownBy: []string{"run"},
		Help: "off, auto (pick each subagent's level from its task) or models (and a cheaper model for an easy one)",
	}, OneOf(policy.SubagentsOff, policy.SubagentsAuto, policy.SubagentsModels))

	Threshold = define(Info{
		Key: "threshold", Arg: "P", Scope: Personal, ShownBy: []string{"pick", "eval score"},
		Help: "the cumulative probability that a pick must reach, in place of the classifier's own; more picks higher",
	}, Number("a number above 0 and at most 1, such as 0.6", func(p float64) bool { return p > 0 && p <= 1 }))

	Steps = define(Info{
		Key: "steps", Arg: "STEPS", Default: string(policy.Raise), Scope: Personal,
		Help: "inside a turn: raise (after failed tool calls), rule (also lower after clean ones) or checkpoint (ask the classifier)",
	}, OneOf(policy.Raise, policy.Rule, policy.Checkpoint))

	Confidence = define(Info{
		Key: "confidence", Arg: "P", Default: fmt.Sprint(policy.DefaultConfidence), Scope: Personal,
		Help: "the confidence that each answer at a checkpoint must reach",
	}, Number("a number above 0 and at most 1, such as 0.85", func(p float64) bool { return p > 0 && p <= 1 }))

	Trial = define(Info{
		Key: "trial", Arg: "SHARE", Default: "0", Scope: Personal,
		Help: "the share of the work that enforce mode leaves at the client's level, at random, to measure its effect",
	}, Number("a share from 0 up to but not including 1, such as 0.5", func(share float64) bool { return share >= 0 && share < 1 }))

	Enabled = define(Info{
		Key: "enabled", Arg: "BOOL", Default: "true", Scope: Personal,
		Help: "false turns the router off in every conversation until /route on",
	}, Bool())

	ModelSwitch = define(Info{
		Key: "model_switch", Arg: "BOOL", Default: "false", Scope: Personal,
		Help: "whether a route may move the main loop to another model",
	}, Bool())

	ShiftBudget = define(Info{
		Key: "shift_budget", Arg: "DOLLARS", Default: "0.02", Scope: Personal, ShownBy: []string{"run", "audit", "serve"},
		Help: "what one automatic change may cost in lost cache; inf lifts the limit",
	}, Number("dollars from 0 up, such as 0.05, or inf", func(dollars float64) bool { return dollars >= 0 }))
)

// The tables. Routes, phases and models are kept as written, because each can only be checked against the next.
var (
	routesTable = define(Info{
		Key: "routes", Scope: Project,
		Help: "[routes.prompts], [routes.skills], [routes.agents] and [routes.cues], which map their keys to phases",
	}, readTable)

	phasesTable = define(Info{
		Key: "phases", Scope: Project,
		Help: "tables such as [phases.plan], with an effort and a model, which add to the phases or change them",
	}, readTable)

	modelsTable = define(Info{
		Key:  "models",
		Help: `tables such as [models."my-model"], which add to the catalog or override it`,
	}, readTable)

	seats = define(Info{
		Key:  "seats",
		Help: "tables such as [seats.worker], with a model, a pin and a ceiling, which add to the roster or change it",
	}, readSeats)
)

// The settings of the ladder and of its check.
var (
	Ladder = define(Info{
		Key: "ladder", Arg: "LEVELS", Scope: Project, ShownBy: []string{"solve", "eval ladder"},
		Help: "the level of each attempt, such as low,high, in place of the model's default",
	}, readRungs)

	CheckCommand = define(Info{
		Key: "check", Arg: "COMMAND", Scope: UserOnly, ShownBy: []string{"solve", "bench tasks", "bench run"},
		Help: "the shell command that tells whether the work is done, such as \"go test ./...\"",
	}, Text())

	CheckTimeout = define(Info{
		Key: "check_timeout", Arg: "TIME", Default: "10m", ShownBy: []string{"solve", "bench tasks", "bench run"},
		Help: "how long the check may run before it is stopped and counts as failed",
	}, positiveTime)

	FollowUp = define(Info{
		Key: "follow_up", Arg: "BOOL", Default: "false", Scope: UserOnly,
		Help: "in Claude Code, run the check after a turn that edited files, and send one follow-up a level higher if it fails",
	}, Bool())

	Workers = define(Info{
		Key: "workers", Arg: "SEATS", Default: "worker",
		Help: "the seats that may make the first attempt, cheapest first",
	}, List(Text()))
)

// The settings of the proxy.
var (
	Upstream = define(Info{
		Key: "upstream", Arg: "NAME=URL", ShownBy: []string{"run", "solve", "serve"},
		Help: "where requests for anthropic, openai or gemini go; any other name adds a host at /upstream/NAME/v1; repeatable",
	}, readUpstreams)

	InBand = define(Info{
		Key: "inband", Arg: "WHEN", Default: string(InBandAuto), Scope: Personal, ShownBy: []string{"serve"},
		Help: "whether the proxy puts changes inside the history, which keeps the cache: auto, on or off",
	}, OneOf(InBandAuto, InBandOn, InBandOff))

	Verbosity = define(Info{
		Key: "verbosity", Arg: "N", Default: "0", Scope: Personal,
		Help: "1 to 4 has the proxy ask the model for ever shorter answers, from a conversation's first request; 0 adds nothing",
	}, Whole(0, 4))
)

// The settings of Claude Code and of its skill suggestions.
var (
	Via = define(Info{
		Key: "via", Arg: "WAY", Default: "mod", ShownBy: []string{"run"},
		Help: "how Claude Code is routed: mod, or proxy where mods are off",
	}, OneOf("mod", "proxy"))

	RouteTool = define(Info{
		Key: "route_tool", Arg: "BOOL", Default: "false", Scope: Personal,
		Help: "whether the model gets a tool that sets its own level, in Claude Code and enforce mode",
	}, Bool())

	SkillBridge = define(Info{
		Key: "skill_bridge", Arg: "BOOL", Default: "false", Scope: Personal,
		Help: "whether the model gets the skills effort-low to effort-max, in Claude Code and enforce mode",
	}, Bool())

	StatusLine = define(Info{
		Key: "status_line", Arg: "BOOL", Default: "true", Scope: Personal,
		Help: "whether Claude Code shows the level under the prompt, and Codex after each turn",
	}, Bool())

	Headless = define(Info{
		Key: "headless", Arg: "BOOL", Default: "false", Scope: Personal,
		Help: "whether the installed Claude Code plugin also routes runs with -p and the SDK",
	}, Bool())

	Skills = define(Info{
		Key: "skills", Arg: "MODE", Default: string(skills.Off), Scope: Personal,
		Help: "skill suggestions in Claude Code: off, shadow (log them) or inject (hint to the model)",
	}, OneOf(skills.Off, skills.Shadow, skills.Inject))

	SkillsHoldBack = define(Info{
		Key: "skills_hold_back", Arg: "SHARE", Default: "0.2", Scope: Personal,
		Help: "the share of hints withheld at random, so that the report can compare",
	}, Number("a share from 0 to 1", func(share float64) bool { return share >= 0 && share <= 1 }))

	SkillsListing = define(Info{
		Key: "skills_listing", Arg: "FORM", Default: "full", Scope: Personal,
		Help: "how a new conversation lists your skills with skills = inject: full or names",
	}, OneOf("full", "names"))
)

// The settings of the classifier.
var (
	Classifier = define(Info{
		Key: "classifier", Arg: "NAME", Default: embedded.Name, ShownBy: []string{"pick", "skills suggest", "eval score"},
		Help: "what judges a prompt: embedded, which needs no key and sends nothing, model for a small model of yours, or systemone for that service",
	}, OneOf(embedded.Name, model.Name, systemone.Name))

	serviceURLs = define(Info{
		Key: "systemone_url", Arg: "URL",
		Help: "the System One server, in place of " + sdkURLVariable + " or " + systemone.DefaultURL,
	}, readServiceURL)

	ServiceModel = define(Info{
		Key: "systemone_model", Arg: "NAME",
		Help: "the model that the server is asked for, in place of " + ServiceModelVariable + " or " + systemone.DefaultModel,
	}, Text())

	ServiceKey = define(Info{
		Key: "systemone_key", Arg: "KEY",
		Help: "the server's key; a flag shows in the list of processes, so prefer a key file",
	}, Scalar(func(key string) (redact.Secret, error) { return redact.Secret(key), nil }))

	ServiceKeyFile = define(Info{
		Key: "systemone_key_file", Arg: "PATH", Scope: UserOnly,
		Help: "a file that holds the key: bare, as NAME=value, or in a JSON object",
	}, Path)

	ServiceKeyName = define(Info{
		Key: "systemone_key_name", Arg: "NAME", Default: systemone.DefaultKeyName, Scope: UserOnly,
		Help: "the key's name in the key file or, with no file, the variable that holds it",
	}, Scalar(parseKeyName))

	ServiceTimeout = define(Info{
		Key: "systemone_timeout", Arg: "TIME", Default: systemone.DefaultTimeout.String(),
		Help: "how long enforce mode waits for the server's verdict",
	}, readServiceTimeout)

	ServiceEnsemble = define(Info{
		Key: "systemone_ensemble", Arg: "BOOL", Default: "true",
		Help: "whether to ask with up to three contexts at once and average them",
	}, Bool())

	ServiceBudget = define(Info{
		Key: "systemone_budget", Arg: "BYTES", Default: fmt.Sprint(systemone.MaxBudget),
		Help: "the most state in one request to the server; lower it for a model with a short context",
	}, Whole(systemone.MinBudget, systemone.MaxBudget))
)

// The settings that say what is kept, and where.
var (
	Store = define(Info{
		Key: "store", Arg: "PATH|URL", Scope: UserOnly, Harmless: isLocal, ShownBy: []string{"serve"},
		Help: "a SQLite file or a postgres:// URL, in place of effort.db in the data folder; a flag shows in the list of processes, so leave the password to PGPASSWORD",
	}, readLocation)

	User = define(Info{
		Key: "user", Arg: "NAME", Scope: UserOnly,
		Help: "the gateway's user whose conversations a command works on",
	}, Scalar(ParseUser))

	PromptChars = define(Info{
		Key: "prompt_chars", Arg: "N", Default: "200",
		Help: "how many redacted characters of a prompt a record keeps, from 0 to 200",
	}, Whole(0, 200))

	KeepDays = define(Info{
		Key: "keep_days", Arg: "DAYS", Default: "90",
		Help: "how long records are kept; 0 keeps them for good",
	}, Whole(0, 36500))
)

// The settings of a server.
var (
	Listen = define(Info{
		Key: "listen", Arg: "ADDR", Default: "127.0.0.1:8419", ShownBy: []string{"serve"},
		Help: "the address that serve listens on; port 0 takes a free one, and off loopback it needs tokens",
	}, Scalar(parseListen))

	Tokens = define(Info{
		Key: "tokens", Arg: "NAME=HASH", ShownBy: []string{"serve"},
		Help: "a user of the gateway and the hash of their access token, as the token command prints it; repeatable",
	}, readGrants)

	TLSCert = define(Info{
		Key: "tls_cert", Arg: "PATH", ShownBy: []string{"serve"},
		Help: "a PEM file with the certificate chain, for serve to speak HTTPS",
	}, Path)

	TLSKey = define(Info{
		Key: "tls_key", Arg: "PATH", ShownBy: []string{"serve"},
		Help: "a PEM file with the key of tls_cert",
	}, Path)

	LogFormat = define(Info{
		Key: "log_format", Arg: "FORMAT", Default: "auto", ShownBy: []string{"serve"},
		Help: "how serve logs to standard error: text, json, or auto for json when there are tokens",
	}, OneOf("auto", "text", "json"))

	DrainDelay = define(Info{
		Key: "drain_delay", Arg: "TIME", Default: "5s", ShownBy: []string{"serve"},
		Help: "how long a gateway with tokens takes new requests after a signal, while the load balancer sees /readyz fail",
	}, readWait)

	DrainTime = define(Info{
		Key: "drain_time", Arg: "TIME", Default: "10m", ShownBy: []string{"serve"},
		Help: "how long serve lets replies in flight finish after a signal; a second signal ends it",
	}, readWait)
)
