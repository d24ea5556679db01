import type { TurnStepInput, TurnStepResult } from 'claude-code'
import type { Conversation } from './conversation'
import { asLevel } from './levels'
import type { Reply } from './link'
import type { CurrentLevel, LoopState } from './loop'
import { PendingStep } from './pending'
import type { Answer, Step, Wire } from './protocol'
import type { Session } from './session'

/** A step that is ready to go: what to send, and what to call when it has ended. */
export type ReadyStep = { request: TurnStepInput; end(result: TurnStepResult | undefined): void }

/** A step that has been posted, and the level that it goes out at. */
type Decided = { pending: PendingStep; current: CurrentLevel; failure: string | undefined }

export async function beginStep(session: Session, e: TurnStepInput): Promise<ReadyStep> {
  const conversation = await session.conversation()
  const step: Step = {
    conversation: conversation.id,
    id: `${e.turnId}/${e.index}/${e.model}`,
    client: 'claude',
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

async function beginSubagent(session: Session, from: Conversation, base: Step, e: TurnStepInput): Promise<ReadyStep> {
  const agent = from.agents.get(base.agent ?? '')
  const wire = {
    ...wireOf(session, agent.state, base.model, !agent.fresh),
    fresh: agent.fresh,
    new_input: agent.inbox.bringsSkill,
    switches_model: true,
  }
  const step: Step = {
    ...base,
    ...agent.inbox.take(false),
    ...(e.index === 0 && { kind: 'prompt', text: agent.prompt, task: agent.task }),
    agent_type: agent.type,
    set_by_hand: agent.setByHand,
    wire,
  }
  const isRouted = agent.state.stale || session.view.picksForSubagents || session.view.routes(agent.type)
  const matters = isRouted && step.client_level !== undefined && agent.state.canChange(step)
  const { pending, current } = await decide(session, agent.state, step, matters, (waiting) => waiting)
  return {
    request: requestFor(e, current),
    end(result) {
      session.outgoing.remove(pending, Boolean(result?.usage))
      if (result?.usage) agent.fresh = false
      agent.inbox.noteReply(result?.answer ?? '')
      void pending.finish(result?.usage)
    },
  }
}

async function beginMain(
  session: Session,
  conversation: Conversation,
  base: Step,
  e: TurnStepInput,
): Promise<ReadyStep> {
  const { outgoing, display, view } = session
  const { state } = conversation
  const step = await describeMain(session, conversation, base, e)
  conversation.compacted = false
  // If the mod cannot see requests, side requests go at the client's level. Where effort is top-level, a level of ours
  // would make each of them miss the cache, so the conversation stays at the client's.
  const before = outgoing.hidden ? state.currentFor(step) : undefined
  if (before?.waitMidTurn) {
    before.level = step.client_level
    void reportHidden(session, conversation)
  }
  const isRouted = step.client_level !== undefined || view.switchesModel
  const matters = isRouted && !before?.waitMidTurn && state.canChange(step)

  const label = display.labelOf(e.turnId)
  const { pending, current, failure } = await decide(session, state, step, matters, (waiting) =>
    display.whileChoosing(waiting),
  )
  display.update(label, { level: current.sent, ...(failure && { note: `router not answering: ${failure}` }) })
  pending.onSent.push((request) => display.update(label, { level: request.level }))
  const showNote = ({ value }: Reply<{ note: string }>): void => {
    if (value && !failure) display.update(label, { note: value.note })
  }
  void pending.answer.then(showNote)
  // This also brings the settings up to date for the turn's subagents.
  if (e.index === 0 || (session.isInteractive && (matters || step.tools?.some((tool) => tool.is_error))))
    pending.onSent.push(() => void view.refresh(conversation))
  return {
    request: requestFor(e, current),
    end(result) {
      outgoing.remove(pending, Boolean(result?.usage))
      if (result?.usage) conversation.noteAnswer(result.answer)
      if (result?.stopReason === 'tool_use' && !current.waitMidTurn) session.link.defer()
      void pending.finish(result?.usage).then(showNote)
    },
  }
}

/** Tells effort and the user, once, that a conversation is not routed. */
async function reportHidden({ host, link }: Session, conversation: Conversation): Promise<void> {
  if (conversation.reportedHidden) return
  conversation.reportedHidden = true
  const { value } = await link.post<{ notice?: string }>(`/claude/hidden/${encodeURIComponent(conversation.id)}`, {})
  if (value?.notice) host.tell(value.notice)
}

/** Posts a step, and waits for the answer only if it matters. Without one the level in force is repeated. */
async function decide(
  session: Session,
  state: LoopState,
  step: Step,
  matters: boolean,
  during: (waiting: Promise<Reply<Answer>>) => Promise<Reply<Answer>>,
): Promise<Decided> {
  const { host, link, outgoing } = session
  const before = state.currentFor(step)
  const inForce = before ? before.level : step.client_level
  const waits = matters && !link.stalled
  step.wire.fixed = !waits
  step.wire.in_force = waits && !before ? undefined : inForce
  if (waits) state.stale = false
  else link.defer()

  const pending = new PendingStep(host, link, step)
  const { value: answer, failure } = matters
    ? await during(link.wait(pending.answer))
    : { value: undefined, failure: undefined }
  // A resumed conversation's level may have been recalled during the wait.
  const recalled = waits ? state.currentFor(step)?.level : undefined
  const current = state.apply(step, answer ? asLevel(answer.level) : (recalled ?? inForce), answer)
  pending.model = current.moved_to ?? step.model
  pending.outcome.sent = current.level
  if (failure) {
    pending.outcome.withdrawn = 'the answer came too late for the client'
    state.stale = true
  }
  pending.onSent.push((request) => {
    if (!request.level) return
    current.sent = request.level
    current.in_band = request.inBand ?? current.in_band
    // The request shows that effort is top-level, which the router may not have known when it said not to wait.
    current.waitMidTurn ||= request.inBand === false && step.wire.in_band !== false
  })
  void pending.answer.then(({ value }) => {
    if (value?.notice) host.tell(value.notice)
    if (value && !matters && !outgoing.hidden) state.noteUnawaited(value)
  })
  outgoing.add(pending)
  return { pending, current, failure }
}

function requestFor(e: TurnStepInput, current: CurrentLevel): TurnStepInput {
  const level = asLevel(current.level)
  if (current.moved_to) return { ...e, model: current.moved_to, effort: level }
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
      ...wireOf(session, conversation.state, model, !conversation.fresh && !conversation.compacted),
      fresh: conversation.fresh,
      window: conversation.window,
      new_input: bringsSkill,
      switches_model: true,
    },
  }
}

/** Says how the client sends this loop's effort, as far as that is known. */
function wireOf(session: Session, { current }: LoopState, model: string, hasHistory: boolean): Wire {
  const seen = current?.model === model ? current.in_band : undefined
  const inBand = session.variables.noBetas ? false : seen
  return { in_band: inBand, in_band_in_history: inBand && hasHistory }
}
