import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Errands } from '../claude/hooks/errands'
import { Link } from '../claude/hooks/link'
import { View } from '../claude/hooks/view'
import { DEADLINE_MS, fakeHost, launch } from './fakes'

test('the level goes in the footer, and only a fault is drawn as a warning', async () => {
  const answers = [{ status: 'last turn at low' }, 500, { status: '' }]
  const host = fakeHost(() => {
    const answer = answers.shift()
    return typeof answer === 'number' ? answer : { ...answer, deadline_ms: DEADLINE_MS }
  })
  const link = new Link(host, launch)
  const view = new View(host, link, true, new Errands(host, link))
  const shown = async () => {
    await view.refresh({ path: '/v1/conversations/c1', turn: 'idle' })
    return [view.status, host.warning]
  }

  assert.deepEqual(await shown(), ['effort: last turn at low', undefined])
  assert.deepEqual(await shown(), [undefined, 'router not answering (http 500); if this lasts, restart the client'])
  assert.deepEqual(await shown(), [undefined, undefined])
})
