import type { ToolCallInput, ToolCallResult } from 'claude-code'
import type { Conversation } from './conversation'
import type { Host } from './host'
import type { Link } from './link'

const EDITING_TOOLS = new Set(['Edit', 'Write', 'NotebookEdit'])

/** Asks effort to run the user's check after a turn that edited files, and submits a failure as one more turn. */
export class FollowUp {
  /** Whether files were edited since the user's last prompt, and not yet checked. */
  private edited = false
  /** Whether the user has typed something that the model has yet to get. */
  private userWaits = false
  private running: { path: string } | undefined
  private readonly told = new Set<string>()

  constructor(
    private readonly host: Host,
    private readonly link: Link,
  ) {}

  noteTool(call: ToolCallInput, result: ToolCallResult): void {
    this.edited ||= EDITING_TOOLS.has(call.tool) && !result.isError && result.deny === undefined
  }

  /** A new prompt from the user cancels the follow-up. One typed into a running turn is part of that turn. */
  noteTyped(midTurn: boolean): void {
    this.userWaits = true
    if (!midTurn) this.abandon()
  }

  /** A notification can start a turn during the check, which is then made again when that turn ends. */
  noteMainStep(): void {
    this.userWaits = false
    this.stop()
  }

  abandon(): void {
    this.edited = false
    this.stop()
  }

  /** `answered` is false for a turn that Esc or an error ended. */
  async endTurn(conversation: Conversation, answered: boolean): Promise<void> {
    if (!answered) this.abandon()
    if (!this.edited || this.userWaits || conversation.isRunning) return
    const check = { path: `${conversation.path}/follow-up` }
    this.running = check
    // The turn's own steps must be on record first.
    await this.link.drain()
    if (this.running !== check) return
    const { value } = await this.link.unordered<{ text?: string; notice?: string }>('POST', check.path, {})
    if (this.running !== check) return
    this.running = undefined
    this.edited = false

    if (value?.notice && !this.told.has(value.notice)) {
      this.told.add(value.notice)
      this.host.tell(value.notice)
    }
    const text = value?.text?.trim()
    if (!text) return
    conversation.inbox.expectFollowUp(text)
    this.host.submit(text)
  }

  private stop(): void {
    if (this.running) void this.link.unordered('DELETE', this.running.path)
    this.running = undefined
  }
}
