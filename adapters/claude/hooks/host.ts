import type {
  EngineInterface,
  HttpInit,
  HttpResponse,
  ModelCompleteRequest,
  ModelCompleteResult,
  SessionMessage,
  SessionRateLimit,
  Settings,
  ToolSpec,
} from 'claude-code'

/** Without betas the client sends every model its effort at the top level. */
export type Variables = { effort: string | undefined; noBetas: boolean }

export type Transcript = { session: string; path: string; size: number; mtimeMs: number }

/**
 * What the mod asks of the client. The client lets `$` be named only at a call, never stored, and cancels a hook's
 * calls when the user interrupts that hook. These functions close over the `$` of session.start, so they outlive it.
 */
export type Host = {
  fetch(url: string, init: HttpInit): Promise<HttpResponse>
  after(ms: number, run: () => void): { cancel(): void }
  sessionId(): Promise<string>
  cwd(): Promise<string>
  messages(last: number): Promise<SessionMessage[]>
  /** The other transcripts of this project. */
  transcripts(): Promise<Transcript[]>
  read(path: string, offset: number, length: number): Promise<string>
  rateLimits(): Promise<SessionRateLimit[]>
  settings(source?: 'user'): Promise<Settings>
  variables(): Promise<Variables>
  redraw(): void
  /** Shows a line to the user. The model never sees it. */
  tell(text: string): void
  /** Pins a line under the prompt. The client draws it as a warning. */
  warn(text: string | undefined): void
  /** Starts a turn with the user's words, once the session is idle. */
  submit(text: string): void
  addTool(tool: ToolSpec): Promise<unknown>
  /** Asks a model, apart from the conversation. */
  complete(request: ModelCompleteRequest): Promise<ModelCompleteResult>
}

export function createHost($: EngineInterface): Host {
  return {
    fetch: (url, init) => $.http.fetch(url, init),
    after: (ms, run) => $.clock.after(ms, run),
    sessionId: () => $.session.id(),
    cwd: () => $.session.cwd(),
    messages: async (last) => {
      const rows = await $.session.messages({ last })
      return 'deny' in rows ? [] : rows
    },
    transcripts: async () => {
      const { transcriptPath } = await $.session.info()
      const folder = transcriptPath.replace(/[^/\\]*$/, '')
      return (await $.fs.list(folder))
        .filter(({ name }) => name.endsWith('.jsonl') && folder + name !== transcriptPath)
        .map(({ name, size, mtimeMs }) => ({
          session: name.slice(0, -'.jsonl'.length),
          path: folder + name,
          size,
          mtimeMs,
        }))
    },
    read: (path, offset, length) => $.fs.read(path, { offset, length }),
    rateLimits: async () => (await $.session.usage()).rateLimits,
    settings: (source) => (source ? $.settings.read({ source }) : $.settings.read()),
    variables: async () => ({
      effort: await $.env.get('CLAUDE_CODE_EFFORT_LEVEL'),
      noBetas: /^(1|true|yes|on)$/i.test((await $.env.get('CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS')) ?? ''),
    }),
    redraw: () => $.ui.invalidate('ui.render'),
    tell: (text) => $.ui.log(text),
    warn: (text) => $.ui.status(text),
    // The client refuses a submission from inside a command's hook.
    submit: (text) =>
      $.clock.after(
        1,
        () =>
          void $.prompt.submit({ text, asUser: true }).catch(() => $.ui.log('The prompt did not run. Send it again.')),
      ),
    addTool: (tool) => $.tool.register(tool),
    complete: (request) => $.model.complete(request),
  }
}
