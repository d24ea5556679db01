import type { EngineInterface, HttpInit, HttpResponse, SessionMessage, SessionRateLimit, Settings } from 'claude-code'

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
  transcriptTail(bytes: number): Promise<string>
  rateLimits(): Promise<SessionRateLimit[]>
  settings(): Promise<Settings>
  effortVariable(): Promise<string | undefined>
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
    transcriptTail: async (bytes) => {
      const { transcriptPath } = await $.session.info()
      const { size } = await $.fs.stat(transcriptPath)
      return $.fs.read(transcriptPath, { offset: Math.max(0, size - bytes), length: bytes })
    },
    rateLimits: async () => (await $.session.usage()).rateLimits,
    settings: () => $.settings.read(),
    effortVariable: () => $.env.get('CLAUDE_CODE_EFFORT_LEVEL'),
    redraw: () => $.ui.invalidate('ui.render'),
    tell: (text) => $.ui.log(text),
  }
}

/** What `effort run` leaves beside the mod. It is a file because a nested client would inherit variables. */
export type Launch = {
  socket: string
  deadline_ms: number
  /** The value of --effort. */
  effort_flag?: string
}

export async function readLaunch($: EngineInterface): Promise<Launch> {
  return JSON.parse(await $.fs.read(`${$.plugin.root}/launch.json`)) as Launch
}
