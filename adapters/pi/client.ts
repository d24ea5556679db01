import type { Address } from 'node:http'
import type { Answer, Outcome, Receipt } from '../claude/hooks/protocol'
import { post } from '../node/post'

/** What `effort run` tells the extension about its run. */
export type Launch = {
  address: Address
  deadline_ms: number
  /** The level named on pi's command line. */
  level_flag?: string
  /** Base URLs by pi's provider names, from the upstream setting. */
  bases: Record<string, string>
}

/**
 * The decision API. Calls are made one at a time, in order. Each one ends by the deadline, counted from when it
 * was asked for, and gives undefined on any fault.
 */
export class Client {
  private tail: Promise<unknown> = Promise.resolve()

  constructor(private readonly launch: Launch) {}

  decide(step: object): Promise<Answer | undefined> {
    return this.enqueue((signal) => post(this.launch.address, '/v1/steps', step, signal))
  }

  finish(decided: Promise<Answer | undefined>, outcome: Outcome): Promise<Receipt | undefined> {
    return this.enqueue(async (signal) => {
      const answer = await decided
      return answer && post(this.launch.address, `/v1/steps/${answer.id}/outcome`, outcome, signal)
    })
  }

  /** Waits for the calls made so far. */
  async drain(): Promise<void> {
    await this.tail
  }

  private enqueue<T>(call: (signal: unknown) => Promise<unknown>): Promise<T | undefined> {
    const signal = AbortSignal.timeout(this.launch.deadline_ms)
    const reply = this.tail.then(() => call(signal)).catch((): undefined => undefined)
    this.tail = reply
    return reply as Promise<T | undefined>
  }
}
