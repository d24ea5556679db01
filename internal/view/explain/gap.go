package explain

import (
	"cmp"
	"fmt"

	"effort/internal/router/policy"
	"effort/internal/router/record"
	"effort/internal/router/shift"
)

// A gap is what stood between the level that was wanted and the one that went out. With no brief, nothing did.
type gap struct{ sentence, brief string }

// gapIn takes the clauses of the record's reason that follow the cause.
func gapIn(rec record.Record, rest string) gap {
	wanted := Level(rec.Wanted)
	switch {
	case isControl(rec):
		sentence := fmt.Sprintf("a trial is running, and left this %s at your own level to compare with routed ones", cmp.Or(rec.Trial.Unit, policy.PerTurn))
		brief := "left at your level by the trial"
		if rec.Wanted != rec.Sent {
			sentence, brief = "but "+sentence, brief+", instead of "+wanted
		}
		return gap{Join(Sentence(sentence), Sentence(rest)), brief}
	case rec.Wanted == rec.Sent:
		return gap{sentence: Sentence(rest)}
	case onlyLogged(rec):
		return gap{Join("But shadow mode only logs that, and does not send it.", Sentence(rest)), "shadow mode: would pick " + wanted}
	default:
		rest = cmp.Or(rest, "the client sent "+Level(rec.Sent))
		return gap{fmt.Sprintf("But %s.", rest), fmt.Sprintf("wanted %s, but %s", wanted, obstacle(rec))}
	}
}

// isControl leaves out what the user asked for, which acts in a trial too.
func isControl(rec record.Record) bool {
	return rec.Trial.Arm == policy.Control && (rec.Source == policy.SourceAuto || rec.Source == policy.SourceRoute || rec.Source == policy.SourceLadder)
}

// onlyLogged leaves out /route and /effort-<level>, which act in shadow mode too.
func onlyLogged(rec record.Record) bool {
	typed := rec.Source == policy.SourceSticky || rec.Source == policy.SourceMinimum && (rec.Delivery == shift.Held || rec.Changed)
	return rec.Mode == policy.Shadow && !typed && rec.Source != policy.SourceClient && rec.Source != policy.SourceHand
}

// obstacle says in a few words what kept the wanted level from going out.
func obstacle(rec record.Record) string {
	switch rec.Note {
	case policy.NoteNextInput, policy.NoteActiveWork:
		return "that waits for your next message"
	case policy.NoteFixed:
		return "this request could not be changed"
	case policy.NoteUnlisted:
		return "an unknown model is never raised"
	case policy.NoteLasting, policy.NoteCache:
		if dropWouldLast(rec) {
			return "going back up later would cost extra"
		}
		return "a change would lose the cache"
	case policy.NoteWithdrawn:
		return "the change could not be made"
	default:
		return "the client sent " + Level(rec.Sent)
	}
}

// dropWouldLast also knows the first release's records, which blamed the cache when there was none yet.
func dropWouldLast(rec record.Record) bool {
	return rec.Note == policy.NoteLasting || rec.Note == policy.NoteCache && rec.Wanted < rec.Sent && (!rec.Expected.Warm || rec.Changed)
}
