package redact

import (
	"slices"
	"strings"
	"unicode"
)

// These are the parts of our own patterns. In each pattern the one group is the secret.
const (
	password      = `(?:password|passwd|passphrase|passcode|passwort|kennwort|contraseña|senha|mot de passe|пароль|密码|密碼|パスワード|비밀번호)`
	passwordHints = "pass kennwort contraseña senha пароль 密码 密碼 パスワード 비밀번호"
	secretName    = `(?:` + password + `|pwd|[_-]pass|sshpass|secret|token|cred(?:entials?|s)|(?:api|access|private|secret|account|auth|signing|encryption|license|master)[_ -]?key)`
	nameHints     = passwordHints + " pw secret token cred key"
	// nameSuffix is any further word but one that starts like "count": Codex puts a token_count before each output.
	nameSuffix = `(?:_(?:[a-z]{1,2}|[abd-z][a-z]+|c[a-np-z][a-z]+|co[a-tv-z][a-z]*))?`
	// assigned follows a name: the end of its quotes or emphasis, and a sign, which the emphasis may include.
	assigned = `\\?["'*_\x60\]]{0,3}[ \t]*(?::=|=>|[:=：])(?:[*_]{1,3}\B[ \t]|[*_]{2})?[ \t]*`
	// A quote that is never closed runs to the end of the line.
	value = `("(?:[^"\\\n]|\\.)+"?|'[^'\n]+'?|\x60[^\x60\n]+\x60|[^\s"'=]\S*)`
	// arguments leads from a command's name to the start of a later argument.
	arguments = `(?:[^\n]|\\\r?\n)*?\s`
	// nextLine passes the start of a YAML block, empty lines, a code fence and a bullet.
	nextLine = `(?:[|>][+-]?)?[ \t]*\r?\n\s*(?:\x60{3}\w*\s+)?(?:[-*>][ \t]+)?`
)

// ownRules find what betterleaks does not: passwords, which have no form but their place in a text, and the commonest
// tokens when they are cut short or of a new length.
var ownRules = []rule{
	define("-----begin", `(?s)-----BEGIN[A-Z0-9 ]* PRIVATE KEY.*?(?:-----END[A-Z0-9 ]*-----|$)`),
	define("eyj", `\beyJ[\w-]{8,}\.[\w-]{4,}(?:\.[\w-]*)?`),
	define("sk- k_live_ k_test_ whsec_ gsk_ xai- hf_ aiza ya29. gocspx-",
		`\b(?:sk-|[sr]k_(?:live|test)_|whsec_|gsk_|xai-|hf_|AIza|ya29\.|GOCSPX-)[\w-]{16,}`),
	define("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- npm_ pypi- dckr_pat_ dop_v1_ xox xapp-",
		`\b(?:(?:gh[pousr]_|github_pat_|glpat-|pypi-AgE|dckr_pat_|dop_v1_|xox[a-z]-|xapp-)[\w-]{10,}|npm_[A-Za-z0-9]{30,})`),
	define("akia asia", `\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`),

	// Addresses and headers.
	define("://", `://([^\s/:@]*:[^\s/]+|[^\s/:@]{16,})@`),
	define("key= sig= signature= auth= pass= pw= jwt=", `(?i)[?&](?:amp;)?(?:[\w-]*key|sig|[\w-]*signature|auth|pass|pw|jwt)=([^\s&#"')]+)`),
	define("hooks", `(?:hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)([\w/-]+)`),
	define("authorization", `(?i)authorization["']?[ \t]*[:=][ \t]*["']?(?:(?:bearer|basic|token)[ \t]+)?([\w.~+/=-]{8,})`),
	define("cookie:", `(?i)cookie:[ \t]*([\w.-]+=[^\n"']+)`),
	define("bearer", `(?i)\bbearer[ \t]+([\w.~+/=-]{20,}|[a-z]*[\d_][\w.~+/=-]{5,})`),

	// Commands.
	define("--", `(?i)--[a-z-]*`+secretName+`[ \t]+`+value).when(func(word string) bool { return word[0] != '-' }),
	define("curl", `\bcurl\b`+arguments+`(?:-[a-zA-Z]*[uU][ \t]*|--(?:proxy-)?user[ \t=]+)["']?[^\s:]+:([^\s"']+)`),
	define("mysql mariadb 7z rar", `(?i:\b(?:mysql\w*|mariadb[\w-]*|7z[az]?|(?:un)?rar))\b`+arguments+`-p`+value),
	define("mysql mariadb login", `(?i:\b(?:mysql|mariadb|login))`+arguments+`-p[ \t=]*`+value).when(looksMadeUp),
	define("login sshpass mongo", `\b(?:(?:docker|podman|registry|az|oc)[ \t]+login|sshpass|mongo\w*)\b`+arguments+`-p[ \t=]*`+value),
	define("sqlcmd bcp zip mosquitto_ ipmitool", `\b(?:sqlcmd|bcp|(?:un)?zip|mosquitto_[ps]ub|ipmitool)\b`+arguments+`-P[ \t]*`+value),
	define("-cli", `\b(?:redis|valkey)-cli\b`+arguments+`(?:-a|--pass)[ \t]+`+value),
	define("ldap", `\bldap[a-z]+\b`+arguments+`-w[ \t]*`+value),
	define("smbclient", `\bsmbclient\b`+arguments+`-U[ \t]*[^\s%]+%(\S+)`),
	define("htpasswd", `\bhtpasswd[ \t]+-[a-zA-Z]*b[a-zA-Z]*(?:[ \t]+\S+){2}[ \t]+`+value),
	define("storepass keypass", `-(?:src|dest)?(?:store|key)pass[ \t]+`+value),
	define("-stdin sudo chpasswd", `\b(?:echo|printf)[ \t]+(?:-n[ \t]+)?("[^"\n]+"|'[^'\n]+'|[^\s|]+)[ \t]*\|[^\n|]*(?:--password-stdin|sudo -S|chpasswd)`),
	define("sqlplus expdp impdp", `\b(?:sqlplus|expdp|impdp)\b`+arguments+`\w+/([^\s@]+)`),
	define("lftp", `\blftp\b`+arguments+`-u[ \t]*[^\s,]+,(\S+)`),
	define("pass:", `-pass(?:in|out|word)?[ \t]+pass:`+value),
	define("securestring", `(?i)ConvertTo-SecureString[ \t]+(?:-String[ \t]+)?("[^"\n]+"|'[^'\n]+')`),
	define("machine", `\bmachine\s+\S+\s+login\s+\S+\s+password\s+(\S+)`),
	define("-p -n -w", `[ \t]-[pPNW][ \t]*["']?([^\s"']+)`).when(looksLikePassword),
	define("identified", `(?i)\bidentified(?: with \w+)? by[ \t]+('[^'\n]+'|"[^"\n]+")`),

	// Names that are a secret's only in capitals, or with a value that looks like one.
	define("_key _sk _pw _pat _auth _salt _dsn", `\b[A-Z][A-Z0-9_]*_(?:KEY|SK|PW|PAT|AUTH|SALT|DSN)(?:_[A-Z0-9]+)?`+assigned+value),
	define("=", `\b[A-Z][A-Z0-9_]*=["']?([^\s"']+)`).when(looksLikePassword),
	define("key token secret pass", `(?:\b(?:ENV|setx|setenv|set -\w+)[ \t]+|\b(?:define|[pP]utenv|[sS]etenv)\(["'])(?:[A-Z0-9]+_)*(?:KEY|TOKEN|SECRET|PASSWORD)["']?[, \t]+`+value),
	define("key pass pw auth", `(?i)(?:(?:key|\bpass|\bpw|\bauth)`+assigned+`|\b(?:key|pass|pw)(?: is:?)? )["'\x60]?([\w!@#$%^&*+/=~-]+)`).when(looksMadeUp),
}

// nameRules find a secret by the name in front of it. They are slow, and see only the lines near such a name.
var nameRules = []rule{
	// Settings and markup.
	define(nameHints, `(?i)<[\w:.-]*(?:`+secretName+`|\bpass)(?:\s[^<>]*)?>\s*(?:<!\[CDATA\[([^\n]*?)\]\]>|([^<\s][^<\n]*?)\s*</)`),
	define(nameHints, `(?i)<[\w:.-]*`+secretName+`>\s*([^<\s]+)`).when(looksMadeUp),
	define("value", `(?i)(?:`+secretName+`|_key)["']?,?\s+"?value"?[ \t]*[:=][ \t]*`+value),
	define(nameHints, `(?i)`+secretName+nameSuffix+assigned+nextLine+`(\S*[^\s:{\[])[ \t]*(?:\r?\n|$)`),
	define(nameHints, `(?i)`+secretName+nameSuffix+assigned+value).when(func(word string) bool { return strings.Trim(word, "|>+-*") != "" }),

	// Sentences and tables.
	define(nameHints, `(?i)(?:\b`+secretName+` is:?|\b`+password+`) ("[^\n"]+"?|'[^\n']+'?)`),
	define(nameHints, `(?i)(\S+) (?:as|is) (?:the|my|our|your)(?: \w+)? `+secretName+`\b`).when(looksMadeUp),
	define(nameHints, `(?i)\b`+secretName+` is:? (\S*[\d!@#$%^&*]\S*)`),
	define(passwordHints, `(?i)\b(?:with|using) (?:the )?`+password+` (\S+)`).when(func(word string) bool { return !followsPassword(word) }),
	define(nameHints, `(?i)(?:`+password+`[^\n.]{0,40}?|`+secretName+`(?: (?:for|of) [^\n.]{1,40}?)?)(?: (?:is|was|to|ist|est|es):?\s+|[:：]\s*|[は是为])(\S+)`).when(looksMadeUp),
	define(nameHints, `(?i)(?:`+secretName+`|\bpass|\bpw)[*_\x60"']*(?:[ \t]*(?:[|,–—-]|->)[ \t]+|[ \t:：=*]*`+nextLine+`|[ \t]+)(\S+)`).when(looksMadeUp),
	define(passwordHints, `(?im)(?:\b`+password+`(?: for \w+)? is:?\s+|^\W*`+password+`\W*\n\s*)(\pL{8,})\.?[ \t\r]*$`).when(func(word string) bool { return !stateOfPassword().MatchString(word) }),
}

// loginWord matches a word that makes a password of any word near it that looks like one.
var loginWord = lazily(`(?i)\b(?:` + password + `|pin|log ?in|sign in|credentials|secret|add_user|user:)(?:\b|$)`)

var wordOrPassword = lazily(`[\w!#$%^&*./-]+`)

// hideNearLogins finds the passwords that stand in no place that a rule knows.
func hideNearLogins(text string) string {
	const reach = 40
	var kept strings.Builder
	done := 0
	for _, at := range wordOrPassword().FindAllStringIndex(text, -1) {
		from, to := at[0], at[0]+len(strings.TrimRight(text[at[0]:at[1]], "."))
		if looksLikePassword(text[from:to]) && loginWord().MatchString(text[max(0, from-reach):min(len(text), to+reach)]) {
			kept.WriteString(text[done:from] + Mark)
			done = to
		}
	}
	return kept.String() + text[done:]
}

// looksLikePassword wants capitals, small letters and digits, and neither a path nor a name from code.
func looksLikePassword(word string) bool {
	const shortest = 8
	has := func(class func(rune) bool) bool { return strings.ContainsFunc(word, class) }
	return len(word) >= shortest && has(unicode.IsDigit) && has(unicode.IsUpper) && has(unicode.IsLower) &&
		!strings.ContainsAny(word, "/._") && looksMadeUp(word) && !nameFromCode().MatchString(word)
}

var (
	nameFromCode = lazily(`^(?:[Tt]est|OAuth)|[a-z]{2}[A-Z][a-z]{2}.*[a-z\d][A-Z][a-z]{2}|(?i:base64|sha\d|utf-?\d)`)
	// stateOfPassword matches most words that say how a password is, rather than what.
	stateOfPassword = lazily(`(?i)(?:ed|ing|ble|ect|ive|ent|ate|ory|ary|less|ure|nal|own|tten|text|here|ired)$`)
)

// nameStart matches a line, in lower case, that a match of nameRules can start on.
var nameStart = lazily(secretName + `|_key|\bpass\b|\bpw\b`)

// looksMadeUp tells a password from a word, a number, a file's name or a piece of code.
func looksMadeUp(word string) bool {
	const shortest = 6
	word = strings.Trim(word, "\"'`*.,;:()?")
	word = strings.TrimRightFunc(word, func(r rune) bool { return r > unicode.MaxASCII })
	if len(word) < shortest || word[0] == '$' || fileOrCode().MatchString(word) {
		return false
	}
	return strings.ContainsAny(strings.TrimSuffix(word, "!"), "0123456789!@#$%^&*")
}

var fileOrCode = lazily(`\.[a-z]{1,4}(?::\d+)*$|\w\(|^(?i:(?:sha-?|base|argon|pbkdf|oauth|u?int|float|[ehr]s)\d+[a-z]*)$`)

// followsPassword knows the words that most often come after "with password" and are not one.
func followsPassword(word string) bool {
	const words = `and as at auth authentication authentications field fields for from hash hashes hashing in input instead is
		login manager managers of on only or policy prompt protection recovery reset resets rules set strength that the to validation which`
	return slices.Contains(strings.Fields(words), strings.ToLower(strings.Trim(word, ".,;:?!")))
}
