import type { AssistantMessage, Input, Message, SessionEntry } from '@earendil-works/pi-coding-agent'
import { textOf } from '../claude/hooks/json'
import type { Input as StepInput, Tool } from '../claude/hooks/protocol'
import { describeTool } from './tools'

/** What pi puts in a prompt for an @file argument or a skill. */
const ATTACHED = /<(file|skill) name="[^"]*"[^>]*>[\s\S]*?<\/\1>/g
const SKILL = /^<skill name="([^"]*)"/

/** Collects what has come in since the model's last reply. */
export class Inbox {
  /** Inputs that have not reached the history yet. Only they say who wrote a message, and what was typed. */
  private inputs: Input[] = []
  private reply?: AssistantMessage
  private tools: Tool[] = []
  private typed: string[] = []
  private notices: string[] = []
  private skill?: string

  expect(input: Input): void {
    this.inputs.push(input)
  }

  get hasTools(): boolean {
    return this.tools.length > 0
  }

  get expectsSteering(): boolean {
    return this.inputs.some((input) => input.streamingBehavior === 'steer')
  }

  add(message: Message): void {
    if (message.role === 'assistant') this.reply = message
    else if (message.role === 'toolResult') this.tools.push(describeTool(message, this.reply))
    else if (message.role === 'custom') this.notices.push(textOf(message.content))
    else if (message.role === 'user') this.addUserText(textOf(message.content))
  }

  /** Empties the inbox. The branch must not hold the new prompt yet. */
  take(branch: SessionEntry[]): StepInput {
    const { tools, typed, notices, skill } = this
    this.clear()
    if (tools.length > 0) return { kind: 'continuation', tools, messages: typed, reply: textOf(this.reply?.content) }
    if (typed.length > 0) return { kind: 'prompt', text: typed.join('\n\n'), skill, ...lastExchange(branch) }
    if (notices.length > 0) return { kind: 'notification', text: notices.join('\n\n'), ...lastExchange(branch) }
    return { kind: 'unknown' }
  }

  /** Forgets what an interrupted run left behind. */
  reset(): void {
    this.inputs = []
    this.clear()
  }

  private clear(): void {
    this.tools = []
    this.typed = []
    this.notices = []
    this.skill = undefined
  }

  private addUserText(text: string): void {
    // A template or a skill reaches the history expanded.
    const input = this.inputs.find((i) => text.startsWith(i.text)) ?? this.inputs.find((i) => i.text.startsWith('/'))
    this.inputs = this.inputs.filter((other) => other !== input)
    this.skill ??= SKILL.exec(text)?.[1]
    if (input?.source === 'extension') this.notices.push(text)
    else this.typed.push(ownWords(text))
  }
}

function ownWords(text: string): string {
  return text.replace(ATTACHED, '').trim()
}

function lastExchange(branch: SessionEntry[]): Partial<StepInput> {
  const messages = branch.map((entry) => entry.message)
  const end = messages.findLastIndex((message) => message?.role === 'assistant')
  const answer = messages[end]
  if (answer?.role !== 'assistant') return {}
  const prompt = messages.slice(0, end).findLast((message) => message?.role === 'user')
  return {
    previous_prompt: ownWords(textOf(prompt?.content)),
    previous_answer: textOf(answer.content),
    interrupted: answer.stopReason === 'aborted',
  }
}
