// Skill suggestions: the hint on a new turn, the calls that follow, and the shortened listing.

import type { PromptSubmitInput, ToolCallInput } from 'claude-code'
import type { Conversation } from './conversation'
import { cut, isTyped } from './inbox'
import { field } from './json'
import type { Session } from './session'

const HINT_MS = 3000
/** Well past the longest prompt that gets a hint, so that a cut one is still seen to be too long. */
const MAX_PROMPT = 100_000

/** Sends the prompt to effort, and returns the line to add beside it, if any. Only inject mode waits. */
export async function hintFor(
  { host, link, view }: Session,
  conversation: Conversation,
  e: PromptSubmitInput,
): Promise<string | undefined> {
  if (view.skills === 'off' || link.stalled) return undefined
  const typed = isTyped(e.origin.kind) && !e.isMeta
  const prompt = {
    conversation: conversation.id,
    text: typed ? cut(e.text, MAX_PROMPT) : '',
    typed,
    command: e.command?.name,
    mid_turn: e.turnId !== undefined,
  }
  const hint = host
    .cwd()
    .then((dir) => link.unordered<{ text: string }>('POST', '/v1/skills/prompts', { ...prompt, dir }))
    .then(
      ({ value }) => value?.text || undefined,
      () => undefined,
    )
  if (view.skills === 'shadow' || !typed) return undefined
  return new Promise((resolve) => {
    const timer = host.after(HINT_MS, () => resolve(undefined))
    void hint.then(resolve).finally(() => timer.cancel())
  })
}

/** Reports a call as it starts: a forked skill may end too late to count as following its hint. */
export function reportSkillCall({ link, view }: Session, conversation: Conversation, call: ToolCallInput): void {
  if (view.skills === 'off' || call.tool !== 'Skill') return
  const skill = String(field(call, 'skill') ?? '')
  void link.post('/v1/skills/calls', { conversation: conversation.id, dir: conversation.dir, skill })
}

/**
 * Returns the main loop's listing as this conversation has it. The client builds it again on a resume, and a
 * changed one would lose the cache, so with a history effort is asked even if `skills` is now off.
 */
export async function listingFor({ link, view }: Session, conversation: Conversation, text: string): Promise<string> {
  const { id, parent, dir, fresh } = conversation
  if (fresh && view.skills !== 'inject') return text
  const listing = link.post<{ text: string }>('/v1/skills/listings', { conversation: id, parent, dir, fresh, text })
  return (await link.wait(listing)).value?.text ?? text
}
