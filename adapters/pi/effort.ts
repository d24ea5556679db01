// The pi extension. It forwards pi's events to effort and applies the answers, and holds no policy.

import { readFileSync } from 'node:fs'
import type { ExtensionAPI } from '@earendil-works/pi-coding-agent'
import type { Launch } from './client'
import { Loop } from './loop'

export default function register(pi: ExtensionAPI): void {
  // The launcher writes a file, because a nested pi would inherit variables.
  const launch = JSON.parse(readFileSync(`${__dirname}/launch.json`, 'utf8')) as Launch
  for (const [provider, baseUrl] of Object.entries(launch.bases)) pi.registerProvider(provider, { baseUrl })

  // pi reports an error in a handler and carries on.
  const loop = new Loop(pi, launch)
  pi.on('input', (input) => loop.input(input))
  pi.on('turn_start', (_, ctx) => loop.startRequest(ctx))
  pi.on('message_end', ({ message }, ctx) => loop.message(message, ctx))
  pi.on('context', (_, ctx) => loop.levelWasRead(ctx))
  pi.on('before_provider_request', ({ payload }) => loop.sending(payload))
  pi.on('after_provider_response', ({ status }) => loop.responded(status))
  pi.on('session_compact', ({ compactionEntry }, ctx) => loop.side(ctx, compactionEntry.usage))
  pi.on('cache_warming_decision', ({ action }, ctx) => (action === 'warm' ? loop.side(ctx) : undefined))
  pi.on('agent_settled', () => loop.settle())
  pi.on('session_shutdown', () => loop.settle())
}
