import type { ModelUsage } from 'claude-code'
import type { Conversation } from './conversation'
import { Flight } from './flight'
import type { Host } from './host'
import type { Link } from './link'
import { CLIENT, type Level } from './protocol'
import { inThread, type Request, readRequest, topLevel, withTopLevel } from './request'

/** A model request on its way out. `send` resolves when the reply's status is known. */
export type Sending<Result> = {
  body: string
  /** The subagent header's value. The client may mask it. */
  agent: string | undefined
  send(body: string): Promise<Result>
  statusOf(result: Result): number
}

/** Watches the client's model requests: ties each to its step, and records and holds the side requests. */
export class Outgoing {
  /** Set when a step was answered and no request was seen, as under an organisation's guard or another provider. */
  hidden = false

  private readonly flights = new Set<Flight>()
  /** While a compaction runs, its requests wait here for the usage that it reports. */
  private compaction: Flight[] | undefined

  constructor(
    private readonly host: Host,
    private readonly link: Link,
  ) {}

  expect(flight: Flight): void {
    this.flights.add(flight)
  }

  forget(flight: Flight, wasAnswered: boolean): void {
    this.flights.delete(flight)
    if (wasAnswered && flight.step.loop === 'main') this.hidden = !flight.request
  }

  async compact<Result extends { skip?: string; usage?: ModelUsage }>(run: () => Promise<Result>): Promise<Result> {
    const flights: Flight[] = []
    let usage: ModelUsage | undefined
    this.compaction = flights
    try {
      const result = await run()
      usage = result.usage
      return result
    } finally {
      this.compaction = undefined
      for (const flight of flights) void flight.land(flight === flights.at(-1) ? usage : undefined)
    }
  }

  async pass<Result>(conversation: Conversation, sending: Sending<Result>): Promise<Result> {
    const body = await this.hold(conversation, sending)
    const started = performance.now()
    const reply = sending.send(body)
    this.link.defer()
    // The body is read once the request is on its way, so that a long history does not delay it.
    const tied = new Promise<void>((resolve) => this.host.after(1, resolve))
    let status = 0
    const owner = Promise.race([tied, reply.catch(() => {})])
      .then(() => this.tie(conversation, sending, body))
      .catch(() => undefined)
    try {
      const result = await reply
      status = sending.statusOf(result)
      return result
    } finally {
      const flight = await owner
      this.link.resume()
      flight?.answered(status, performance.now() - started)
      if (flight && flight.step.loop !== 'side' && status === 200)
        conversation.loop(flight.step.agent).course.answered = flight.request
      if (flight?.step.loop === 'side' && !this.compaction?.includes(flight)) void flight.land()
    }
  }

  /** A side request skips the step hook. At the client's own level it would miss a cache kept at ours. */
  private async hold(conversation: Conversation, { body, agent }: Sending<unknown>): Promise<string> {
    if (agent !== undefined) return body
    if (!conversation.fresh && !conversation.course.standing) await this.link.wait(conversation.recalled)
    const { standing } = conversation.course
    if (!standing?.sent || standing.in_band || standing.sent === standing.client_level) return body
    if (topLevel(body)?.level !== standing.client_level) return body

    const request = readRequest(body)
    const shares =
      request.forksConversation && !request.inBand && !standing.moved_to && standing.model === request.model
    return shares && !this.ownerOf(request, agent) ? withTopLevel(body, standing.sent) : body
  }

  private tie(conversation: Conversation, { body: original, agent }: Sending<unknown>, body: string): Flight {
    const request = readRequest(body)
    const clientLevel = body === original ? request.level : topLevel(original)?.level
    const owner = this.ownerOf(request, agent)
    const whole = inThread(request, conversation.loop(owner?.step.agent).course.answered)
    const flight = owner ?? this.openSide(conversation, whole, clientLevel)
    flight.sent(whole)
    return flight
  }

  private ownerOf(request: Request, agent: string | undefined): Flight | undefined {
    if (request.isSide) return undefined
    const waiting = [...this.flights].filter(
      (flight) =>
        flight.awaitsRequest &&
        (flight.step.agent === undefined) === (agent === undefined) &&
        flight.model === request.model,
    )
    return waiting.find((flight) => flight.step.agent === agent) ?? waiting[0]
  }

  private openSide(conversation: Conversation, request: Request, clientLevel: Level | undefined): Flight {
    const flight = new Flight(this.host, this.link, {
      conversation: conversation.id,
      client: CLIENT,
      dir: conversation.dir,
      loop: 'side',
      kind: 'unknown',
      model: request.model,
      client_level: clientLevel,
      wire: { fixed: true, in_force: request.level },
    })
    if (request.isSide) this.compaction?.push(flight)
    return flight
  }
}
