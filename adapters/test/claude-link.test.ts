import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Link } from '../claude/hooks/link'
import { DEADLINE_MS, fakeHost, launch, never, settle } from './fakes'

function slowFirstCall() {
  let answer: (value: unknown) => void
  const slow = new Promise((resolve) => {
    answer = resolve
  })
  const host = fakeHost(({ path }) => (path === '/slow' ? slow : { path }))
  return { host, link: new Link(host, launch), answer }
}

test('calls go one at a time, in order, but for an unordered one', async () => {
  const { host, link, answer } = slowFirstCall()
  void link.get('/slow')
  const second = link.get('/second')
  await settle()
  await link.unordered('POST', '/unordered')
  answer({})
  assert.deepEqual(await second, { value: { path: '/second' } })
  assert.deepEqual(
    host.calls.map((call) => call.path),
    ['/slow', '/unordered', '/second'],
  )
})

test('after a missed deadline nothing is waited for until effort answers again', async () => {
  const { host, link, answer } = slowFirstCall()
  const waiting = link.wait(link.get('/slow'))
  await host.advance(DEADLINE_MS)
  assert.deepEqual(await waiting, { failure: 'timeout' })
  assert.deepEqual(await link.wait(link.get('/next')), { failure: 'timeout' })

  answer({})
  await settle()
  assert.deepEqual(await link.wait(link.get('/later')), { value: { path: '/later' } })
})

test('a failed call names its cause, and the next one is still made', async () => {
  const host = fakeHost(({ path }) => (path === '/gone' ? Promise.reject(new Error('refused')) : 503))
  const link = new Link(host, launch)
  assert.deepEqual(await link.get('/gone'), { failure: 'not running' })
  assert.deepEqual(await link.get('/busy'), { failure: 'http 503' })
})

test('a deferred call goes out by itself if no request follows', async () => {
  const host = fakeHost()
  const link = new Link(host, launch)
  link.defer()
  void link.get('/held')
  await host.advance(99)
  assert.equal(host.calls.length, 0)
  await host.advance(1)
  assert.equal(host.calls.length, 1)
})

test('the queue to a hung process is bounded', async () => {
  const link = new Link(
    fakeHost(() => never),
    launch,
  )
  for (let i = 0; i < 512; i++) void link.get('/queued')
  assert.deepEqual(await link.get('/one-more'), { failure: 'timeout' })
})
