import type { TurnStepInput, TurnStepResult } from 'claude-code'
import type { Conversation, Standing } from './conversation'
import type { Label } from './display'
import { Flight } from './flight'
import type { Reply } from './link'
import { sendsTopLevel } from './models'
import { type Answer, asLevel, CLIENT, type Input, type Level, type Step } from './protocol'
import type { Session } from './session'

/** A step that is ready to go: the level to send, and what to call when it has ended. */
export type Departure = { level: Level | undefined; end(result: TurnStepResult | undefined): void }

export async function beginStep(session: Session, e: TurnStepInput): Promise<Departure> {
  const conversation = await session.conversation()
  const step: Step = {
    conversation: conversation.id,
    id: `${e.turnId}/${e.index}/${e.model}`,
    client: CLIENT,
    dir: conversation.dir,
    loop: 'main',
    kind: 'continuation',
    // A step can name a context window, such as "[1m]", which the request leaves off.
    model: e.model.replace(/\[\w+\]$/, ''),
    client_level: asLevel(e.effort),
    wire: {},
  }
  return e.agentId === undefined
    ? beginMain(session, conversation, step, e)
    : beginSubagent(session, conversation, step, e.agentId, e.index)
}

function beginSubagent(session: Session, from: Conversation, step: Step, agent: string, index: number): Departure {
  const flight = new Flight(session.host, session.link, {
    ...step,
    loop: 'subagent',
    agent,
    agent_type: from.agents.get(agent),
    kind: index === 0 ? 'prompt' : 'continuation',
    wire: { fixed: true, in_force: step.client_level },
  })
  session.outgoing.expect(flight)
  return {
    level: step.client_level,
    end(result) {
      session.outgoing.forget(flight, Boolean(result?.usage))
      void flight.land(result?.usage)
    },
  }
}

async function beginMain(
  session: Session,
  conversation: Conversation,
  base: Step,
  e: TurnStepInput,
): Promise<Departure> {
  const { link, outgoing, display } = session
  const step = await describeMain(session, conversation, base, e)
  const standing = conversation.standingFor(step.model, step.client_level)
  // Where effort is top-level, a level of ours would cost every side request the cache if they cannot be held.
  const unholdable = outgoing.hidden && standing?.waitMidTurn === true
  const fallback = unholdable ? step.client_level : (standing?.level ?? step.client_level)
  const matters = step.client_level !== undefined && !unholdable && canChange(step, standing, conversation)
  const waits = matters && !link.stalled
  step.wire.fixed = !waits
  step.wire.in_force = waits && !standing ? undefined : fallback
  conversation.compacted = false

  const flight = new Flight(session.host, link, step)
  const label = display.labelOf(e.turnId)
  let reply: Reply<Answer> | undefined
  if (matters) reply = await display.whileChoosing(link.wait(flight.answer))
  // A resumed conversation's level may have been recalled during the wait.
  const known = conversation.standingFor(step.model, step.client_level)
  const level = asLevel(reply?.value?.level) ?? (waits ? known?.level : undefined) ?? fallback
  flight.outcome.sent = level
  if (reply?.failure) {
    flight.outcome.withdrawn = 'the answer came too late for the client'
    display.update(label, { note: `router: ${reply.failure}` })
  }

  const now = stand(conversation, step, level, reply ? (reply.value?.wait_mid_turn ?? true) : known?.waitMidTurn)
  display.update(label, { level: now?.sent })
  flight.onSent = (request) => {
    if (now && request.level) {
      now.sent = request.level
      now.in_band = request.inBand
      // The router may have taken the model for an in-band one.
      now.waitMidTurn ||= !request.inBand && step.wire.in_band !== false
    }
    display.update(label, { level: request.level })
  }
  void flight.answer.then(({ value }) => {
    if (value?.notice) session.host.tell(value.notice)
    if (value && !reply?.failure) display.update(label, { note: value.note })
  })
  outgoing.expect(flight)
  return { level, end: (result) => endMain(session, conversation, flight, label, result) }
}

async function describeMain(session: Session, conversation: Conversation, base: Step, e: TurnStepInput): Promise<Step> {
  const { model, client_level: level } = base
  const input = conversation.takeInput(e.turnId, e.index)
  if (e.index === 0) conversation.dir = await session.host.cwd()
  let saved = conversation.saved.get(model)
  if (!saved) {
    // A skill can bring a level of its own.
    const viaSkill = input.text?.startsWith('/') ?? false
    saved = await session.provenances.saved(conversation.settings, model, level, viaSkill)
    conversation.saved.set(model, saved)
  }
  const seen = conversation.standing?.model === model ? conversation.standing.in_band : undefined
  const inBand = session.variables.noBetas ? false : (seen ?? (sendsTopLevel(model) ? false : undefined))
  return {
    ...base,
    ...input,
    ...saved,
    parent: conversation.parent,
    dir: conversation.dir,
    set_by_hand: session.provenances.isNamed(level),
    wire: {
      fresh: conversation.fresh,
      window: conversation.window,
      in_band: inBand,
      in_band_in_history: inBand && !conversation.fresh && !conversation.compacted,
    },
  }
}

/** Whether the router's answer could differ from the level in force. */
function canChange(input: Input, standing: Standing | undefined, conversation: Conversation): boolean {
  const hasNewInput = input.kind !== 'continuation' || Boolean(input.messages?.length)
  return hasNewInput || !standing || standing.waitMidTurn || conversation.compacted
}

/** Makes a level the one in force. */
function stand(conversation: Conversation, step: Step, level?: Level, waitMidTurn = true): Standing | undefined {
  const { model, client_level } = step
  const before = conversation.standingFor(model, client_level)
  const sent = before && before.level === level ? before.sent : level
  conversation.standing =
    client_level && level && sent
      ? { model, client_level, level, sent, in_band: step.wire.in_band, waitMidTurn }
      : undefined
  return conversation.standing
}

function endMain(
  session: Session,
  conversation: Conversation,
  flight: Flight,
  label: Label,
  result: TurnStepResult | undefined,
): void {
  session.outgoing.forget(flight, Boolean(result?.usage))
  if (result?.usage) conversation.noteAnswer(result.answer)
  const keepsFailureNote = flight.outcome.withdrawn !== undefined
  void flight.land(result?.usage).then(({ value }) => {
    if (value && !keepsFailureNote) session.display.update(label, { note: value.note })
  })
}
