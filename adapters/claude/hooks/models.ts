// Where Claude Code 2.1.328 differs from the API that the catalog describes. A first step needs these facts before
// any request has shown them.

import type { Level } from './protocol'

/** The API takes a change in-band on this model, and the client does not make use of it. */
export function sendsTopLevel(model: string): boolean {
  return /^claude-opus-5(-\d{8})?$/.test(model)
}

/** Returns the client's default level, if it is not the API's. */
export function ownDefault(model: string): Level | undefined {
  return /^claude-(sonnet-5-5|fable-5-2)(-\d{8})?$/.test(model) ? 'medium' : undefined
}
