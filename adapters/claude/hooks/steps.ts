import type { TurnStepInput, TurnStepResult } from 'claude-code'
import type { Conversation } from './conversation'
import type { Course, Standing } from './course'
import { Flight } from './flight'
import type { Reply } from './link'
import { type Answer, asLevel, CLIENT, type Step, type Wire } from './protocol'
import type { Session } from './session'

/** A step that is ready to go: what to send, and what to call when it has ended. */
export type Departure = { request: TurnStepInput; end(result: TurnStepResult | undefined): void }

/** A step that has been posted, and the level that it goes out at. */
type Decided = { flight: Flight; standing: Standing; failure: string | undefined }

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
    : beginSubagent(session, conversation, { ...step, loop: 'subagent', agent: e.agentId }, e)
}

async function beginSubagent(session: Session, from: Conversation, base: Step, e: TurnStepInput): Promise<Departure> {
  const agent = from.agents.get(base.agent ?? '')
  const wire = {
    ...wireOf(session, agent.course, base.model, !agent.fresh),
    fresh: agent.fresh,
    new_input: agent.inbox.bringsSkill,
  }
  const step: Step = {
    ...base,
    ...agent.inbox.take(false),
    ...(e.index === 0 && { kind: 'prompt', text: agent.prompt }),
    agent_type: agent.type,
    set_by_hand: agent.setByHand,
    wire,
  }
  const isRouted = agent.course.stale || session.view.routes(agent.type)
  const matters = isRouted && step.client_level !== undefined && agent.course.canChange(step)
  const { flight, standing } = await decide(session, agent.course, step, matters, (waiting) => waiting)
  return {
    request: requestFor(e, standing),
    end(result) {
      session.outgoing.forget(flight, Boolean(result?.usage))
      if (result?.usage) agent.fresh = false
      agent.inbox.noteReply(result?.answer ?? '')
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
  const { outgoing, display, view } = session
  const { course } = conversation
  const step = await describeMain(session, conversation, base, e)
  conversation.compacted = false
  // Where effort is top-level, a level of ours would cost every side request the cache if they cannot be held.
  const before = outgoing.hidden ? course.standingFor(step) : undefined
  if (before?.waitMidTurn) {
    before.level = step.client_level
    void reportHidden(session, conversation)
  }
  const isRouted = step.client_level !== undefined || view.switchesModel
  const matters = isRouted && !before?.waitMidTurn && course.canChange(step)

  const label = display.labelOf(e.turnId)
  const { flight, standing, failure } = await decide(session, course, step, matters, (waiting) =>
    display.whileChoosing(waiting),
  )
  display.update(label, { level: standing.sent, ...(failure && { note: `router: ${failure}` }) })
  flight.onSent.push((request) => display.update(label, { level: request.level }))
  const showNote = ({ value }: Reply<{ note: string }>): void => {
    if (value && !failure) display.update(label, { note: value.note })
  }
  void flight.answer.then(showNote)
  // This also brings the settings up to date for the turn's subagents.
  if (e.index === 0 || (session.isInteractive && (matters || step.tools?.some((tool) => tool.is_error))))
    flight.onSent.push(() => void view.refresh(conversation))
  return {
    request: requestFor(e, standing),
    end(result) {
      outgoing.forget(flight, Boolean(result?.usage))
      if (result?.usage) conversation.noteAnswer(result.answer)
      if (result?.stopReason === 'tool_use' && !standing.waitMidTurn) session.link.defer()
      void flight.land(result?.usage).then(showNote)
    },
  }
}

/** Has a conversation counted as not routed, and tells the user, once. */
async function reportHidden({ host, link }: Session, conversation: Conversation): Promise<void> {
  if (conversation.reportedHidden) return
  conversation.reportedHidden = true
  const { value } = await link.post<{ notice?: string }>(`/claude/hidden/${encodeURIComponent(conversation.id)}`, {})
  if (value?.notice) host.tell(value.notice)
}

/** Posts a step, and waits for the answer only if it matters. Without one the level in force is repeated. */
async function decide(
  session: Session,
  course: Course,
  step: Step,
  matters: boolean,
  during: (waiting: Promise<Reply<Answer>>) => Promise<Reply<Answer>>,
): Promise<Decided> {
  const { host, link, outgoing } = session
  const before = course.standingFor(step)
  const inForce = before ? before.level : step.client_level
  const waits = matters && !link.stalled
  step.wire.fixed = !waits
  step.wire.in_force = waits && !before ? undefined : inForce
  if (waits) course.stale = false
  else link.defer()

  const flight = new Flight(host, link, step)
  const { value: answer, failure } = matters
    ? await during(link.wait(flight.answer))
    : { value: undefined, failure: undefined }
  // A resumed conversation's level may have been recalled during the wait.
  const recalled = waits ? course.standingFor(step)?.level : undefined
  const standing = course.stand(step, answer ? asLevel(answer.level) : (recalled ?? inForce), answer)
  flight.model = standing.moved_to ?? step.model
  flight.outcome.sent = standing.level
  if (failure) {
    flight.outcome.withdrawn = 'the answer came too late for the client'
    course.stale = true
  }
  flight.onSent.push((request) => {
    if (!request.level) return
    standing.sent = request.level
    standing.in_band = request.inBand ?? standing.in_band
    // The router may have taken the model for an in-band one.
    standing.waitMidTurn ||= request.inBand === false && step.wire.in_band !== false
  })
  void flight.answer.then(({ value }) => {
    if (value?.notice) host.tell(value.notice)
    if (value && !matters && !outgoing.hidden) course.overhear(value)
  })
  outgoing.expect(flight)
  return { flight, standing, failure }
}

function requestFor(e: TurnStepInput, { level, moved_to }: Standing): TurnStepInput {
  if (moved_to) return { ...e, model: moved_to, effort: level }
  return level === undefined || level === e.effort ? e : { ...e, effort: level }
}

async function describeMain(session: Session, conversation: Conversation, base: Step, e: TurnStepInput): Promise<Step> {
  const { model, client_level: level } = base
  const { bringsSkill } = conversation.inbox
  const input = conversation.takeInput(e.turnId, e.index)
  let saved = conversation.saved.get(model)
  if (!saved) {
    // A skill can bring a level of its own.
    saved = await session.provenances.saved(conversation.settings, model, level, input.skill !== undefined)
    conversation.saved.set(model, saved)
  }
  return {
    ...base,
    ...input,
    ...saved,
    parent: conversation.parent,
    dir: conversation.dir,
    set_by_hand: session.provenances.isNamed(level),
    wire: {
      ...wireOf(session, conversation.course, model, !conversation.fresh && !conversation.compacted),
      fresh: conversation.fresh,
      window: conversation.window,
      new_input: bringsSkill,
      switches_model: true,
    },
  }
}

/** Says how the client sends this loop's effort, as far as that is known. */
function wireOf(session: Session, { standing }: Course, model: string, hasHistory: boolean): Wire {
  const seen = standing?.model === model ? standing.in_band : undefined
  const inBand = session.variables.noBetas ? false : seen
  return { in_band: inBand, in_band_in_history: inBand && hasHistory }
}
