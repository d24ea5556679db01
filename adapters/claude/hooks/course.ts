import type { Answer, InForce, Level, Step } from './protocol'
import type { Request } from './request'

/** The level that a loop runs at. */
export type Standing = Partial<InForce> & {
  model: string
  /** The model that the requests go to, when a route has moved them off the client's. */
  moved_to?: string
  /** Whether a step with no new input is worth waiting for. */
  waitMidTurn: boolean
}

/** What one loop repeats between the answers that it waits for. */
export class Course {
  standing: Standing | undefined
  /** The last request that was answered. The next one may continue its thread. */
  answered: Request | undefined
  /** Set when something has happened that the standing level does not reflect, such as a command. */
  stale = false
  /** The steps that the last answer still covers. */
  private leased = 0

  /** Returns the standing level, unless the user has since changed the model or the client's level. */
  standingFor({ model, client_level }: Step): Standing | undefined {
    const { standing } = this
    return standing?.model === model && standing.client_level === client_level ? standing : undefined
  }

  /** Whether the router's answer could differ from the level in force. */
  canChange(step: Step): boolean {
    const standing = this.standingFor(step)
    const hasNewInput = step.kind !== 'continuation' || Boolean(step.messages?.length) || step.wire.new_input
    if (hasNewInput || !standing || this.stale) return true
    return standing.waitMidTurn && (this.leased === 0 || Boolean(step.tools?.some((tool) => tool.is_error)))
  }

  /** Makes a level the one in force. Without an answer the model stays as it is. */
  stand(step: Step, level: Level | undefined, answer: Answer | undefined): Standing {
    const { model, client_level } = step
    const before = this.standingFor(step)
    const target = answer ? answer.model : before?.moved_to
    this.leased = Math.max(0, (answer?.lease ?? this.leased) - 1)
    this.standing = {
      model,
      client_level,
      level,
      sent: before && before.level === level ? before.sent : level,
      moved_to: target === model ? undefined : target,
      in_band: step.wire.in_band,
      waitMidTurn: answer?.wait_mid_turn ?? before?.waitMidTurn ?? true,
    }
    return this.standing
  }

  /** Takes in an answer that no step waited for. It is how a command from another terminal shows. */
  overhear(answer: Answer): void {
    if (!this.standing || this.standing.in_band) return
    this.standing.waitMidTurn = answer.wait_mid_turn
    this.stale ||= answer.delivery === 'held'
  }
}
