import type { PromptSubmitInput } from 'claude-code'
import type { Input, Tool } from './protocol'

/** The origins of a person's own words. Any other text is a notification, whatever it looks like. */
const TYPED = new Set(['composer', 'bridge', 'sdk', 'slack-ping'])
/** A queued prompt that the user takes back is never delivered, so the list is bounded. */
const MAX_SUBMITTED = 64
/** Keeps a huge paste within the API's limit. */
const MAX_TEXT = 500_000

export function isTyped(origin: string): boolean {
  return TYPED.has(origin)
}

/** `asTyped` is the user's line, where the model gets it without its /effort-<level>. */
type Entry = { text: string; typed: boolean; command?: string; asTyped?: string; followUp?: true }

/** A row that the conversation keeps, and how it came in, which the client calls its door. */
export type Row = { door: string; origin: string; text: string }

/**
 * Collects what the main loop's next request brings to the model. A submission tells who wrote a text, but
 * not when the model gets it: that shows only when its row is appended to the conversation.
 */
export class Inbox {
  private submitted: Entry[] = []
  private relayed: Entry[] = []
  private arrived: Entry[] = []
  private tools: Tool[] = []
  private plan: string | undefined
  private reply = ''
  /** Whether a skill's text goes with the next request. The provider takes that as new input. */
  bringsSkill = false

  /** `text` is what the model will get. */
  submit(e: PromptSubmitInput, text: string): void {
    const entry = { text, asTyped: e.text, typed: TYPED.has(e.origin.kind) && !e.isMeta, command: e.command?.name }
    this.submitted = [...this.submitted, entry].slice(-MAX_SUBMITTED)
  }

  /** Announces a prompt that the mod is about to submit for the user. */
  expect(text: string, asTyped: string): void {
    this.relayed = [...this.relayed, { text, asTyped, typed: true }].slice(-MAX_SUBMITTED)
  }

  /** Announces the report of a failed check. It starts a turn as the user's own prompt would. */
  expectFollowUp(text: string): void {
    this.relayed = [...this.relayed, { text, typed: true, followUp: true as const }].slice(-MAX_SUBMITTED)
  }

  append(row: Row): void {
    const relayed =
      row.door === 'prompt' && !TYPED.has(row.origin) && this.relayed.find(({ text }) => text === row.text)
    const entries = relayed ? [relayed] : this.submittedIn(row)
    this.relayed = this.relayed.filter((entry) => entry !== relayed)
    this.submitted = this.submitted.filter((entry) => !entries.includes(entry))
    if (entries.length > 0) {
      this.arrived.push(...entries)
    } else if (row.door === 'prompt') {
      // Another plugin rewrote it, or the client wrote it itself.
      this.arrived.push({ text: row.text, typed: TYPED.has(row.origin) })
    } else if (row.door === 'command' && row.text.startsWith('<bash-input>')) {
      // The model is about to read a `!command`'s output, and nobody has asked it for anything.
      this.arrived.push({ text: '', typed: false })
    }
  }

  finishTool(tool: Tool): void {
    this.tools.push(tool)
  }

  noteReply(text: string): void {
    this.reply = text
  }

  approvePlan(plan: string): void {
    this.plan = plan
  }

  /** Empties the inbox into one step's input. */
  take(startsTurn: boolean): Input {
    const { arrived, tools, plan, reply } = this
    this.reply = ''
    this.bringsSkill = false
    this.arrived = []
    this.tools = []
    this.plan = undefined

    const typed = arrived.filter((entry) => entry.typed).map((entry) => cut(entry.asTyped ?? entry.text))
    if (plan !== undefined) return { kind: 'prompt', text: cut(plan), approved: true, messages: typed }
    if (!startsTurn || arrived.length === 0) return { kind: 'continuation', messages: typed, tools, reply: cut(reply) }
    if (typed.length === 0) return { kind: 'notification', text: cut(arrived.map((entry) => entry.text).join('\n\n')) }
    const skill = arrived.findLast((entry) => entry.typed && entry.command)?.command
    const followUp = arrived.every((entry) => entry.followUp || !entry.typed) || undefined
    const queued = typed.length > 1 ? typed : undefined
    return { kind: 'prompt', text: typed.join('\n\n'), queued, skill, follow_up: followUp }
  }

  private submittedIn({ door, origin, text }: Row): Entry[] {
    if (door === 'command') {
      const ran = this.submitted.findLast(({ command }) => command && text.includes(`${command}</command-name>`))
      return ran ? [ran] : []
    }
    // Headless rows name no origin.
    const candidates = this.submitted.filter((entry) => origin === 'unclassified' || entry.typed === TYPED.has(origin))
    const same = candidates.findLast((entry) => entry.text === text)
    return same ? [same] : candidates.filter((entry) => !entry.command && text.includes(entry.text))
  }
}

/** Keeps both ends of a text that is over the limit. */
export function cut(text: string, limit = MAX_TEXT): string {
  return text.length <= limit ? text : `${text.slice(0, limit / 2 - 1)}\n${text.slice(-limit / 2)}`
}
