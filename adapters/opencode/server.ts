// The plugin for opencode 2. Before each model request it asks effort which base URL to use, and holds no policy.

import type { Address } from 'node:http'
import { post } from '../node/post'

interface ModelRequest {
  readonly sessionID: string
  readonly model: { readonly providerID: string }
  baseURL?: string
}

interface Context {
  /** Where this run of effort listens. */
  readonly options: Address
  readonly session: { hook(name: 'model.request', handle: (event: ModelRequest) => Promise<void>): Promise<unknown> }
}

const DEADLINE_MS = 5000

export default {
  id: 'effort',
  async setup({ options, session }: Context): Promise<void> {
    // No answer is kept, so a service that inherits this plugin and outlives the run goes back to its providers.
    await session.hook('model.request', async (event) => {
      const question = { session: event.sessionID, provider: event.model.providerID, base: event.baseURL }
      // The answer is the base URL of effort's proxy, or empty where the request should go as it is.
      const base = await post(options, '/', question, AbortSignal.timeout(DEADLINE_MS)).catch(() => '')
      if (typeof base === 'string' && base !== '') event.baseURL = base
    })
  },
}
