import type { TurnUsage } from 'claude-code'
import type { Host } from './host'
import type { Link, Reply } from './link'
import type { Answer, Outcome, Receipt, Step } from './protocol'
import type { Request } from './request'
import { usageOf } from './usage'

/** One step, from its post to its outcome. */
export class PendingStep {
  readonly answer: Promise<Reply<Answer>>
  readonly outcome: Outcome = {}
  /** The request as it left, if the client let the mod see it. */
  request: Request | undefined
  /** The model that the request goes to. */
  model: string
  /** Called each time that the request is seen to leave. */
  readonly onSent: ((request: Request) => void)[] = []

  constructor(
    private readonly host: Host,
    private readonly link: Link,
    readonly step: Step,
  ) {
    this.model = step.model
    this.answer = link.post<Answer>('/v1/steps', step)
  }

  /** Whether the next request of this loop belongs to the step: its first, or a retry of a failed one. */
  get awaitsRequest(): boolean {
    const { status } = this.outcome
    return !this.request || (status !== undefined && (status === 0 || status >= 400))
  }

  sent(request: Request): void {
    this.request = request
    this.outcome.status = undefined
    this.outcome.sent = request.level
    this.outcome.in_band = request.level && request.inBand
    this.outcome.cache_seconds = request.cacheSeconds
    this.outcome.bytes = request.bytes
    for (const listener of this.onSent) listener(request)
  }

  /** A status of zero stands for a failed connection. */
  answered(status: number, milliseconds: number): void {
    this.outcome.status = status
    this.outcome.first_byte_ms = milliseconds
  }

  finish(usage?: Omit<TurnUsage, 'model'> | null): Promise<Reply<Receipt>> {
    if (usage) this.outcome.usage = { ...usageOf(usage), tier: this.request?.tier }
    return this.link.postLater<Receipt>(async () => {
      const { value, failure } = await this.answer
      if (!value) return { failure }
      const limits = await this.host.rateLimits().catch(() => [])
      const rate_limits = limits.map((l) => ({ window: l.kind, used_percent: l.percentUsed, resets_at: l.resetsAt }))
      return { value: { path: `/v1/steps/${value.id}/outcome`, body: { ...this.outcome, rate_limits } } }
    })
  }
}
