// The plugin for opencode 2. Before each model request it asks effort which base URL to use, and holds no policy.

import { type Address, request } from 'node:http'
import { json } from 'node:stream/consumers'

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

const patienceMs = 5000

/** Returns the base URL of effort's proxy for a request, or an empty text where the request should go as it is. */
function ask(address: Address, event: ModelRequest): Promise<unknown> {
  const question = { session: event.sessionID, provider: event.model.providerID, base: event.baseURL }
  const headers = { 'content-type': 'application/json' }
  const signal = AbortSignal.timeout(patienceMs)
  return new Promise((resolve, reject) => {
    request({ ...address, path: '/', method: 'POST', headers, agent: false, signal }, (response) => {
      json(response).then(resolve, reject)
    })
      .on('error', reject)
      .end(JSON.stringify(question))
  })
}

export default {
  id: 'effort',
  async setup({ options, session }: Context): Promise<void> {
    // No answer is kept, so a service that inherits this plugin and outlives the run goes back to its providers.
    await session.hook('model.request', async (event) => {
      const base = await ask(options, event).catch(() => '')
      if (typeof base === 'string' && base !== '') event.baseURL = base
    })
  },
}
