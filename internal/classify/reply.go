package classify

import (
	"regexp"
	"sync"
)

var bareReply = sync.OnceValue(func() *regexp.Regexp {
	const (
		english = `yes|yeah|yep|yup|no|nope|ok|okay|sure|fine|good|great|lgtm|sounds|looks|agreed|approved?|please|thanks|let'?s|` +
			`go|ahead|on|for|with|do|it|that|this|so|and|continue|proceed|carry|keep|going|next|retry|try|again|` +
			`both|all|option|the|first|second|third|last|one|\d{1,2}|[a-dkny]`
		european = `s[ií]|sim|vale|dale|adelante|contin[uú]a|continuar|pode|oui|non|vas-y|continuez|d'accord|ja|nein|weiter|mach|` +
			`tak|nie|dalej|kontynuuj|evet|devam|да|нет|ок|так|давай|дальше|продолжай`
		// These are written with no space between words.
		asian = `はい|いいえ|うん|お願いします|おねがいします|続けて|進めて|ください|それで|好的?|是的?|可以|行|对|不|继续|繼續|吧|네|응|예|아니요?|계속|진행|해줘|해`
		gap   = `[\s\pP\pZ]`
	)
	return regexp.MustCompile(`(?i)^` + gap + `*(?:(?:` + english + `|` + european + `)(?:` + gap + `+|$)|(?:` + asian + `)` + gap + `*)+$`)
})

// IsBareReply reports whether a prompt only approves, declines, chooses or resumes, so that it means nothing
// without the answer before it.
func IsBareReply(prompt string) bool {
	const longest = 200
	return len(prompt) <= longest && bareReply().MatchString(prompt)
}
