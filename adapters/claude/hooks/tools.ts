import type { ToolCallInput, ToolCallResult } from 'claude-code'
import { cut } from './inbox'
import { field } from './json'
import type { Tool } from './protocol'

const MAX_INPUT = 2000
/** No decision reads more of a tool's output. */
const MAX_OUTPUT = 4000

export function describeTool(call: ToolCallInput, result: ToolCallResult): Tool {
  const content = call.tool === 'Read' ? field(result.result, 'file', 'content') : undefined
  return {
    name: call.tool,
    input: inputOf(call).slice(0, MAX_INPUT),
    result: 'unknown',
    is_error: Boolean(result.isError),
    denied: result.deny !== undefined,
    output: cut(typeof content === 'string' ? content : (result.text ?? ''), MAX_OUTPUT),
    read_only: result.isReadOnly,
    source: typeof content === 'string' ? inputOf(call) : searched(call, result),
  }
}

/** Returns where a search looked, if it brought back matching lines. */
function searched(call: ToolCallInput, { result }: ToolCallResult): string | undefined {
  if (call.tool !== 'Grep' || field(result, 'mode') !== 'content' || !field(result, 'content')) return undefined
  return String(field(call, 'path') ?? '.')
}

/** Returns the name of a skill whose text the call has just put into the conversation. */
export function loadedSkill(call: ToolCallInput, result: ToolCallResult): string | undefined {
  const loaded = call.tool === 'Skill' && returned(result) && field(result.result, 'status') !== 'forked'
  return loaded ? String(field(result.result, 'commandName') ?? field(call, 'skill')) : undefined
}

/** Returns the text of a plan that the user has just approved. */
export function approvedPlan(call: ToolCallInput, result: ToolCallResult): string | undefined {
  if (call.tool !== 'ExitPlanMode' || !returned(result)) return undefined
  const plan = field(result.result, 'plan')
  return typeof plan === 'string' ? plan : ''
}

function inputOf(call: ToolCallInput): string {
  const subject = field(call, 'command') ?? field(call, 'file_path')
  return typeof subject === 'string' ? subject : JSON.stringify({ ...call, tool_use_id: undefined })
}

function returned({ deny, isError }: ToolCallResult): boolean {
  return deny === undefined && !isError
}
