import assert from 'node:assert/strict'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { test } from 'node:test'
import opencode from '../opencode/server'
import { Inbox } from '../pi/inbox'
import { Loop } from '../pi/loop'
import { levelOf } from '../pi/payload'

/** Plays the effort process on loopback. An undefined answer cuts the connection. */
async function serve(t, answer) {
  const bodies = []
  const server = createServer(async (request, response) => {
    bodies.push(await json(request))
    const value = answer()
    if (value === undefined) response.destroy()
    else response.end(JSON.stringify(value))
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  t.after(() => server.close())
  return { bodies, address: { host: '127.0.0.1', port: server.address().port } }
}

/** Runs a prompt through pi's events from medium, and returns the level that pi read for its request. */
async function runPrompt(t, answer) {
  const pi = { level: 'medium', getThinkingLevel: () => pi.level, getSettings: () => ({}) }
  pi.setThinkingLevel = (level) => Object.assign(pi, { level })
  const ctx = {
    model: { provider: 'anthropic', id: 'claude-opus-5' },
    sessionManager: { getSessionId: () => 'c1', getHeader: () => null, getBranch: () => [] },
    hasPendingMessages: () => false,
  }
  const { address, bodies } = await serve(t, () => answer(pi))
  const loop = new Loop(pi, { address, deadline_ms: 30_000, bases: {} })
  await loop.startRequest(ctx)
  await loop.message({ role: 'user', content: 'commit this' }, ctx)
  const read = pi.level
  loop.levelWasRead(ctx)
  await loop.settle()
  return { read, after: pi.level, bodies }
}

test("pi reads effort's level for the request, and then has the user's again", async (t) => {
  const { read, after, bodies } = await runPrompt(t, () => ({ id: 's1', level: 'low' }))
  assert.deepEqual([read, after], ['low', 'medium'])
  assert.deepEqual(
    bodies.map((step) => [step.kind, step.text, step.client_level]),
    [['prompt', 'commit this', 'medium']],
  )
})

test('a level that the user picks during the wait wins', async (t) => {
  const { read, after } = await runPrompt(t, (pi) => {
    pi.level = 'xhigh'
    return { id: 's1', level: 'low' }
  })
  assert.deepEqual([read, after], ['xhigh', 'xhigh'])
})

test("pi goes on at the user's level when effort is gone", async (t) => {
  assert.equal((await runPrompt(t, () => undefined)).read, 'medium')
})

test("pi's prompt leaves out attached files and names its skill", () => {
  const inbox = new Inbox()
  inbox.add({ role: 'user', content: '<skill name="review">long</skill> <file name="a.go">code</file> check it' })
  assert.deepEqual(inbox.take([]), { kind: 'prompt', text: 'check it', skill: 'review' })
})

test("another extension's message is a notification", () => {
  const inbox = new Inbox()
  inbox.expect({ text: 'ultrathink', source: 'extension' })
  inbox.add({ role: 'user', content: 'ultrathink' })
  assert.equal(inbox.take([]).kind, 'notification')
})

test("the level of pi's request is read in each API's form", () => {
  const marker = (effort) => ({ role: 'system', output_config: { effort } })
  const loop = [{ role: 'user', content: 'a' }, marker('low'), { role: 'user', content: [{ type: 'tool_result' }] }]
  for (const [payload, want] of [
    [{ messages: [...loop, marker('max')] }, 'low'],
    [{ messages: [...loop, marker('max'), { role: 'user', content: 'b' }] }, 'max'],
    [{ reasoning: { effort: 'high' }, input: [{ reasoning: { effort: 'minimal' } }] }, 'minimal'],
    [{ reasoning_effort: 'medium' }, 'medium'],
    [{ config: { thinkingConfig: { thinkingLevel: 'HIGH' } } }, 'high'],
    [{ thinking: { budget_tokens: 2000 } }, undefined],
  ])
    assert.equal(levelOf(payload), want, JSON.stringify(payload))
})

test('opencode takes the base URL that effort names, and otherwise keeps its own', async (t) => {
  const answers = ['http://effort.invalid', '', undefined]
  const { address } = await serve(t, () => answers.shift())
  const hooks = {}
  await opencode.setup({ options: address, session: { hook: (name, hook) => Object.assign(hooks, { [name]: hook }) } })
  for (const want of ['http://effort.invalid', 'own', 'own']) {
    const event = { sessionID: 's', model: { providerID: 'anthropic' }, baseURL: 'own' }
    await hooks['model.request'](event)
    assert.equal(event.baseURL, want)
  }
})
