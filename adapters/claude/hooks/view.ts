import type { Conversation } from './conversation'
import type { Errands } from './errands'
import type { Host } from './host'
import type { Link, Reply } from './link'
import type { Offers, ViewAnswer } from './protocol'

export const ROUTE_TOOL = 'route'

/** The settings that the mod needs, and its status line, as the effort process last gave them. */
export class View {
  /** What the model is offered. It is fixed as the client starts, since a change would lose the cache. */
  offers: Offers = {}
  /** What the footer under the prompt says. */
  status: string | undefined
  private latest: ViewAnswer | undefined

  constructor(
    private readonly host: Host,
    private readonly link: Link,
    private readonly isInteractive: boolean,
    private readonly errands: Errands,
  ) {}

  get switchesModel(): boolean {
    return this.latest?.model_switch ?? false
  }

  get picksForSubagents(): boolean {
    return this.latest?.picks_for_subagents ?? false
  }

  get skills(): ViewAnswer['skills'] {
    return this.latest?.skills ?? 'off'
  }

  /** Whether the user's routes or seats name this type of subagent. */
  routes(agentType: string | undefined): boolean {
    return this.latest?.routed_agents.includes(agentType?.toLowerCase() ?? '') ?? false
  }

  async start(conversation: Conversation): Promise<void> {
    const { value } = await this.link.wait(this.refresh(conversation))
    this.offers = value ?? {}
    const tool = value?.route_tool
    if (tool)
      await this.host.addTool({
        name: ROUTE_TOOL,
        description: tool.description,
        inputSchema: tool.schema,
        isDeferred: false,
      })
  }

  async refresh(conversation: Conversation): Promise<Reply<ViewAnswer>> {
    const reply = await this.link.get<ViewAnswer>(`${conversation.path}/view?turn=${conversation.turn}`)
    if (reply.value) {
      this.latest = reply.value
      this.link.deadline = reply.value.deadline_ms
      this.errands.follow(reply.value.asks_model ?? false)
    }
    if (this.latest?.status === '') {
      this.show(undefined, undefined)
    } else if (reply.value) {
      this.show(`effort: ${reply.value.status}`, undefined)
    } else {
      this.show(undefined, `router not answering (${reply.failure}); if this lasts, restart the client`)
    }
    return reply
  }

  private show(status: string | undefined, warning: string | undefined): void {
    if (!this.isInteractive) return
    this.host.warn(warning)
    if (status === this.status) return
    this.status = status
    this.host.redraw()
  }
}
