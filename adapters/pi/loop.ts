import type { ExtensionAPI, ExtensionContext, Input, Message, Model, Usage } from '@earendil-works/pi-coding-agent'
import { Client } from './client'
import { Dial } from './dial'
import { Inbox } from './inbox'
import { cacheSecondsOf, levelOf, usageOf } from './payload'
import { type Answer, asLevel, type Launch, type Level, type News, type Outcome } from './protocol'

const STATUS_KEY = 'effort'
/** A session's file is named TIME_ID.jsonl. */
const ID_IN_PATH = /_([\w-]+)\.jsonl$/

/**
 * Follows pi's agent loop. Before each request pi emits turn_start, then message_end for each new message, then
 * reads its level, then emits context.
 */
export class Loop {
  private readonly client: Client
  private readonly dial: Dial
  private readonly inbox = new Inbox()
  /** True from turn_start until pi has read its level. An extension can add a message at other times too. */
  private preparing = false
  /** The request that is being made, from its step until its reply. */
  private request?: { answer: Promise<Answer | undefined>; outcome: Outcome }
  /** The last answer, and the model and user's level that it was given for. */
  private last?: { answer: Answer; selection: string }

  constructor(
    private readonly pi: ExtensionAPI,
    private readonly launch: Launch,
  ) {
    this.client = new Client(launch)
    this.dial = new Dial(pi)
  }

  input(input: Input): void {
    this.inbox.expect(input)
  }

  async startRequest(ctx: ExtensionContext): Promise<void> {
    this.preparing = true
    this.request = undefined
    // This stands if there is no answer, or nothing new to ask about.
    const level = this.inForce(ctx)?.level
    if (level) this.dial.turn(level)
    const steeringFollows = this.inbox.expectsSteering && ctx.hasPendingMessages()
    if (this.inbox.hasTools && !steeringFollows) await this.decide(ctx)
  }

  async message(message: Message, ctx: ExtensionContext): Promise<void> {
    this.inbox.add(message)
    if (message.role === 'assistant') this.finish(ctx, message.usage, asLevel(message.thinkingLevel))
    const isInput = message.role === 'user' || (message.role === 'custom' && !this.inbox.hasTools)
    if (isInput && this.preparing && !this.request) await this.decide(ctx)
  }

  levelWasRead(ctx: ExtensionContext): void {
    this.preparing = false
    this.dial.release()
    if (!this.request) this.post(ctx, this.inbox.take(ctx.sessionManager.getBranch()), { fixed: true })
  }

  sending(payload: unknown): void {
    if (this.request)
      Object.assign(this.request.outcome, { sent: levelOf(payload), cache_seconds: cacheSecondsOf(payload) })
  }

  responded(status: number): void {
    if (this.request) this.request.outcome.status = status
  }

  /** Records a request that pi makes for itself. */
  side(ctx: ExtensionContext, usage?: Usage): void {
    const answer = this.client.decide({ ...this.identify(ctx), loop: 'side', kind: 'unknown' })
    void this.client.finish(answer, { usage: usage && usageOf(usage) })
  }

  async settle(): Promise<void> {
    this.preparing = false
    this.dial.release()
    this.inbox.reset()
    await this.client.drain()
  }

  private selection(ctx: ExtensionContext): string {
    return `${ctx.model?.provider}/${ctx.model?.id}:${this.dial.own}`
  }

  private inForce(ctx: ExtensionContext): Answer | undefined {
    return this.last?.selection === this.selection(ctx) ? this.last.answer : undefined
  }

  private async decide(ctx: ExtensionContext): Promise<void> {
    const news = this.inbox.take(ctx.sessionManager.getBranch())
    const onlyResults = news.kind === 'continuation' && !news.messages?.length
    if (onlyResults && this.inForce(ctx)?.wait_mid_turn === false) {
      this.post(ctx, news, { fixed: true })
      return
    }
    const selection = this.selection(ctx)
    const answer = await this.post(ctx, news, { fixed: false })
    // The user may have chosen a level or a model meanwhile.
    if (!answer || selection !== this.selection(ctx)) return
    this.last = { answer, selection }
    if (answer.level) this.dial.turn(answer.level)
    if (answer.notice) ctx.ui.notify(answer.notice, 'info')
  }

  private post(ctx: ExtensionContext, news: News, { fixed }: { fixed: boolean }): Promise<Answer | undefined> {
    const branch = ctx.sessionManager.getBranch()
    const fresh = !branch.some((entry) => entry.message?.role === 'assistant')
    const inBand = ctx.model !== undefined && sendsInBand(ctx, ctx.model)
    const window = branch.findLast((entry) => entry.type === 'compaction')?.id
    const wire = { fixed, fresh, window, in_band: inBand, in_band_in_history: inBand && !fresh }
    const answer = this.client.decide({ ...this.identify(ctx), ...news, loop: 'main', wire })
    this.request = { answer, outcome: {} }
    return answer
  }

  private identify(ctx: ExtensionContext): object {
    const { modelThinkingLevels, defaultThinkingLevel = 'medium' } = this.pi.getSettings()
    return {
      client: 'pi',
      conversation: ctx.sessionManager.getSessionId(),
      parent: ID_IN_PATH.exec(ctx.sessionManager.getHeader()?.parentSession ?? '')?.[1],
      dir: ctx.cwd,
      model: ctx.model?.id,
      client_level: asLevel(this.dial.own),
      saved_level: asLevel(modelThinkingLevels?.[`${ctx.model?.provider}/${ctx.model?.id}`] ?? defaultThinkingLevel),
      set_by_hand: this.dial.own === this.launch.level_flag,
    }
  }

  private finish(ctx: ExtensionContext, usage: Usage, asked: Level | undefined): void {
    if (!this.request) return
    const { answer, outcome } = this.request
    const sent = outcome.sent ?? asked
    this.request = undefined
    this.client
      .finish(answer, { ...outcome, sent, usage: usageOf(usage) })
      .then((receipt) => {
        const note = receipt ? receipt.note : 'router not answering'
        ctx.ui.setStatus(STATUS_KEY, sent && `effort: ${sent}${note && ` (${note})`}`)
      })
      // The context throws once its session has been replaced.
      .catch((): void => {})
  }
}

/** OpenAI refuses in-band changes from "Sign in with ChatGPT", so pi sends none there. */
function sendsInBand(ctx: ExtensionContext, model: Model): boolean {
  const signedIn = model.provider === 'openai' && ctx.modelRegistry.isUsingOAuth(model)
  return model.compat?.supportsMidConvoEffort === true && !signedIn
}
