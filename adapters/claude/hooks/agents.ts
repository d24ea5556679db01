import type { AgentSpawnInput, ToolCallInput } from 'claude-code'
import { cut, Inbox } from './inbox'
import { field } from './json'
import { LoopState } from './loop'
import type { Task } from './protocol'

/** What the mod remembers of one subagent. */
export class Agent {
  readonly inbox = new Inbox()
  readonly state = new LoopState()
  /** Whether its history holds no reply yet. */
  fresh: boolean
  readonly type: string | undefined
  readonly prompt: string | undefined
  readonly task: Task | undefined

  constructor(
    spawn?: AgentSpawnInput,
    /** Whether the call that started it named an effort. */
    readonly setByHand = false,
  ) {
    this.type = spawn?.subagentType
    this.prompt = spawn && cut(spawn.prompt)
    this.task = spawn && { type: spawn.subagentType, names_model: spawn.model !== undefined, forked: spawn.fork }
    this.fresh = spawn !== undefined && !spawn.fork && !spawn.resume
  }
}

/** The subagents of a conversation. */
export class Agents {
  private readonly byId = new Map<string, Agent>()
  /** The ids of the Agent calls that name an effort. The spawn event does not show that. */
  private readonly explicit = new Set<string>()

  noteCall(call: ToolCallInput): void {
    if (call.tool === 'Agent' && field(call, 'effort') !== undefined) this.explicit.add(call.tool_use_id)
  }

  add(id: string, spawn: AgentSpawnInput): void {
    if (!this.byId.get(id)?.type) this.byId.set(id, new Agent(spawn, this.explicit.delete(spawn.tool_use_id)))
  }

  /** Some loops, such as a forked skill's, start with no spawn. */
  get(id: string): Agent {
    const agent = this.byId.get(id) ?? new Agent()
    this.byId.set(id, agent)
    return agent
  }
}
