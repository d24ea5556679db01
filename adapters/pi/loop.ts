import type { ExtensionAPI, ExtensionContext, Input, Message, Model, Usage } from '@earendil-works/pi-coding-agent'
import { cacheSeconds, field, list } from '../claude/hooks/json'
import type { Answer, Level, Outcome, Input as StepInput } from '../claude/hooks/protocol'
import { Client, type Launch } from './client'
import { Inbox } from './inbox'
import { LevelOverride } from './override'
import { asLevel, levelOf, usageOf } from './payload'

const STATUS_KEY = 'effort'
/** A session's file is named TIME_ID.jsonl. */
const ID_IN_PATH = /_([\w-]+)\.jsonl$/

/**
 * Follows pi's agent loop. Before each request pi emits turn_start, then message_end for each new message, then
 * reads its level, then emits context.
 */
export class Loop {
  private readonly client: Client
  private readonly override: LevelOverride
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
    this.override = new LevelOverride(pi)
  }

  input(input: Input): void {
    this.inbox.expect(input)
  }

  async startRequest(ctx: ExtensionContext): Promise<void> {
    this.preparing = true
    this.request = undefined
    // The last answer's level is used if effort does not answer, or there is nothing new to ask about.
    const level = this.inForce(ctx)?.level
    if (level) this.override.set(level)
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
    this.override.restore()
    if (!this.request) this.post(ctx, this.inbox.take(ctx.sessionManager.getBranch()), { fixed: true })
  }

  sending(payload: unknown): void {
    if (!this.request) return
    this.request.outcome.sent = levelOf(payload)
    this.request.outcome.cache_seconds = cacheSeconds(list(field(payload, 'system')))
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
    this.override.restore()
    this.inbox.reset()
    await this.client.drain()
  }

  private selection(ctx: ExtensionContext): string {
    return `${ctx.model?.provider}/${ctx.model?.id}:${this.override.userLevel}`
  }

  private inForce(ctx: ExtensionContext): Answer | undefined {
    return this.last?.selection === this.selection(ctx) ? this.last.answer : undefined
  }

  private async decide(ctx: ExtensionContext): Promise<void> {
    const input = this.inbox.take(ctx.sessionManager.getBranch())
    const onlyResults = input.kind === 'continuation' && !input.messages?.length
    if (onlyResults && this.inForce(ctx)?.wait_mid_turn === false) {
      this.post(ctx, input, { fixed: true })
      return
    }
    const selection = this.selection(ctx)
    const answer = await this.post(ctx, input, { fixed: false })
    // The user may have chosen a level or a model meanwhile.
    if (!answer || selection !== this.selection(ctx)) return
    this.last = { answer, selection }
    if (answer.level) this.override.set(answer.level)
    if (answer.notice) ctx.ui.notify(answer.notice, 'info')
  }

  private post(ctx: ExtensionContext, input: StepInput, { fixed }: { fixed: boolean }): Promise<Answer | undefined> {
    const branch = ctx.sessionManager.getBranch()
    const fresh = !branch.some((entry) => entry.message?.role === 'assistant')
    const inBand = ctx.model !== undefined && sendsInBand(ctx, ctx.model)
    const window = branch.findLast((entry) => entry.type === 'compaction')?.id
    const wire = { fixed, fresh, window, in_band: inBand, in_band_in_history: inBand && !fresh }
    const answer = this.client.decide({ ...this.identify(ctx), ...input, loop: 'main', wire })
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
      client_level: asLevel(this.override.userLevel),
      saved_level: asLevel(modelThinkingLevels?.[`${ctx.model?.provider}/${ctx.model?.id}`] ?? defaultThinkingLevel),
      set_by_hand: this.override.userLevel === this.launch.level_flag,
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
