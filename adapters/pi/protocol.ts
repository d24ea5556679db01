// What the launcher and the decision API exchange with the extension. See internal/client/launch, step and api.

import type { Address } from 'node:http'
import type { ThinkingLevel } from '@earendil-works/pi-coding-agent'

export type Launch = {
  address: Address
  deadline_ms: number
  /** The level named on pi's command line. */
  level_flag?: string
  /** Base URLs by pi's provider names, from the upstream setting. */
  bases: Record<string, string>
}

export type Level = Exclude<ThinkingLevel, 'off'>

const LEVELS: readonly Level[] = ['minimal', 'low', 'medium', 'high', 'xhigh', 'max']

export function asLevel(value: unknown): Level | undefined {
  return typeof value === 'string' ? LEVELS.find((level) => level === value.toLowerCase()) : undefined
}

export type Tool = {
  name: string
  input: string
  /** The program decides, from the facts beside it. */
  result: 'unknown'
  is_error: boolean
  output: string
  source?: string
}

/** What first reaches the model with a request. */
export type News = {
  kind: 'prompt' | 'notification' | 'continuation' | 'unknown'
  text?: string
  skill?: string
  messages?: string[]
  tools?: Tool[]
  reply?: string
  previous_prompt?: string
  previous_answer?: string
  interrupted?: boolean
}

export type Receipt = { level: Level | ''; note: string }

export type Answer = Receipt & { id: string; wait_mid_turn: boolean; notice?: string }

export type Outcome = {
  sent?: Level
  status?: number
  usage?: Record<'input' | 'cache_write' | 'cache_write_long' | 'cache_read' | 'output' | 'reasoning', number>
  cache_seconds?: number
}
