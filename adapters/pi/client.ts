import { type Address, request } from 'node:http'
import { json } from 'node:stream/consumers'
import type { Answer, Outcome, Receipt } from '../claude/hooks/protocol'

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
    return this.enqueue((signal) => this.post<Answer>('/v1/steps', step, signal))
  }

  finish(decided: Promise<Answer | undefined>, outcome: Outcome): Promise<Receipt | undefined> {
    return this.enqueue(async (signal) => {
      const answer = await decided
      return answer && this.post<Receipt>(`/v1/steps/${answer.id}/outcome`, outcome, signal)
    })
  }

  /** Waits for the calls made so far. */
  async drain(): Promise<void> {
    await this.tail
  }

  private enqueue<T>(call: (signal: unknown) => Promise<T | undefined>): Promise<T | undefined> {
    const signal = AbortSignal.timeout(this.launch.deadline_ms)
    const reply = this.tail.then(() => call(signal)).catch((): undefined => undefined)
    this.tail = reply
    return reply
  }

  private post<T>(path: string, body: object, signal: unknown): Promise<T | undefined> {
    const headers = { 'content-type': 'application/json' }
    return new Promise((resolve, reject) => {
      request({ ...this.launch.address, path, method: 'POST', headers, agent: false, signal }, (response) => {
        json(response).then((value) => resolve(response.statusCode === 200 ? (value as T) : undefined), reject)
      })
        .on('error', reject)
        .end(JSON.stringify(body))
    })
  }
}
