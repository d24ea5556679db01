import assert from 'node:assert/strict'
import { test } from 'node:test'
import { lastExchange } from '../claude/hooks/history'
import { cut, Inbox } from '../claude/hooks/inbox'
import { approvedPlan, describeTool, loadedSkill } from '../claude/hooks/tools'
import { fakeHost } from './fakes'

const typed = (text) => ({ text, origin: { kind: 'composer' } })

test('a submitted prompt counts only once its row is in the conversation', () => {
  const inbox = new Inbox()
  inbox.submit(typed('/effort-high fix it'), 'fix it')
  assert.equal(inbox.take(true).kind, 'continuation')
  inbox.append({ door: 'prompt', origin: 'composer', text: 'fix it' })
  const { kind, text } = inbox.take(true)
  assert.deepEqual({ kind, text }, { kind: 'prompt', text: '/effort-high fix it' })
})

test('text that no person typed is a notification, whatever it says', () => {
  const inbox = new Inbox()
  inbox.append({ door: 'prompt', origin: 'task', text: 'ultrathink' })
  assert.deepEqual(inbox.take(true), { kind: 'notification', text: 'ultrathink' })
})

test('a message typed mid-turn goes with the continuation', () => {
  const inbox = new Inbox()
  inbox.submit(typed('also the docs'), 'also the docs')
  inbox.append({ door: 'delivery', origin: 'composer', text: 'The user said: also the docs' })
  const { kind, messages } = inbox.take(false)
  assert.deepEqual({ kind, messages }, { kind: 'continuation', messages: ['also the docs'] })
})

test('an approved plan starts a turn', () => {
  const inbox = new Inbox()
  inbox.approvePlan(approvedPlan({ tool: 'ExitPlanMode' }, { result: { plan: 'Rewrite it.' } }))
  assert.deepEqual(inbox.take(false), { kind: 'prompt', text: 'Rewrite it.', approved: true, messages: [] })
  assert.equal(approvedPlan({ tool: 'ExitPlanMode' }, { deny: 'no' }), undefined)
})

test('a long text keeps both ends', () => {
  assert.equal(cut('abcdefghij', 6), 'ab\nhij')
  assert.equal(cut('abcdef', 6), 'abcdef')
})

test('a tool is described by what happened, with no verdict', () => {
  const tool = describeTool({ tool: 'Bash', command: 'cat nope.txt' }, { isError: true, text: 'Exit code 1' })
  assert.deepEqual(
    [tool.input, tool.is_error, tool.output, tool.result],
    ['cat nope.txt', true, 'Exit code 1', 'unknown'],
  )
})

test('a forked skill puts no text into the conversation', () => {
  const call = { tool: 'Skill', skill: 'review' }
  assert.equal(loadedSkill(call, { result: {} }), 'review')
  assert.equal(loadedSkill(call, { result: { status: 'forked' } }), undefined)
})

test("a resumed conversation's last exchange skips the client's own rows", async () => {
  const host = fakeHost()
  host.rows = [{ role: 'user', text: 'fix it' }]
  assert.equal(await lastExchange(host), undefined)
  host.rows.push(
    { role: 'user', text: '<system-reminder>note</system-reminder>' },
    { role: 'assistant', text: 'Looking.' },
    { role: 'assistant', text: '' },
    { role: 'user', text: '[Request interrupted by user]' },
  )
  assert.deepEqual(await lastExchange(host), { prompt: 'fix it', answer: 'Looking.', interrupted: true })
})
