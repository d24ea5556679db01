import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Errands } from '../claude/hooks/errands'
import { Link } from '../claude/hooks/link'
import { fakeHost, launch, never, settle } from './fakes'

const usage = { input_tokens: 5, output_tokens: 1, cache_read_input_tokens: 0, cache_creation_input_tokens: 0 }

function resumed(host) {
  const errands = new Errands(host, new Link(host, launch))
  errands.resume()
  return errands
}

test('a slow question holds up no other, and each result goes back under its own id', async () => {
  const errands = [{ id: 'slow', model: 'slow' }, {}, { id: 'a', model: 'haiku' }, { id: 'b', model: 'barred' }]
  const host = fakeHost(({ path }) => (path === '/claude/errands' ? (errands.shift() ?? never) : {}))
  host.complete = async ({ model }) => {
    if (model === 'barred') throw new Error('not allowed')
    return model === 'slow' ? never : { isAnswered: true, text: 'low', usage }
  }
  resumed(host).follow(true)
  await settle()
  const results = host.calls.filter(({ body }) => body).map(({ path, body }) => [path, body.text ?? body.unanswered])
  assert.deepEqual(results, [
    ['/claude/errands/a', 'low'],
    ['/claude/errands/b', 'refused'],
  ])
})

test('it listens only when wanted, and a lost connection ends that until it is wanted again', async () => {
  const host = fakeHost(() => 503)
  const errands = resumed(host)
  for (const wanted of [false, true, true]) {
    errands.follow(wanted)
    await settle()
  }
  assert.equal(host.calls.length, 2)
})

test('a pause releases the waiting call, and no other is made until it resumes', async () => {
  let release = (_answer: object) => {}
  const answers = [new Promise((resolve) => (release = resolve))]
  const host = fakeHost(({ path }) => (path === '/claude/errands' ? (answers.shift() ?? never) : {}))
  const errands = resumed(host)
  const paths = async () => {
    await settle()
    return host.calls.map(({ path }) => path)
  }
  errands.follow(true)
  await errands.pause()
  release({})
  assert.deepEqual(await paths(), ['/claude/errands', '/claude/release'])
  errands.resume()
  assert.deepEqual(await paths(), ['/claude/errands', '/claude/release', '/claude/errands'])
})
