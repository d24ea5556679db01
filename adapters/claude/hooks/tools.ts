import type { ToolCallInput, ToolCallResult } from 'claude-code'
import { field } from './json'
import type { Tool } from './protocol'

const SHELLS = new Set(['Bash', 'PowerShell'])
/** An error from one of these is a wrong path or a mistyped edit. */
const FILE_TOOLS = new Set(['Read', 'Edit', 'Write', 'NotebookEdit', 'Glob', 'Grep'])
/** The client reports a refused command as an error too, but only one that ran has these. */
const RAN_AND_FAILED = /^(Exit code \d|Command timed out)/
const NEVER_RAN =
  /^(<tool_use_error>|The user doesn't want|\[Request interrupted|Permission (to|for) |Claude requested permissions|\S+ hook error)/
const MAX_INPUT = 2000

export function describeTool(call: ToolCallInput, result: ToolCallResult): Tool {
  return { name: call.tool, input: inputOf(call).slice(0, MAX_INPUT), result: resultOf(call.tool, result) }
}

/** Returns the text of a plan that the user has just approved. */
export function approvedPlan(call: ToolCallInput, result: ToolCallResult): string | undefined {
  if (call.tool !== 'ExitPlanMode' || resultOf(call.tool, result) !== 'ok') return undefined
  const plan = field(result.result, 'plan')
  return typeof plan === 'string' ? plan : ''
}

function inputOf(call: ToolCallInput): string {
  const subject = field(call, 'command') ?? field(call, 'file_path')
  return typeof subject === 'string' ? subject : JSON.stringify({ ...call, tool_use_id: undefined })
}

function resultOf(tool: string, { deny, isError, text = '' }: ToolCallResult): Tool['result'] {
  if (deny !== undefined) return 'excused'
  if (!isError) return 'ok'
  if (SHELLS.has(tool)) return RAN_AND_FAILED.test(text) ? 'failed' : 'excused'
  return FILE_TOOLS.has(tool) || NEVER_RAN.test(text) ? 'excused' : 'failed'
}
