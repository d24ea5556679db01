// Lets the model set its own level: by the route tool, by an effort-<level> skill (the bridge), or by loading a skill.

import type { AgentSpawnInput, ToolCallInput, ToolCallResult } from 'claude-code'
import type { Conversation } from './conversation'
import { field } from './json'
import { LEVELS } from './levels'
import type { Reply } from './link'
import type { CommandReply, RouteCall } from './protocol'
import type { Session } from './session'
import { ROUTE_TOOL } from './view'

/** The bridge's entry in the model's list of skills. */
export const BRIDGE_LISTING = LEVELS.map(
  (level) =>
    `- effort-${level}: Sets your reasoning effort to ${level} for the rest of this turn. It loads no instructions.`,
).join('\n')

/** Answers a call to the route tool or to one of the bridge's skills. Any other call gets nothing. */
export async function answerRouteCall(
  session: Session,
  conversation: Conversation,
  e: ToolCallInput,
): Promise<ToolCallResult | undefined> {
  const text = (key: string): string => String(field(e, key) ?? '').trim()
  const set = async (call: RouteCall): Promise<CommandReply> => {
    const { value, failure } = await session.link.wait(postRoute(session, conversation, e.agentId, call))
    return value ?? { text: `The router did not answer (${failure}). Go on at the level in force.`, failed: true }
  }
  if (e.tool === `mcp__effort__${ROUTE_TOOL}`) {
    const reply = await set({ phase: text('phase'), effort: text('effort'), clear: field(e, 'clear') === true })
    return reply.failed ? { deny: reply.text } : { result: reply.text }
  }

  if (e.tool !== 'Skill' || !session.view.offers.skill_bridge) return undefined
  const skill = text('skill').toLowerCase().replace(/^\//, '')
  const effort = LEVELS.find((level) => skill === `effort-${level}`)
  if (!effort) return undefined
  const reply = await set({ skill, effort })
  // Only a forked skill's result has room for a text.
  return { result: { success: !reply.failed, commandName: skill, status: 'forked', agentId: '', result: reply.text } }
}

/** Calls are made in order, so the loop's next step finds the route set whether or not this is waited for. */
export function postRoute(
  session: Session,
  conversation: Conversation,
  agent: string | undefined,
  call: RouteCall,
): Promise<Reply<CommandReply>> {
  conversation.loop(agent).state.stale = true
  return session.link.post<CommandReply>(`${conversation.path}/routes`, { ...call, agent })
}

/** Gives a new subagent the model of its phase or seat. A model named on the call wins. */
export async function withModel(
  { link, view }: Session,
  conversation: Conversation,
  e: AgentSpawnInput,
): Promise<AgentSpawnInput> {
  if (e.model !== undefined || e.fork || e.resume || !view.routes(e.subagentType)) return e
  const { value } = await link.wait(
    link.post<{ model: string }>(`${conversation.path}/spawns`, { agent_type: e.subagentType }),
  )
  return value?.model ? { ...e, model: value.model } : e
}
