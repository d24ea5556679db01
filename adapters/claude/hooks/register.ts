// Forwards Claude Code's events to the effort process and applies its answers. It holds no policy.
// The client skips a hook that fails, so a fault here leaves the request as the client made it.

import type { On, TurnStepResult } from 'claude-code'
import { attach } from './attach'
import { CLIENT_CHANGE, commandsFor, cutLevelCommand, reportClientChange, runCommand } from './commands'
import { createHost } from './host'
import { isTyped } from './inbox'
import { textOf } from './json'
import { answerRouteCall, BRIDGE_LISTING, postRoute, withModel } from './routes'
import { Session } from './session'
import { hintFor, listingFor, reportSkillCall } from './skills'
import { beginStep } from './steps'
import { approvedPlan, describeTool, loadedSkill } from './tools'

/** Undefined until the client has started. Every hook passes its event on untouched until then. */
let session: Session | undefined

export function register(on: On): void {
  followSession(on)
  followInput(on)
  followTools(on)
  followRequests(on)
  draw(on)
}

function followSession(on: On): void {
  let isFork = false

  // This comes before session.start, and again for each later conversation of the process.
  on('classic.SessionStart', (_$, e, next) => {
    if (e.source !== 'compact') isFork = e.source === 'fork'
    if (session) session.isFork = isFork
    if (session?.isInteractive) void session.conversation().then((opened) => session?.view.refresh(opened))
    return next(e)
  })

  on('session.start', async ($, e, next) => {
    const host = createHost($)
    const [launch, variables] = await Promise.all([attach($, e.isInteractive), host.variables()])
    if (!launch) return next(e)
    session = new Session(host, launch, e.isInteractive, variables, isFork)
    // A command of the user's own with one of these names must not cost the others.
    const registered = commandsFor(e.isInteractive).map((command) => $.command.register(command))
    await Promise.allSettled([session.view.start(await session.conversation()), ...registered])
    return next(e)
  })

  on('session.end', async (_$, e, next) => {
    session?.endConversation()
    await session?.link.drain()
    return next(e)
  })

  on('session.stop', (_$, e, next) => {
    session?.followUp.abandon()
    return next(e)
  })

  on('command.run', { command: ['effort', 'model'] }, async (_$, e, next) => {
    // The conversation must have read the settings before the command saves to them.
    const conversation = await session?.conversation()
    if (session) session.provenances.touched = true
    const result = await next(e)
    // Mid-turn the command leaves no output in the conversation.
    if (session && conversation?.isRunning) void reportClientChange(session, e.command === 'effort' ? e.args : '')
    return result
  })

  on('session.compact', async (_$, e, next) => {
    if (!session || e.agentId !== undefined) return next(e)
    const conversation = await session.conversation()
    const result = await session.outgoing.compact(() => next(e))
    if (result.skip === undefined && e.trigger !== 'precompute') conversation.noteCompaction()
    return result
  })
}

function followInput(on: On): void {
  on('prompt.submit', async (_$, e, next) => {
    if (!session) return next(e)
    const conversation = await session.conversation()
    const cut = await cutLevelCommand(session, e)
    if ('drop' in cut) return cut
    conversation.inbox.submit(e, cut.text)
    if (isTyped(e.origin.kind)) session.followUp.noteTyped(e.turnId !== undefined)
    const prompt = cut.text === e.text ? e : { ...e, text: cut.text }
    const hint = await hintFor(session, conversation, prompt)
    // The client keeps this in the transcript, so a resume sends it again in the same place.
    return next(hint ? { ...prompt, context: [...(e.context ?? []), hint] } : prompt)
  })

  on('command.run', { command: /^(route|effort-(router|low|medium|high|xhigh|max))$/ }, (_$, e, next) =>
    session ? runCommand(session, e) : next(e),
  )

  on('classic.UserPromptSubmit', async (_$, e, next) => {
    const conversation = await session?.conversation()
    if (conversation) {
      conversation.planMode = e.permission_mode === 'plan'
      conversation.dir = e.cwd
    }
    return next(e)
  })

  on('session.append', { door: ['prompt', 'command', 'delivery'] }, async (_$, e, next) => {
    const conversation = e.agentId === undefined ? await session?.conversation() : undefined
    conversation?.inbox.append({ door: e.door, origin: e.origin.kind, text: textOf(e.message.content) })
    const change = e.door === 'command' ? CLIENT_CHANGE.exec(textOf(e.message.content)) : null
    if (session?.isInteractive && change) void reportClientChange(session, change[1] ?? '')
    return next(e)
  })
}

function followTools(on: On): void {
  on('tool.call', async (_$, e, next) => {
    if (!session || next.origin.plugin !== 'engine') return next(e)
    const conversation = await session.conversation()
    conversation.agents.noteCall(e)
    const answered = await answerRouteCall(session, conversation, e)
    if (answered) return answered
    reportSkillCall(session, conversation, e)
    const result = await next(e)
    session.followUp.noteTool(e, result)
    const { inbox } = conversation.loop(e.agentId)
    inbox.finishTool(describeTool(e, result))
    const skill = loadedSkill(e, result)
    if (skill !== undefined) {
      inbox.bringsSkill = true
      void postRoute(session, conversation, e.agentId, { skill })
    }
    const plan = e.agentId === undefined ? approvedPlan(e, result) : undefined
    if (plan !== undefined) {
      inbox.approvePlan(plan)
      conversation.planMode = false
    }
    return result
  })

  on('agent.spawn', async (_$, e, next) => {
    if (!session) return next(e)
    const conversation = await session.conversation()
    const spawned = await next(await withModel(session, conversation, e))
    if (spawned.agentId) conversation.agents.add(spawned.agentId, e)
    return spawned
  })

  on('prompt.attachment', { type: 'skill_listing' }, async (_$, e, next) => {
    const listing = await next(e)
    if (!session || !listing.text) return listing
    // A subagent gets no hints, so it keeps the descriptions.
    const text =
      e.agentId === undefined ? await listingFor(session, await session.conversation(), listing.text) : listing.text
    return { text: session.view.offers.skill_bridge ? `${text}\n${BRIDGE_LISTING}` : text }
  })
}

function followRequests(on: On): void {
  on('turn.step', async function* (_$, e, next) {
    if (!session) return yield* next(e)
    if (e.agentId === undefined) session.followUp.noteMainStep()
    session.errands.resume()
    const { request, end } = await beginStep(session, e)
    let result: TurnStepResult | undefined
    try {
      result = yield* next(request)
      return result
    } finally {
      end(result)
    }
  })

  on('http.fetch', { url: /\/v1\/messages(\?|$)/ }, async (_$, e, next) => {
    const body = e.init?.body
    if (!session || next.origin.plugin !== 'engine' || typeof body !== 'string' || session.errands.owns(body)) {
      return next(e)
    }
    return session.outgoing.pass(await session.conversation(), {
      body,
      agent: e.init?.headers?.['x-claude-code-agent-id'],
      send: (edited) => next(edited === body ? e : { ...e, init: { ...e.init, body: edited } }),
      statusOf: (result) => result.value?.status ?? 0,
    })
  })

  on('turn.complete', async (_$, e, next) => {
    if (!session || e.agentId !== undefined) return next(e)
    const conversation = await session.conversation()
    conversation.completeTurn(e.turnId, e.isAborted)
    session.display.completeTurn(e.turnId)
    void session.errands.pause()
    // A headless client exits next, and gives session.end little time.
    if (session.isInteractive) {
      void session.view.refresh(conversation)
      void session.followUp.endTurn(conversation, e.reason === 'answer')
    } else {
      await session.link.drain()
    }
    return next(e)
  })
}

function draw(on: On): void {
  on('ui.render', { component: 'SessionMode' }, (_$, e, next) => {
    const text = session?.view.status
    return next(text ? { ...e, props: { ...e.props, modes: [...e.props.modes, text] } } : e)
  })

  on('ui.render', { component: 'Spinner' }, (_$, e, next) => {
    const text = session?.display.spinner()
    return next(text ? { ...e, props: { ...e.props, suffix: `${e.props.suffix} ${text}` } } : e)
  })

  on('session.append', { message: { name: 'turn_duration' } }, (_$, e, next) => {
    session?.display.addClosingLine(e.uuid)
    return next(e)
  })

  on('ui.render', { component: 'TurnDuration' }, (_$, e, next) => {
    const text = session?.display.closingLine(e.requestId)
    return next(text ? { ...e, props: { ...e.props, word: `${e.props.word} ${text}` } } : e)
  })
}
