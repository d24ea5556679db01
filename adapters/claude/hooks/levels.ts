import type { ModelEffort } from 'claude-code'

/** The levels that Claude Code has. */
export const LEVELS: readonly ModelEffort[] = ['low', 'medium', 'high', 'xhigh', 'max']

export function asLevel(value: unknown): ModelEffort | undefined {
  return LEVELS.find((level) => level === value)
}
