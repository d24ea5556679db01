import type { AssistantMessage, ToolResultMessage } from '@earendil-works/pi-coding-agent'
import { field, list, textOf } from '../claude/hooks/json'
import type { Tool } from '../claude/hooks/protocol'

const MAX_INPUT = 2000
const MAX_OUTPUT = 4000

export function describeTool(result: ToolResultMessage, reply: AssistantMessage | undefined): Tool {
  const name = result.toolName
  const call = list(reply?.content).find((block) => field(block, 'id') === result.toolCallId)
  const command = field(call, 'arguments', 'command')
  const path = field(call, 'arguments', 'path')
  const text = textOf(result.content)
  const holdsSource = name === 'read' || (name === 'grep' && !text.startsWith('No matches found'))
  return {
    name,
    input: (typeof command === 'string' ? command : JSON.stringify(field(call, 'arguments') ?? {})).slice(0, MAX_INPUT),
    result: 'unknown',
    is_error: Boolean(result.isError),
    output: text.length > MAX_OUTPUT ? text.slice(0, MAX_OUTPUT / 2) + text.slice(-MAX_OUTPUT / 2) : text,
    source: holdsSource ? String(path ?? '.') : undefined,
  }
}
