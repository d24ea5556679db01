import type { EngineInterface, HttpInit, HttpResponse, SessionMessage, SessionRateLimit, Settings } from 'claude-code'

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
  }
}

/** What `effort run` leaves beside the mod. It is a file because a nested client would inherit variables. */
export type Launch = {
  socket: string
  deadline_ms: number
  /** The types of subagent that a table or a seat names, in lower case. */
  routed_agents: string[]
  /** The value of --effort. */
  effort_flag?: string
  /** The value of --resume. */
  resume_flag?: string
  /** The levels in the user's own settings before the client started, by model. */
  saved_levels: Record<string, string>
}

export async function readLaunch($: EngineInterface): Promise<Launch> {
  return JSON.parse(await $.fs.read(`${$.plugin.root}/launch.json`)) as Launch
}
