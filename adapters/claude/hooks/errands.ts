import type { Host } from './host'
import type { Link } from './link'
import type { Errand, ErrandResult } from './protocol'
import { usageOf } from './usage'

/** Puts effort's questions to a model through the client, on the user's own login. */
export class Errands {
  private wanted = false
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
    if (wanted && !this.listening) void this.listen()
  }

  /** Whether a request is for one of these questions. The client passes it off as its own, and effort has counted it. */
  owns(body: string): boolean {
    return this.mark !== undefined && body.includes(this.mark)
  }

  private async listen(): Promise<void> {
    this.listening = true
    while (this.wanted) {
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
