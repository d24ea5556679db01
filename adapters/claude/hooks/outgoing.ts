import type { ModelUsage } from 'claude-code'
import type { Conversation } from './conversation'
import type { Host } from './host'
import type { Link } from './link'
import { PendingStep } from './pending'
import type { Level } from './protocol'
import { inThread, type Request, readRequest, topLevel, withTopLevel } from './request'

/** A model request on its way out. `send` resolves when the reply's status is known. */
export type Sending<Result> = {
  body: string
  /** The subagent header's value. The client may mask it. */
  agent: string | undefined
  send(body: string): Promise<Result>
  statusOf(result: Result): number
}

/** Matches the client's model requests to their steps, and records its side requests and keeps them at our level. */
export class Outgoing {
  /** Set when a step was answered and no request was seen, as under an organisation's guard or another provider. */
  hidden = false

  private readonly steps = new Set<PendingStep>()
  /** While a compaction runs, its requests wait here for the usage that it reports. */
  private compaction: PendingStep[] | undefined

  constructor(
    private readonly host: Host,
    private readonly link: Link,
  ) {}

  add(pending: PendingStep): void {
    this.steps.add(pending)
  }

  remove(pending: PendingStep, wasAnswered: boolean): void {
    this.steps.delete(pending)
    if (wasAnswered && pending.step.loop === 'main') this.hidden = !pending.request
  }

  async compact<Result extends { skip?: string; usage?: ModelUsage }>(run: () => Promise<Result>): Promise<Result> {
    const steps: PendingStep[] = []
    let usage: ModelUsage | undefined
    this.compaction = steps
    try {
      const result = await run()
      usage = result.usage
      return result
    } finally {
      this.compaction = undefined
      for (const pending of steps) void pending.finish(pending === steps.at(-1) ? usage : undefined)
    }
  }

  async pass<Result>(conversation: Conversation, sending: Sending<Result>): Promise<Result> {
    const body = await this.keepLevel(conversation, sending)
    const started = performance.now()
    const reply = sending.send(body)
    this.link.defer()
    // The body is read once the request is on its way, so that a long history does not delay it.
    const left = new Promise<void>((resolve) => this.host.after(1, resolve))
    let status = 0
    const owner = Promise.race([left, reply.catch(() => {})])
      .then(() => this.match(conversation, sending, body))
      .catch(() => undefined)
    try {
      const result = await reply
      status = sending.statusOf(result)
      return result
    } finally {
      const pending = await owner
      this.link.resume()
      pending?.answered(status, performance.now() - started)
      if (pending && pending.step.loop !== 'side' && status === 200)
        conversation.loop(pending.step.agent).state.answered = pending.request
      if (pending?.step.loop === 'side' && !this.compaction?.includes(pending)) void pending.finish()
    }
  }

  /** A side request skips the step hook. At the client's own level it would miss a cache kept at ours. */
  private async keepLevel(conversation: Conversation, { body, agent }: Sending<unknown>): Promise<string> {
    if (agent !== undefined) return body
    if (!conversation.fresh && !conversation.state.current) await this.link.wait(conversation.recalled)
    const { current } = conversation.state
    if (!current?.sent || current.in_band || current.sent === current.client_level) return body
    if (topLevel(body)?.level !== current.client_level) return body

    const request = readRequest(body)
    const shares = request.forksConversation && !request.inBand && !current.moved_to && current.model === request.model
    return shares && !this.ownerOf(request, agent) ? withTopLevel(body, current.sent) : body
  }

  private match(conversation: Conversation, { body: original, agent }: Sending<unknown>, body: string): PendingStep {
    const request = readRequest(body)
    const clientLevel = body === original ? request.level : topLevel(original)?.level
    const owner = this.ownerOf(request, agent)
    const whole = inThread(request, conversation.loop(owner?.step.agent).state.answered)
    const pending = owner ?? this.openSide(conversation, whole, clientLevel)
    pending.sent(whole)
    return pending
  }

  private ownerOf(request: Request, agent: string | undefined): PendingStep | undefined {
    if (request.isSide) return undefined
    const waiting = [...this.steps].filter(
      (pending) =>
        pending.awaitsRequest &&
        (pending.step.agent === undefined) === (agent === undefined) &&
        pending.model === request.model,
    )
    return waiting.find((pending) => pending.step.agent === agent) ?? waiting[0]
  }

  private openSide(conversation: Conversation, request: Request, clientLevel: Level | undefined): PendingStep {
    const pending = new PendingStep(this.host, this.link, {
      conversation: conversation.id,
      client: 'claude',
      dir: conversation.dir,
      loop: 'side',
      kind: 'unknown',
      model: request.model,
      client_level: clientLevel,
      wire: { fixed: true, in_force: request.level },
    })
    if (request.isSide) this.compaction?.push(pending)
    return pending
  }
}
