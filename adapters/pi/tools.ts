import type { AssistantMessage, ToolResultMessage } from '@earendil-works/pi-coding-agent'
import { field, list, textOf } from '../claude/hooks/json'
import type { Tool } from './protocol'

const SHELLS = new Set(['bash', 'powershell'])
const READERS = new Set(['read', 'grep', 'find', 'ls'])
const EDITORS = new Set(['edit', 'write'])
/** A blocked or aborted command is an error too, but only one that ran has such a line. */
const RAN_AND_FAILED = /^Command (exited with code|timed out|terminated)/m
const NEVER_RAN = /^(Tool \S+ not found|Validation failed for tool|Tool execution was blocked|Operation aborted)/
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
    result: result.isError ? failureOf(name, text) : 'ok',
    output: text.length > MAX_OUTPUT ? text.slice(0, MAX_OUTPUT / 2) + text.slice(-MAX_OUTPUT / 2) : text,
    read_only: READERS.has(name),
    source: holdsSource ? String(path ?? '.') : undefined,
  }
}

function failureOf(name: string, text: string): Tool['result'] {
  if (SHELLS.has(name)) return RAN_AND_FAILED.test(text) ? 'failed' : 'excused'
  return READERS.has(name) || EDITORS.has(name) || NEVER_RAN.test(text) ? 'excused' : 'failed'
}
