package dialog

import "effort/internal/wire"

// AddText returns the splices that put a text block last in some content, which is a string or a list.
// A string becomes the first of two blocks, so that both forms of one prompt stay the same prompt.
func AddText(content wire.Value, text string) []wire.Splice {
	const opening = `{"type":"text","text":`
	block := opening + wire.Quote(text) + `}`
	switch {
	case content.IsString() && len(content.Raw) > len(`""`):
		return []wire.Splice{wire.Insert(content.Start, `[`+opening), wire.Insert(content.End(), `},`+block+`]`)}
	case content.IsArray() && wire.NewScanner(content.Raw[1:]).Peek() != ']':
		return []wire.Splice{wire.Insert(content.End()-1, ","+block)}
	default:
		return []wire.Splice{wire.Replace(content, `[`+block+`]`)}
	}
}
