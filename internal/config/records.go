package config

const (
	maxPromptChars = 200
	maxKeepDays    = 36500
)

// The settings that say what is kept on disk.
var (
	PromptChars = Define(Info{
		Key: "prompt_chars", Arg: "N", Default: "200",
		Help: "how many redacted characters of a prompt a record keeps, from 0 to 200",
	}, Whole(0, maxPromptChars))

	KeepDays = Define(Info{
		Key: "keep_days", Arg: "DAYS", Default: "90",
		Help: "how long records are kept; 0 keeps them for good",
	}, Whole(0, maxKeepDays))
)
