package explain

import (
	"fmt"
	"net/http"
	"strings"

	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/step"
)

// Commands spells the commands that advice names, as the reader would type them.
type Commands struct{ route, wrong, enforce string }

// InShell gives the commands for a terminal. With a conversation's id, they name it.
func InShell(conversation string) Commands {
	flag := ""
	if conversation != "" {
		flag = " -c " + conversation
	}
	return Commands{route: "effort route %s" + flag, wrong: "effort wrong %s" + flag, enforce: "effort mode %s" + flag}
}

// InClient gives the commands under a prefix such as "/route".
func InClient(prefix string) Commands {
	return Commands{route: prefix + " %s", wrong: prefix + " wrong %s", enforce: prefix + " %s"}
}

func spell(command string, argument any) string {
	return "`" + strings.Replace(command, "%s", fmt.Sprint(argument), 1) + "`"
}

func advice(rec record.Record, c Commands) string {
	differs := rec.Wanted != rec.Sent
	switch {
	case rec.Loop == step.Side:
		return ""
	case rec.Judging.Failure != nil:
		return Sentence(rec.Judging.Failure.Advice)
	case rec.Mode == policy.Off:
		return spell(c.route, "on") + " turns the router on."
	case isControl(rec):
		return "`effort report` shows what the trial has found so far."
	case differs && onlyLogged(rec):
		return "To have picks sent, use " + spell(c.enforce, policy.Enforce) + "."
	case differs && rec.Note == policy.NoteUnlisted, rec.Note == policy.NoteMayLack:
		return "`effort models` shows the models that effort knows, and `effort models update` fetches more."
	case differs && rec.Note == policy.NoteByClient:
		return "Look for a limit on effort in the client's own settings."
	case rec.Source == policy.SourceClient && rec.Note.IsRouters():
		return "If this happens again, `effort doctor` looks for the cause."
	case rec.Loop != step.Main:
		return ""
	case differs && (rec.Note == policy.NoteCache || rec.Note == policy.NoteLasting) && rec.Source != policy.SourceSticky:
		return fmt.Sprintf("To get %s anyway, use %s.", rec.Wanted, spell(c.route, rec.Wanted))
	case rec.Source == policy.SourceSticky:
		return spell(c.route, "clear") + " gives the choice back to the router."
	case rec.Source == policy.SourceHand:
		return "To give the choice back to the router, " + EndOfHandSetting(rec.Usual, rec.Wanted) + "."
	case rec.Source == policy.SourceAuto:
		return "If that was the wrong level, name the right one: " + spell(c.wrong, "LEVEL") + "."
	default:
		return ""
	}
}

// EndOfHandSetting says what the user must do in the client, whose level no command of ours changes.
func EndOfHandSetting(usual, set level.Level) string {
	switch usual {
	case level.Max:
		return "save a level below max in the client, and start a new conversation"
	case set:
		return "start the client again without naming a level"
	default:
		return fmt.Sprintf("set the client back to %s, your usual level", usual)
	}
}

// A failure is a request that got an error for an answer.
type failure struct{ sentence, brief, advice string }

func failureOf(status int) failure {
	refused := func(meaning, advice string) failure {
		return failure{fmt.Sprintf("The provider refused it with HTTP %d (%s).", status, meaning), fmt.Sprintf("refused with %d (%s)", status, meaning), advice}
	}
	switch {
	case !(step.Outcome{Status: status}).Rejected():
		return failure{}
	case status == http.StatusTooManyRequests:
		return refused("rate limit", "Wait for your rate limit or quota to reset, and send it again.")
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return refused("not authorized", "Check the client's login or API key.")
	case status < http.StatusInternalServerError:
		return refused("bad request", "The client shows the provider's message. If it names effort or thinking, run `effort doctor`.")
	default:
		return failure{fmt.Sprintf("It failed with HTTP %d: the provider was overloaded, down or out of reach.", status),
			fmt.Sprintf("failed with %d (provider unavailable)", status), "Send it again in a moment."}
	}
}
