// Carries the user's commands to the effort process, which answers them.

import type { CommandRunInput, CommandRunResult, CommandSpec, PromptSubmitInput } from 'claude-code'
import { isTyped } from './inbox'
import { LEVELS } from './levels'
import type { CommandReply } from './protocol'
import type { Session } from './session'

const LEVEL_COMMAND = new RegExp(`^\\s*/(effort-(?:${LEVELS.join('|')}))(?:\\s+|$)`, 'i')
/** The client gives a mod no way to read its level, so a change is read from what /effort and /model print. */
export const CLIENT_CHANGE = /^<local-command-stdout>(?:Set effort level to (\w+)|Effort level set to|Set model to)/

/**
 * The model never sees a registered command. A headless client gets no /effort-<level>, since it would exit
 * before that command's prompt had run.
 */
export function commandsFor(isInteractive: boolean): CommandSpec[] {
  const levelCommands = LEVELS.map((level) => ({
    name: `effort-${level}`,
    description: `Run one turn at ${level} effort or above`,
    argumentHint: '[prompt]',
  }))
  return [
    { name: 'route', description: "Show or set this conversation's effort", argumentHint: '[high|clear|why|off|help]' },
    {
      name: 'effort-router',
      description: "Show the router's status, or set its mode",
      argumentHint: '[status|why|enforce|shadow|off]',
    },
    ...(isInteractive ? levelCommands : []),
  ].map((command) => ({ ...command, immediate: true }))
}

export async function runCommand(session: Session, e: CommandRunInput): Promise<CommandRunResult> {
  if (!isTyped(e.origin.kind)) return shown({ text: `/${e.command} counts only when you type it.`, failed: true })
  const conversation = await session.conversation()
  const prompt = LEVEL_COMMAND.test(`/${e.command}`) ? e.args.trim() : ''
  if (prompt !== '') {
    conversation.inbox.expect(prompt, `/${e.command} ${prompt}`)
    // The level applies to the running turn at once, while the prompt waits for its end.
    if (conversation.isRunning)
      tell(session, `${(await ask(session, e.command, '')).text}\nThe prompt runs when this turn ends.`)
    session.host.submit(prompt)
    return { isTextDisplayOnly: true }
  }
  const reply = await ask(session, e.command, e.args)
  if (!conversation.isRunning || !session.isInteractive) return shown(reply)
  // Mid-turn the client would hand a command's own output to the model.
  tell(session, reply.text)
  return { isTextDisplayOnly: true }
}

/** Tells effort what /effort or /model did, which it would otherwise learn only from the next request. */
export async function reportClientChange(session: Session, level: string): Promise<void> {
  await ask(session, 'client', level.trim().toLowerCase())
}

function tell({ host }: Session, text: string): void {
  for (const line of text.split('\n')) if (line !== '') host.tell(line)
}

/**
 * A headless client passes a command that it does not know on as a prompt. Returns that prompt without a
 * leading /effort-<level>, or the reply if nothing follows it.
 */
export async function cutLevelCommand(
  session: Session,
  e: PromptSubmitInput,
): Promise<{ text: string } | { drop: string }> {
  const match = isTyped(e.origin.kind) && !e.command && !e.isMeta ? LEVEL_COMMAND.exec(e.text) : null
  if (!match?.[1]) return { text: e.text }
  const text = e.text.slice(match[0].length)
  return text === '' ? { drop: (await ask(session, match[1], '')).text } : { text }
}

async function ask(session: Session, name: string, args: string): Promise<CommandReply> {
  const { link, view } = session
  const conversation = await session.conversation()
  const { value, failure } = await link.wait(
    link.post<CommandReply>(`${conversation.path}/commands`, {
      name,
      args,
      turn: conversation.turn,
      provider: 'anthropic',
    }),
  )
  conversation.state.stale = true
  void view.refresh(conversation)
  const fate = failure === 'timeout' ? 'The command acts if effort wakes up.' : 'Nothing was changed.'
  return (
    value ?? { text: `effort did not answer (${failure}). ${fate} If this lasts, restart the client.`, failed: true }
  )
}

function shown({ text, failed }: CommandReply): CommandRunResult {
  return { text, isTextDisplayOnly: true, exitCode: failed ? 1 : 0 }
}
