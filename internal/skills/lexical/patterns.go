package lexical

import "regexp"

// courtesy is what can come before a request.
const courtesy = `^\W*(?:(?:please|just|now|ok|okay|can you|could you)\W+)*`

var (
	// pasted is what a prompt shows rather than asks for.
	pasted = regexp.MustCompile("(?s)```.*?(?:```|$)")
	// address has a link's host, which can name a service, apart from its path, which is noise.
	address = regexp.MustCompile(`https?://([\w.-]+)\S*`)
	// boilerplate is how a description speaks of itself.
	boilerplate = regexp.MustCompile(`(?i)\b(?:this|the) skill\b|\bclaude (?:needs|should|must|will|is)\b`)
	// opensLookup and opensEdit are the usual starts of a task that takes one step.
	opensLookup = regexp.MustCompile(`(?i)` + courtesy + `(?:list|show|print|open|count|where|which|is|are|does|what|what's|why is|how many|how do|explain|tell me|install|cat|grep)\b`)
	opensEdit   = regexp.MustCompile(`(?i)` + courtesy + `(?:add|change|rename|move|replace|remove|delete|set|use|make (?:the|this|it)|sort|bump|copy|update)\b`)
	// opensReply answers the model, so the prompt is part of a task that has begun.
	opensReply = regexp.MustCompile(`(?i)^\W*(?:yes|yeah|yep|no|nope|ok|okay|alright|also|and|but|so|oh|hm+|wait|nice|great|cool|good|sounds good|thanks|actually|did you|should we|do we)\b`)
	// speaksOfWork refers to work that is under way.
	speaksOfWork = regexp.MustCompile(`(?i)\b(?:commit(?:s|ted)?|push|prs?|(?:the|this|these|those|your) (?:changes?|branch|fix(?:es)?)|you (?:did|said|suggested|added|just|have|made)|again|as well|also|too|let'?s)\b`)
	// namesCode is a part of a program, which a plain edit is about.
	namesCode = regexp.MustCompile(`(?i)\b(?:function|method|variable|constant|field|class|struct|enum|loop|flag|button|label|import|line|comment|helper|string|array|listener|argument|parameter|sidebar|operator|script)s?\b`)
	// declined is what a prompt says not to do. "I don't know why" and "it does not build" decline nothing.
	declined = regexp.MustCompile(`(?i)(?:(?:^|[.,;:!?\n(—-]|\b(?:but|and|please|just)\b)\s*(?:do not|don['’]?t|never|not|no|skip)|\b(?:no need (?:to|for)|without|instead of|rather than|(?:do not|don['’]?t) (?:need|want)))\b[^.,;:!?\n)]*`)
	// disclaimed is what a description says that its skill is not for.
	disclaimed = regexp.MustCompile(`(?i)\b(?:do not|don['’]?t|does not|never|not) (?:use|trigger|for|intended|meant|apply|cover|handle)\b(?:[^.;]|\.\S)*|\bfor [^.;]+, (?:see|use) [\w:-]+(?: instead)?(?:\.|$)`)
	// wantsProse is a question about the world, which no procedure answers.
	wantsProse = regexp.MustCompile(`(?i)^\W*(?:(?:quick question|just curious|briefly|in general)\W+)?(?:what(?:['’]s| is| are) (?:an? |the (?:difference|meaning|point|history))|` +
		`what (?:is|are) [\w-]+(?: [\w-]+)?\W*$|what does .{1,40} (?:mean|stand for)|who |when (?:was|did) |define |explain (?:what|the (?:difference|concept|idea|term)))`)
	// wantsTouchUp is an edit too small for one.
	wantsTouchUp = regexp.MustCompile(`(?i)^\W*(?:(?:please|just|can you|could you) )*(?:(?:fix|correct) (?:a|the|this|that) (?:\w+ )?(?:typo|spelling)|rename (?:the |this )?(?:\S+ ){1,3}to \S+\W*$)`)
)
