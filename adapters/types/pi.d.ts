// The parts of pi's extension API that the extension uses, as of pi 1.10.0.

declare module '@earendil-works/pi-coding-agent' {
  export type ThinkingLevel = 'off' | 'minimal' | 'low' | 'medium' | 'high' | 'xhigh' | 'max'

  export type Model = { id: string; provider: string; api: string; compat?: { supportsMidConvoEffort?: boolean } }

  export type Usage = {
    input: number
    output: number
    cacheRead: number
    cacheWrite: number
    cacheWrite1h?: number
    reasoning?: number
  }

  export type AssistantMessage = {
    role: 'assistant'
    content: unknown
    usage: Usage
    stopReason: string
    thinkingLevel?: ThinkingLevel
  }

  export type ToolResultMessage = {
    role: 'toolResult'
    toolCallId: string
    toolName: string
    content: unknown
    isError: boolean
  }

  export type Message = AssistantMessage | ToolResultMessage | { role: 'user' | 'custom' | 'system'; content: unknown }

  export type SessionEntry = { type: string; id: string; message?: Message; usage?: Usage }

  export type Input = {
    text: string
    source: 'interactive' | 'rpc' | 'extension'
    streamingBehavior?: 'steer' | 'followUp'
  }

  export interface ExtensionContext {
    cwd: string
    model: Model | undefined
    modelRegistry: { isUsingOAuth(model: Model): boolean }
    sessionManager: {
      getSessionId(): string
      getHeader(): { parentSession?: string } | null
      getBranch(): SessionEntry[]
    }
    ui: { setStatus(key: string, text: string | undefined): void; notify(text: string, type: 'info'): void }
    hasPendingMessages(): boolean
  }

  type Events = {
    input: Input
    turn_start: object
    message_end: { message: Message }
    context: object
    before_provider_request: { payload: unknown }
    after_provider_response: { status: number }
    agent_settled: object
    cache_warming_decision: { action: 'warm' | 'stop' }
    session_compact: { compactionEntry: SessionEntry }
    session_shutdown: object
  }

  export interface ExtensionAPI {
    on<Name extends keyof Events>(event: Name, handler: (event: Events[Name], ctx: ExtensionContext) => unknown): void
    getThinkingLevel(): ThinkingLevel
    setThinkingLevel(level: ThinkingLevel): void
    getSettings(): { defaultThinkingLevel?: ThinkingLevel; modelThinkingLevels?: Record<string, ThinkingLevel> }
    registerProvider(name: string, config: { baseUrl: string }): void
  }
}
