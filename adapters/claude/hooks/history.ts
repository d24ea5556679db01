import type { SessionMessage } from 'claude-code'
import type { Host } from './host'
import { cut } from './inbox'

/** The last exchange of a conversation. */
export type Exchange = { prompt: string; answer: string; interrupted: boolean }

/** Enough rows to reach back over a long turn to its prompt. */
const ROWS = 400
const TRANSCRIPT_TAIL_BYTES = 1 << 19
const FORK_CANDIDATES = 20
const INTERRUPTION = '[Request interrupted by user'
/** Stored rows name no origin, so the client's own are known by their envelopes. */
const INJECTED =
  /^(<(system-reminder|task-notification|local-command-|bash-|command-name)|\[Request interrupted|This session is being continued)/

/** Reads the last exchange of a resumed conversation. There is none while the history holds no reply. */
export async function lastExchange(host: Host): Promise<Exchange | undefined> {
  const rows = await host.messages(ROWS)
  const lastReply = rows.findLastIndex((row) => row.role === 'assistant')
  if (lastReply < 0) return undefined
  const before = rows.slice(0, lastReply + 1)
  return {
    prompt: cut(before.map(typedText).findLast((text) => text !== '') ?? ''),
    answer: before.findLast((row) => row.role === 'assistant' && row.text !== '')?.text ?? '',
    interrupted: rows.slice(lastReply + 1).some((row) => row.text.startsWith(INTERRUPTION)),
  }
}

function typedText({ role, text }: SessionMessage): string {
  if (role !== 'user' || INJECTED.test(text)) return ''
  if (!text.startsWith('<command-message>')) return text
  const part = (tag: string): string => text.split(`<${tag}>`)[1]?.split(`</${tag}>`)[0] ?? ''
  return `${part('command-name')} ${part('command-args')}`.trim()
}

/**
 * Returns the session that a fork was copied from. No event names it, but rows keep their ids in the copy, so it is
 * the session named on the command line, or else the most recent one, that ends with the fork's last reply.
 */
export async function forkedFrom(host: Host, named: string | undefined): Promise<string | undefined> {
  const reply = (await host.messages(ROWS)).findLast((row) => row.role === 'assistant')?.uuid
  const candidates = (await host.transcripts())
    .sort((a, b) => Number(b.session === named) - Number(a.session === named) || b.mtimeMs - a.mtimeMs)
    .slice(0, FORK_CANDIDATES)
  for (const { session, path, size } of candidates) {
    const tail = await host.read(path, Math.max(0, size - TRANSCRIPT_TAIL_BYTES), TRANSCRIPT_TAIL_BYTES)
    if (tail.includes(`"uuid":"${reply}"`)) return session
  }
  return undefined
}
