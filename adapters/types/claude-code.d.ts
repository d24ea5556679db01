// The part of Claude Code's mod API that the mod uses, for versions 2.1.328 to 2.1.358. The client's own declarations are
// not ours to ship; an end-to-end test has the pinned client validate the mod against them.

declare module 'claude-code' {
  export type ModelEffort = 'low' | 'medium' | 'high' | 'xhigh' | 'max'
  export type Settings = Readonly<Record<string, unknown>>

  export type HttpInit = {
    method?: string
    headers?: Record<string, string>
    body?: string | { base64: string }
    socketPath?: string
  }
  export type HttpResponse = { status: number; ok: boolean; text: string }

  export type ModelUsage = {
    input_tokens: number
    output_tokens: number
    cache_read_input_tokens: number
    cache_creation_input_tokens: number
  }
  export type TurnUsage = ModelUsage & { ephemeral_1h_input_tokens?: number }
  export type ModelCompleteRequest = {
    model: string
    prompt: string
    system?: string
    maxTokens?: number
    effort?: ModelEffort
    timeoutMs?: number
  }
  export type ModelCompleteResult = { usage: ModelUsage; model?: string } & (
    | { isAnswered: true; text: string }
    | { isAnswered: false; reason: 'api-error'; status: number | null }
    | { isAnswered: false; reason: 'empty-reply' | 'aborted' }
  )
  export type TurnStepInput = {
    turnId: string
    index: number
    model: string
    effort?: ModelEffort | number
    agentId?: string
  }
  export type TurnStepResult = { answer: string; stopReason: string | null; usage: TurnUsage | null }

  export type SessionMessage = { role: 'user' | 'assistant'; text: string; uuid?: string }
  export type SessionRateLimit = { kind: string; percentUsed: number; resetsAt?: string }
  export type PromptSubmitInput = {
    text: string
    origin: { kind: string }
    command?: { name: string }
    isMeta?: true
    context?: readonly string[]
    turnId?: string
  }
  export type ToolCallInput = { tool: string; tool_use_id: string; agentId?: string }
  export type ToolCallResult = { result?: unknown; text?: string; isError?: true; isReadOnly?: boolean; deny?: string }
  export type AgentSpawnInput = {
    tool_use_id: string
    prompt: string
    subagentType: string
    model?: string
    fork: boolean
    resume?: object
  }

  export type CommandSpec = { name: string; description: string; argumentHint?: string; immediate?: true }
  export type CommandRunInput = { command: string; args: string; origin: { kind: string } }
  export type CommandRunResult = { text?: string; isTextDisplayOnly?: true; exitCode?: number }
  export type ToolSpec = {
    name: string
    description: string
    inputSchema?: Record<string, unknown>
    isDeferred?: boolean
  }

  type Row = {
    message: { name?: string; isMeta?: true; content: readonly { type: string; text?: unknown }[] }
    door: string
    origin: { kind: string }
    uuid: string
    agentId?: string
  }

  export interface EngineInterface {
    plugin: { root: string }
    clock: { after(ms: number, run: () => void): { cancel(): void } }
    command: { register(command: CommandSpec): Promise<unknown> }
    model: { complete(request: ModelCompleteRequest): Promise<ModelCompleteResult> }
    process: {
      spawn(request: {
        argv: readonly string[]
        env?: Record<string, string>
      }): AsyncIterable<{ stream: string; text: string }>
    }
    prompt: { submit(prompt: { text: string; asUser?: true }): Promise<unknown> }
    tool: { register(tool: ToolSpec): Promise<unknown> }
    env: { get(name: string): Promise<string | undefined> }
    fs: {
      read(path: string, range?: { offset?: number; length?: number }): Promise<string>
      list(path: string): Promise<{ name: string; size: number; mtimeMs: number }[]>
    }
    http: { fetch(url: string, init?: HttpInit): Promise<HttpResponse> }
    session: {
      id(): Promise<string>
      cwd(): Promise<string>
      info(): Promise<{ transcriptPath: string }>
      messages(range: { last: number }): Promise<SessionMessage[] | { deny: string }>
      usage(): Promise<{ rateLimits: SessionRateLimit[] }>
    }
    settings: { read(only?: { source: 'user' | 'project' | 'local' }): Promise<Settings> }
    ui: { invalidate(event: 'ui.render'): void; log(text: string): void; status(text: string | undefined): void }
  }

  /** Each event's input and result. */
  type Events = {
    'session.start': [{ isInteractive: boolean }, unknown]
    'session.end': [{ sessionId: string }, unknown]
    'session.stop': [object, unknown]
    'session.append': [Row, unknown]
    'session.compact': [{ agentId?: string; trigger: string }, { skip?: string; usage?: ModelUsage }]
    'classic.SessionStart': [{ source: string }, unknown]
    'classic.UserPromptSubmit': [{ cwd: string; permission_mode?: string }, unknown]
    'command.run': [CommandRunInput, CommandRunResult]
    'prompt.attachment': [{ type: string; agentId?: string }, { text: string | null }]
    'prompt.submit': [PromptSubmitInput, unknown]
    'agent.spawn': [AgentSpawnInput, { agentId?: string }]
    'tool.call': [ToolCallInput, ToolCallResult]
    'turn.complete': [{ turnId: string; agentId?: string; isAborted: boolean; reason: string }, unknown]
    'http.fetch': [{ url: string; init?: HttpInit }, { value?: HttpResponse }]
  }
  type Components = {
    SessionMode: { modes: readonly string[] }
    Spinner: { suffix: string }
    TurnDuration: { word: string }
  }

  type Hook<Input, Result> = (
    $: EngineInterface,
    e: Input,
    next: ((e: Input) => Promise<Result>) & { origin: { plugin: string } },
  ) => Result | Promise<Result>
  type EventHook<Name extends keyof Events> = Hook<Events[Name][0], Events[Name][1]>
  type StepStream = AsyncGenerator<unknown, TurnStepResult>

  export interface On {
    <Name extends keyof Events>(event: Name, hook: EventHook<Name>): unknown
    <Name extends keyof Events>(event: Name, matcher: object, hook: EventHook<Name>): unknown
    <Name extends keyof Components>(
      event: 'ui.render',
      matcher: { component: Name },
      hook: Hook<{ props: Components[Name]; requestId?: string }, unknown>,
    ): unknown
    (
      event: 'turn.step',
      hook: ($: EngineInterface, e: TurnStepInput, next: (e: TurnStepInput) => StepStream) => StepStream,
    ): unknown
  }
}

declare const performance: { now(): number }
declare class TextEncoder {
  encode(text: string): Uint8Array
}
