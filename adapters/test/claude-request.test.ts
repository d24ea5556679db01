import assert from 'node:assert/strict'
import { test } from 'node:test'
import { inThread, readRequest, withTopLevel } from '../claude/hooks/request'

const user = (content) => ({ role: 'user', content })
const marker = (effort) => ({ role: 'system', output_config: { effort } })
const read = (messages, more = {}) =>
  readRequest(JSON.stringify({ model: 'm', messages, output_config: { effort: 'high' }, ...more }))

test('the last marker in the history wins over the top level', () => {
  const marked = read([user('a'), marker('max'), user('b'), marker('low')])
  assert.deepEqual([marked.level, marked.inBand], ['low', true])
  const plain = read([user('a')])
  assert.deepEqual([plain.level, plain.inBand], ['high', false])
})

test("the history's cache mark gives the lifetime", () => {
  const system = [{ cache_control: { type: 'ephemeral' } }]
  assert.equal(read([user('a')]).cacheSeconds, 0)
  assert.equal(read([user('a')], { system }).cacheSeconds, 300)
  assert.equal(read([user([{ cache_control: { ttl: '1h' } }])], { system }).cacheSeconds, 3600)
})

test("a thread's continuation keeps the marker and the size of what came before", () => {
  const earlier = read([user('a'), marker('low')])
  const next = read([user('é')], { thread: { type: 'continue' } })
  const whole = inThread(next, earlier)
  assert.deepEqual([whole.level, whole.inBand], ['low', true])
  assert.equal(whole.bytes, earlier.bytes + Buffer.byteLength(JSON.stringify([user('é')])))
})

test('the top level is changed and no other byte', () => {
  const body = '{"messages":[{"output_config":{"effort":"max"}}],  "n":1.0,"output_config":{"effort":"high"}}'
  assert.equal(withTopLevel(body, 'low'), body.replace('"high"', '"low"'))
})

test('a marker is never taken for the top level', () => {
  const body = '{"output_config":{"effort":"high"},"messages":[{"output_config":{"effort":"high"}}]}'
  assert.equal(withTopLevel(body, 'low'), body)
})
