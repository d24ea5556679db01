import type { Host } from './host'
import type { Link } from './link'
import type { Errand, ErrandResult } from './protocol'
import { usageOf } from './usage'

/** Puts effort's questions to a model through the client, on the user's own login. */
export class Errands {
  private wanted = false
  /** Questions only come with steps, and a headless client does not exit while a call waits for one. */
  private paused = true
  private listening = false
  /** The last question's system text, as a request's body spells it. */
  private mark: string | undefined

  constructor(
    private readonly host: Host,
    private readonly link: Link,
  ) {}

  /** Starts or stops taking questions. After a lost connection, the next call starts again. */
  follow(wanted: boolean): void {
    this.wanted = wanted
    if (!this.listening) void this.listen()
  }

  /** Ends the call that waits for a question. */
  async pause(): Promise<void> {
    this.paused = true
    if (this.listening) await this.link.unordered('POST', '/claude/release')
  }

  resume(): void {
    this.paused = false
    this.follow(this.wanted)
  }

  /** Whether a request is for one of these questions. The client passes it off as its own, and effort has counted it. */
  owns(body: string): boolean {
    return this.mark !== undefined && body.includes(this.mark)
  }

  private async listen(): Promise<void> {
    this.listening = true
    while (this.wanted && !this.paused) {
      // Outside the order, since the step that needs the answer is ahead in it.
      const { value } = await this.link.unordered<Errand>('POST', '/claude/errands')
      if (!value) break
      if (value.id) void this.run(value)
    }
    this.listening = false
  }

  private async run(errand: Errand): Promise<void> {
    const result = await this.ask(errand).catch((): ErrandResult => ({ unanswered: 'refused' }))
    await this.link.unordered('POST', `/claude/errands/${errand.id}`, result)
  }

  private async ask({ model, system, prompt, max_tokens, timeout_ms }: Errand): Promise<ErrandResult> {
    const request = { model, system, prompt, maxTokens: max_tokens, timeoutMs: timeout_ms, effort: 'low' } as const
    this.mark = JSON.stringify(system)
    const reply = await this.host.complete(request)
    const spent = { model: reply.model, usage: usageOf(reply.usage) }
    if (reply.isAnswered) return { ...spent, text: reply.text }
    return { ...spent, unanswered: reply.reason, status: reply.reason === 'api-error' ? (reply.status ?? 0) : 0 }
  }
}
