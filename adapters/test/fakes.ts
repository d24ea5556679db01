import { setImmediate } from 'node:timers/promises'

export const DEADLINE_MS = 1500

/** Lets every promise that can settle do so. */
export const settle = () => setImmediate()

/** A client with a manual clock. `respond` plays the effort process: it may throw, or return a promise. */
export function fakeHost(respond = (_call) => ({})) {
  const timers = new Set()
  let now = 0
  const host = {
    calls: [],
    told: [],
    submitted: [],
    rows: [],
    async fetch(url, { method, body }) {
      const call = { method, path: url.replace('http://localhost', ''), body: body && JSON.parse(body) }
      host.calls.push(call)
      const answer = await respond(call)
      return typeof answer === 'number' ? { ok: false, status: answer } : { ok: true, text: JSON.stringify(answer) }
    },
    after(ms, run) {
      const timer = { at: now + ms, run }
      timers.add(timer)
      return { cancel: () => timers.delete(timer) }
    },
    async advance(ms) {
      await settle()
      now += ms
      for (const timer of timers) if (timer.at <= now && timers.delete(timer)) timer.run()
      await settle()
    },
    sessionId: async () => 'c1',
    cwd: async () => '/project',
    messages: async () => host.rows,
    rateLimits: async () => [],
    settings: async () => ({}),
    redraw() {},
    warn(text) {
      host.warning = text
    },
    tell: (text) => host.told.push(text),
    submit: (text) => host.submitted.push(text),
  }
  return host
}

export const launch = { socket: 'unused', deadline_ms: DEADLINE_MS, saved_levels: {} }

export const never = new Promise(() => {})
