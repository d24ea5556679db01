import type { Settings } from 'claude-code'
import { Agents } from './agents'
import { type Exchange, forkedFrom, lastExchange } from './history'
import type { Host } from './host'
import { Inbox } from './inbox'
import type { Link, Reply } from './link'
import { LoopState } from './loop'
import type { InForce, Input, Provenance } from './protocol'
import type { Provenances } from './provenance'

/** What the mod remembers of one session id. /clear and /resume start another. */
export class Conversation {
  readonly inbox = new Inbox()
  /** Keyed by model. */
  readonly saved = new Map<string, Provenance>()
  readonly agents = new Agents()
  readonly state = new LoopState()
  /** Whether the history holds no reply yet. */
  fresh = true
  private last: Exchange = { prompt: '', answer: '', interrupted: false }
  /** Changes with each compaction. The router reads undefined as unchanged, so a resume does not look like one. */
  window: string | undefined
  /** Set from a compaction until the next main request. */
  compacted = false
  planMode = false
  reportedHidden = false
  /** The main turn that has begun and not completed. */
  private runningTurn: string | undefined
  /** Settles once the router has said what level a resumed conversation is at. */
  recalled: Promise<Reply<true>> = Promise.resolve({ value: true })

  private constructor(
    readonly id: string,
    readonly parent: string | undefined,
    readonly settings: Settings,
    /** The working directory, as of the latest prompt. */
    public dir: string,
  ) {}

  /** A fork's `named` is the session that the command line names as its source. */
  static async open(
    host: Host,
    link: Link,
    provenances: Provenances,
    fork?: { named?: string },
  ): Promise<Conversation> {
    const [id, settings, dir, last, parent] = await Promise.all([
      host.sessionId(),
      provenances.settingsAtStart(),
      host.cwd(),
      lastExchange(host),
      fork && forkedFrom(host, fork.named).catch(() => undefined),
    ])
    const conversation = new Conversation(id, parent, settings, dir)
    conversation.fresh = last === undefined
    conversation.last = last ?? conversation.last
    conversation.recalled = link
      .get<{ in_force?: InForce }>(`/v1/conversations/${encodeURIComponent(parent ?? id)}`)
      .then(({ value }) => {
        if (last && value?.in_force) conversation.state.current ??= { ...value.in_force, waitMidTurn: true }
        return { value: true }
      })
    // The client may copy the skill listing into a fork unasked, so effort is told now whose listing the fork has.
    if (parent) void link.post('/v1/skills/listings', { conversation: id, parent, dir, text: '' })
    return conversation
  }

  /** Its path in the decision API. */
  get path(): string {
    return `/v1/conversations/${encodeURIComponent(this.id)}`
  }

  get isRunning(): boolean {
    return this.runningTurn !== undefined
  }

  get turn(): 'running' | 'idle' {
    return this.isRunning ? 'running' : 'idle'
  }

  /** Returns a subagent's loop, or with no id the main one. */
  loop(agent: string | undefined): { inbox: Inbox; state: LoopState } {
    return agent === undefined ? this : this.agents.get(agent)
  }

  /** Returns a main step's input, with the exchange before it. A prompt starts the next exchange. */
  takeInput(turnId: string, index: number): Input {
    const input = this.inbox.take(index === 0)
    // The next turn can begin before an interrupted one reports its end.
    const overtook = this.runningTurn !== undefined && this.runningTurn !== turnId
    this.runningTurn = turnId
    if (input.kind === 'continuation' && !input.messages?.length) return input

    const { prompt, answer, interrupted } = this.last
    if (input.kind === 'prompt') this.last = { prompt: input.text ?? '', answer: '', interrupted: false }
    return {
      ...input,
      previous_prompt: prompt,
      previous_answer: answer,
      interrupted: input.kind === 'prompt' && (interrupted || overtook),
      plan_mode: this.planMode,
    }
  }

  noteAnswer(answer: string): void {
    this.fresh = false
    this.inbox.noteReply(answer)
    if (answer !== '') this.last.answer = answer
  }

  completeTurn(turnId: string, interrupted: boolean): void {
    if (this.runningTurn !== turnId) return
    this.runningTurn = undefined
    this.last.interrupted = interrupted
  }

  noteCompaction(): void {
    this.window = Date.now().toString(36)
    this.compacted = true
    this.state.stale = true
  }
}
