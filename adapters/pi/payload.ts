import type { Usage } from '@earendil-works/pi-coding-agent'
import { field, list } from '../claude/hooks/json'
import type { Level, Outcome } from '../claude/hooks/protocol'

const LEVELS: readonly Level[] = ['minimal', 'low', 'medium', 'high', 'xhigh', 'max']

export function asLevel(value: unknown): Level | undefined {
  return typeof value === 'string' ? LEVELS.find((level) => level === value.toLowerCase()) : undefined
}

/** Returns the level that governs the reply to a request, or undefined for a token budget or an unknown API. */
export function levelOf(payload: unknown): Level | undefined {
  const stated =
    markedLevel(list(field(payload, 'messages'))) ??
    list(field(payload, 'input'))
      .map((item) => field(item, 'reasoning', 'effort'))
      .findLast((effort) => effort !== undefined)
  return asLevel(
    stated ??
      field(payload, 'output_config', 'effort') ??
      field(payload, 'reasoning', 'effort') ??
      field(payload, 'reasoning_effort') ??
      field(payload, 'config', 'thinkingConfig', 'thinkingLevel'),
  )
}

/** On Claude a marker that follows only tool results waits for the next input. */
function markedLevel(messages: readonly unknown[]): unknown {
  let acting: unknown
  let latest: unknown
  let afterInput = false
  for (const message of messages) {
    const role = field(message, 'role')
    if (role !== 'system') afterInput = role === 'user' && !holdsOnlyResults(field(message, 'content'))
    latest = field(message, 'output_config', 'effort') ?? latest
    if (afterInput) acting = latest
  }
  return acting
}

function holdsOnlyResults(content: unknown): boolean {
  return Array.isArray(content) && content.every((block) => field(block, 'type') === 'tool_result')
}

export function usageOf(usage: Usage): Outcome['usage'] {
  return {
    input: usage.input,
    cache_write: usage.cacheWrite,
    cache_write_long: usage.cacheWrite1h ?? 0,
    cache_read: usage.cacheRead,
    output: usage.output,
    reasoning: usage.reasoning ?? 0,
  }
}
