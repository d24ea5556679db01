import type { Answer, InForce, Level, Step } from './protocol'
import type { Request } from './request'

/** The level that a loop runs at. */
export type CurrentLevel = Partial<InForce> & {
  model: string
  /** The model that the requests go to, when a route has moved them off the client's. */
  moved_to?: string
  /** Whether a step with no new input is worth waiting for. */
  waitMidTurn: boolean
}

/** One loop's level in force, which it repeats between the answers that it waits for. */
export class LoopState {
  current: CurrentLevel | undefined
  /** The last request that was answered. The next one may continue its thread. */
  answered: Request | undefined
  /** Set when something has happened that the level in force does not reflect, such as a command. */
  stale = false
  /** How many more steps the last answer's lease covers. */
  private leased = 0

  /** Returns the level in force, unless the user has since changed the model or the client's level. */
  currentFor({ model, client_level }: Step): CurrentLevel | undefined {
    const { current } = this
    return current?.model === model && current.client_level === client_level ? current : undefined
  }

  /** Whether the router's answer could differ from the level in force. */
  canChange(step: Step): boolean {
    const current = this.currentFor(step)
    const hasNewInput = step.kind !== 'continuation' || Boolean(step.messages?.length) || step.wire.new_input
    if (hasNewInput || !current || this.stale) return true
    return current.waitMidTurn && (this.leased === 0 || Boolean(step.tools?.some((tool) => tool.is_error)))
  }

  /** Makes a level the one in force. Without an answer the model stays as it is. */
  apply(step: Step, level: Level | undefined, answer: Answer | undefined): CurrentLevel {
    const { model, client_level } = step
    const before = this.currentFor(step)
    const target = answer ? answer.model : before?.moved_to
    this.leased = Math.max(0, (answer?.lease ?? this.leased) - 1)
    this.current = {
      model,
      client_level,
      level,
      sent: before && before.level === level ? before.sent : level,
      moved_to: target === model ? undefined : target,
      in_band: step.wire.in_band,
      waitMidTurn: answer?.wait_mid_turn ?? before?.waitMidTurn ?? true,
    }
    return this.current
  }

  /** Notes an answer that no step waited for. A command given in another terminal shows only this way. */
  noteUnawaited(answer: Answer): void {
    if (!this.current || this.current.in_band) return
    this.current.waitMidTurn = answer.wait_mid_turn
    this.stale ||= answer.delivery === 'held'
  }
}
