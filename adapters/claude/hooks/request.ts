// Reads and edits the body of a Messages API request.

import { cacheSeconds, field, list, textOf } from './json'
import { asLevel } from './levels'
import type { Level } from './protocol'

export type Request = {
  model: string
  /** The level that governs the reply: the last one in the history, else the top-level one. */
  level: Level | undefined
  /** Undefined for a thread whose start the mod did not see. */
  inBand: boolean | undefined
  cacheSeconds: number
  /** The speed that it asks for. The client does not show the mod which one was billed. */
  tier?: string
  /** Its size, counting the history that the provider keeps for a thread. */
  bytes: number
  /** Set when it continues a thread, and so holds only the new messages: their size. */
  addedBytes: number | undefined
  /** Whether it repeats a conversation's tools and history, and so reads that conversation's cache. */
  forksConversation: boolean
  /** Whether it is known by its shape as one that the client makes for itself. */
  isSide: boolean
}

const SIDE_PROMPT =
  /^(\[SUGGESTION MODE:|CRITICAL: Respond with TEXT ONLY|<tools-used-before-summary>|<system-reminder>\s*This is a side question)/

export function readRequest(text: string): Request {
  const body: unknown = JSON.parse(text)
  const messages = list(field(body, 'messages'))
  const stated = messages.map(effortOf).findLast((level) => level !== undefined)
  const continues = field(body, 'thread', 'type') === 'continue'
  // A continuation may leave its tools to the thread.
  const hasTools = continues || list(field(body, 'tools')).length > 0
  const asked = field(
    messages.findLast((message) => field(message, 'role') === 'user'),
    'content',
  )
  const askedTexts = typeof asked === 'string' ? [asked] : list(asked).map((block) => textOf([block]))
  const blocks = [...list(field(body, 'system')), ...messages.flatMap((m) => list(field(m, 'content')))]
  return {
    model: String(field(body, 'model')),
    level: stated ?? effortOf(body),
    inBand: stated !== undefined || (continues ? undefined : false),
    cacheSeconds: cacheSeconds(blocks) ?? 0,
    ...(field(body, 'speed') === 'fast' && { tier: 'fast' }),
    bytes: sizeOf(text),
    addedBytes: continues ? sizeOf(JSON.stringify(messages)) : undefined,
    forksConversation: continues || (hasTools && messages.some((message) => field(message, 'role') === 'assistant')),
    isSide:
      askedTexts.some((part) => SIDE_PROMPT.test(part)) ||
      (!hasTools && field(body, 'output_config', 'format') !== undefined),
  }
}

/** Completes a request that continues a thread with what the provider keeps of the one answered before it. */
export function inThread(request: Request, earlier: Request | undefined): Request {
  if (request.addedBytes === undefined || earlier?.model !== request.model) return request
  const keepsLevel = earlier.inBand && !request.inBand
  return {
    ...request,
    level: keepsLevel ? earlier.level : (request.level ?? earlier.level),
    inBand: request.inBand ?? earlier.inBand,
    cacheSeconds: request.cacheSeconds || earlier.cacheSeconds,
    bytes: earlier.bytes + request.addedBytes,
  }
}

function sizeOf(text: string): number {
  return new TextEncoder().encode(text).length
}

function effortOf(holder: unknown): Level | undefined {
  return asLevel(field(holder, 'output_config', 'effort'))
}

/** Finds the top-level effort without parsing: the client writes it after the history and the tools. */
export function topLevel(text: string): { level: Level; start: number; end: number } | undefined {
  const config = text.lastIndexOf('"output_config":{')
  const key = '"effort":"'
  const at = config < 0 ? -1 : text.indexOf(key, config)
  if (at < 0) return undefined
  const start = at + key.length
  const end = text.indexOf('"', start)
  const level = asLevel(text.slice(start, end))
  return level && { level, start, end }
}

/** Changes the top-level effort and no other byte. If it cannot be sure of that, it changes nothing. */
export function withTopLevel(text: string, level: Level): string {
  const found = topLevel(text)
  if (!found || found.level === level) return text
  const edited = text.slice(0, found.start) + level + text.slice(found.end)
  return effortOf(JSON.parse(text)) === found.level && effortOf(JSON.parse(edited)) === level ? edited : text
}
