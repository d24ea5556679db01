import type { Launch } from './attach'
import type { Host } from './host'

/** An answer, or in a word or two why there is none. */
export type Reply<T> = { value: T; failure?: undefined } | { value?: undefined; failure: string }

/** Bounds the memory that a router which never answers can cost. */
const MAX_QUEUED = 512
/** The longest that `defer` holds calls back. */
const DEFER_MS = 100

/** The connection to the effort process. Calls are made one at a time, in order, and never reject. */
export class Link {
  /** Set from a missed deadline until a call is again answered in time. Waiting would be wasted meanwhile. */
  stalled = false
  /** How long a call is waited for, in milliseconds. */
  deadline: number

  private tail: Promise<unknown> = Promise.resolve()
  private queued = 0
  /** Set while calls are deferred. */
  private release: (() => void) | undefined

  constructor(
    private readonly host: Host,
    private readonly launch: Launch,
  ) {
    this.deadline = launch.deadline_ms
  }

  get<T>(path: string): Promise<Reply<T>> {
    return this.enqueue(() => this.call<T>('GET', path))
  }

  post<T>(path: string, body: object): Promise<Reply<T>> {
    return this.enqueue(() => this.call<T>('POST', path, body))
  }

  /** Makes a call outside the order, for a slow one that no step must wait behind. */
  unordered<T>(method: 'POST' | 'DELETE', path: string, body?: object): Promise<Reply<T>> {
    return this.call<T>(method, path, body).catch((): Reply<T> => ({ failure: 'not running' }))
  }

  /** Takes a place in the order now, and builds the call when its turn comes. */
  postLater<T>(build: () => Promise<Reply<{ path: string; body: object }>>): Promise<Reply<T>> {
    return this.enqueue(async () => {
      const { value, failure } = await build()
      return value ? this.call<T>('POST', value.path, value.body) : { failure }
    })
  }

  /**
   * Holds later calls back until `resume` or a wait. The client makes each call on the thread that builds its next
   * request, so even a call that nobody waits for would delay that request.
   */
  defer(): void {
    if (this.release) return
    const released = new Promise<void>((resolve) => {
      this.release = resolve
    })
    const mine = this.release
    this.host.after(DEFER_MS, () => this.release === mine && this.resume())
    this.tail = this.tail.then(() => released)
  }

  resume(): void {
    this.release?.()
    this.release = undefined
  }

  /** Waits for a reply until the deadline. The call itself goes on. */
  wait<T>(reply: Promise<Reply<T>>): Promise<Reply<T>> {
    this.resume()
    if (this.stalled) return Promise.resolve({ failure: 'timeout' })
    return new Promise((resolve) => {
      const timer = this.host.after(this.deadline, () => {
        this.stalled = true
        resolve({ failure: 'timeout' })
      })
      void reply.then((answer) => {
        resolve(answer)
        timer.cancel()
      })
    })
  }

  /** Waits, until the deadline, for the calls made so far. */
  async drain(): Promise<void> {
    if (this.queued > 0) await this.wait(this.tail.then(() => ({ value: true })))
  }

  private enqueue<T>(job: () => Promise<Reply<T>>): Promise<Reply<T>> {
    if (this.queued >= MAX_QUEUED) return Promise.resolve({ failure: 'timeout' })
    this.queued++
    const reply = this.tail
      .then(job)
      .catch((): Reply<T> => ({ failure: 'not running' }))
      .finally(() => this.queued--)
    this.tail = reply
    return reply
  }

  private async call<T>(method: string, path: string, body?: object): Promise<Reply<T>> {
    const started = performance.now()
    try {
      const response = await this.host.fetch(`http://localhost${path}`, {
        method,
        headers: { 'content-type': 'application/json' },
        body: body && JSON.stringify(body),
        socketPath: this.launch.socket,
      })
      return response.ok ? { value: JSON.parse(response.text) as T } : { failure: `http ${response.status}` }
    } finally {
      if (performance.now() - started < this.deadline) this.stalled = false
    }
  }
}
