import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Session } from '../claude/hooks/session'
import { beginStep } from '../claude/hooks/steps'
import { DEADLINE_MS, fakeHost, launch, never, settle } from './fakes'

const MODEL = 'claude-opus-5'
const usage = { input_tokens: 1, output_tokens: 2, cache_read_input_tokens: 3, cache_creation_input_tokens: 4 }
const low = { id: 's1', level: 'low', model: MODEL, note: '', delivery: 'top', lease: 1, wait_mid_turn: false }

/** A session at high whose steps get these answers in turn, and then none. */
async function start(...answers) {
  const host = fakeHost(({ path }) => (path === '/v1/steps' ? (answers.shift() ?? never) : {}))
  const session = new Session(host, launch, true, { effort: undefined, noBetas: false }, false)
  const conversation = await session.conversation()
  const begin = (index, more = {}) => beginStep(session, { turnId: 't', index, model: MODEL, effort: 'high', ...more })
  const prompt = (text, more = {}) => {
    conversation.inbox.append({ door: 'prompt', origin: 'composer', text })
    return begin(0, more)
  }
  const bodies = (suffix) => host.calls.filter((call) => call.path.endsWith(suffix)).map((call) => call.body)
  return { host, session, conversation, begin, prompt, bodies }
}

test('a prompt goes out at the level that effort answers, and its usage is reported', async () => {
  const { prompt, bodies } = await start(low)
  const { request, end } = await prompt('commit this', { model: `${MODEL}[1m]` })
  assert.deepEqual([request.effort, request.model], ['low', `${MODEL}[1m]`])
  const [step] = bodies('/v1/steps')
  assert.deepEqual([step.kind, step.text, step.model, step.client_level], ['prompt', 'commit this', MODEL, 'high'])

  end({ answer: 'Done.', stopReason: 'end_turn', usage })
  await settle()
  const [outcome] = bodies('/s1/outcome')
  assert.equal(outcome.sent, 'low')
  assert.deepEqual(outcome.usage, { input: 1, output: 2, cache_read: 3, cache_write: 4 })
})

test("with no answer in time the request keeps the client's level, and the late answer is withdrawn", async () => {
  let answer: (value: unknown) => void
  const late = new Promise((resolve) => {
    answer = resolve
  })
  const { host, prompt, bodies } = await start(late)
  const beginning = prompt('commit this')
  await host.advance(DEADLINE_MS)
  const { request, end } = await beginning
  assert.equal(request.effort, 'high')

  end(undefined)
  answer(low)
  await settle()
  const [outcome] = bodies('/s1/outcome')
  assert.equal(outcome.sent, 'high')
  assert.match(outcome.withdrawn, /too late/)
})

test('a step that cannot change the level repeats it without waiting', async () => {
  const { host, prompt, begin, bodies } = await start(low)
  await prompt('commit this')
  assert.equal((await begin(1)).request.effort, 'low')
  await host.advance(100)
  const { fixed, in_force } = bodies('/v1/steps')[1].wire
  assert.deepEqual({ fixed, in_force }, { fixed: true, in_force: 'low' })
})

test('a lease covers its steps, and a tool error ends it early', async () => {
  const leased = { ...low, wait_mid_turn: true, lease: 3 }
  const { conversation, prompt, begin } = await start(leased, leased, { ...leased, level: 'xhigh' })
  await prompt('fix the test')
  assert.equal((await begin(1)).request.effort, 'low')
  conversation.inbox.finishTool({ name: 'Bash', input: 'go test', is_error: true })
  assert.equal((await begin(2)).request.effort, 'xhigh')
})

test('a level that the user sets mid-turn is not overridden by the old answer', async () => {
  const { prompt, begin } = await start(low, 500)
  await prompt('commit this')
  assert.equal((await begin(1, { effort: 'max' })).request.effort, 'max')
})

test("a side request that shares the conversation's cache is sent at our level", async () => {
  const { session, conversation, prompt } = await start(low, low, low)
  const { end } = await prompt('commit this')
  end(undefined)
  const leaves = async (model) => {
    const messages = [{ role: 'assistant' }, { role: 'user', content: '[SUGGESTION MODE: next prompt]' }]
    const body = JSON.stringify({ model, messages, tools: [{}], output_config: { effort: 'high' } })
    const sent = await session.outgoing.pass(conversation, { body, send: async (text) => text, statusOf: () => 200 })
    return JSON.parse(sent).output_config.effort
  }
  assert.equal(await leaves(MODEL), 'low')
  assert.equal(await leaves('claude-sonnet-5'), 'high')
})

test('a failed check becomes a follow-up, unless the user has typed meanwhile', async () => {
  for (const userTypes of [false, true]) {
    const host = fakeHost(({ path }) => (path.endsWith('/follow-up') ? { text: 'The check failed.' } : {}))
    const session = new Session(host, launch, true, {}, false)
    session.followUp.noteTool({ tool: 'Edit' }, {})
    const ending = session.followUp.endTurn(await session.conversation(), true)
    if (userTypes) session.followUp.noteTyped(false)
    await ending
    assert.deepEqual(host.submitted, userTypes ? [] : ['The check failed.'])
  }
})
