// Keeps a page up to date, and sends its forms, without moving the reader. The server draws everything.

const main = /** @type {HTMLElement} */ (document.getElementById('main'))
const live = /** @type {HTMLElement} */ (document.getElementById('live'))
const notice = /** @type {HTMLElement} */ (document.getElementById('notice'))
const arrived = /** @type {HTMLAnchorElement} */ (document.getElementById('arrived'))

const pause = 1500
const stopped = 'The dashboard has stopped. Run “effort ui” again, and open the address that it prints.'

/** @param {Node} node */
const idOf = (node) => (node instanceof Element && node.getAttribute('id')) || ''

/**
 * Makes a node like a fresh one. What it keeps stays in place, and so keeps its focus, selection and scrolling.
 * @param {Node} old
 * @param {Node} fresh
 */
function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return
  if (!(old instanceof Element && fresh instanceof Element)) {
    old.nodeValue = fresh.nodeValue
    return
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name)
    if (name === 'open' || value === old.getAttribute(name)) continue
    if (value === null) old.removeAttribute(name)
    else old.setAttribute(name, value)
  }

  const named = new Map([...old.children].map((child) => [idOf(child), child]))
  if (fresh.hasAttribute('data-steady')) {
    // Rows that changed places could do so under the pointer, so only new ones come first.
    const order = [...named.keys()]
    fresh.replaceChildren(...[...fresh.children].sort((a, b) => order.indexOf(idOf(a)) - order.indexOf(idOf(b))))
  }
  let next = old.firstChild
  /** @param {Node | null} end */
  const dropUntil = (end) => {
    while (next && next !== end) {
      const dropped = next
      next = next.nextSibling
      dropped.remove()
    }
  }
  for (const child of [...fresh.childNodes]) {
    const twin = idOf(child) ? named.get(idOf(child)) : next && !idOf(next) ? next : undefined
    if (twin?.parentNode === old && twin.nodeName === child.nodeName) {
      dropUntil(twin)
      patch(twin, child)
      next = twin.nextSibling
    } else {
      old.insertBefore(child, next)
    }
  }
  dropUntil(null)
}

/** @param {Document} page */
function show(page) {
  const marks = [...main.querySelectorAll('[id]')]
    .filter((element) => element.checkVisibility())
    .map((element) => ({ element, top: element.getBoundingClientRect().top }))
  const turns = new Set(main.querySelectorAll('.turn'))
  patch(main, /** @type {HTMLElement} */ (page.getElementById('main')))

  const kept = marks.filter(({ element }) => element.isConnected)
  const mark = kept.find(({ top }) => top >= 0 && top < innerHeight) ?? kept.findLast(({ top }) => top < 0)
  if (mark && scrollY > 0) scrollBy(0, mark.element.getBoundingClientRect().top - mark.top)

  const turn = [...main.querySelectorAll('.turn')].findLast((element) => !turns.has(element))
  if (turn) {
    arrived.href = `#${turn.id}`
    inSight.disconnect()
    inSight.observe(turn)
  }
}

const inSight = new IntersectionObserver((entries) => {
  arrived.hidden = entries.some((entry) => entry.isIntersecting)
  if (arrived.hidden) inSight.disconnect()
})

let fading = 0

/** @param {string} text */
function say(text, lasting = false) {
  notice.textContent = text
  clearTimeout(fading)
  if (!lasting) fading = setTimeout(() => notice.replaceChildren(), 5000)
}

/**
 * Throws the server's own words for a refusal.
 * @param {string} address
 * @param {RequestInit} [options]
 */
async function ask(address, options) {
  const response = await fetch(address, options).catch(() => undefined)
  if (!response || response.status === 403) throw new Error(stopped)
  const page = new DOMParser().parseFromString(await response.text(), 'text/html')
  if (response.ok || response.type === 'opaqueredirect') return page
  throw new Error((page.getElementById('problem') ?? page.body).textContent)
}

/** @param {unknown} error */
const complain = (error) => say(error instanceof Error ? error.message : String(error), true)

// Answers can overtake each other, so each waits for the one before.
let queue = Promise.resolve()

/** @param {() => Promise<void>} job */
function inTurn(job) {
  const done = queue.then(job)
  queue = done.catch(() => {})
  return done
}

const refresh = () => inTurn(async () => show(await ask(main.dataset.source ?? '')))

async function follow() {
  const start = performance.now()
  try {
    if (!document.hidden) {
      if ((await ask('version')).body.textContent !== main.dataset.version) await refresh()
      if (live.classList.contains('lost')) say('')
      live.className = 'live'
      live.textContent = 'Live'
    }
  } catch (error) {
    live.className = 'live lost'
    live.textContent = 'Not live'
    complain(error)
  }
  // A page that is slow to draw is asked for less often.
  setTimeout(follow, Math.min(10 * pause, Math.max(pause, 10 * (performance.now() - start))))
}

/** @param {FormData} form */
const encode = (form) =>
  new URLSearchParams([...form].filter(([, value]) => value).map(([name, value]) => [name, String(value)]))

main.addEventListener('submit', async (event) => {
  const form = event.target
  if (!(form instanceof HTMLFormElement) || form.method !== 'post') return
  event.preventDefault()
  try {
    await ask(form.action, { method: 'POST', body: encode(new FormData(form, event.submitter)), redirect: 'manual' })
    const turn = form.closest('.turn')
    turn?.querySelector('.correct')?.removeAttribute('open')
    turn?.querySelector('summary')?.focus({ preventScroll: true })
    await refresh()
    say(form.dataset.done ?? '')
  } catch (error) {
    complain(error)
  }
})

let typing = 0

main.addEventListener('input', (event) => {
  const form = event.target instanceof Element && event.target.closest('form.search')
  if (!(form instanceof HTMLFormElement)) return
  const search = async () => {
    const address = `${form.action}?${encode(new FormData(form))}`
    const page = await ask(address)
    document.getElementById('list')?.replaceChildren()
    show(page)
    history.replaceState(null, '', address)
    say('')
  }
  clearTimeout(typing)
  typing = setTimeout(() => inTurn(search).catch(complain), 200)
})

main.addEventListener('click', (event) => {
  const command = event.target instanceof HTMLElement && event.target.dataset.copy
  if (command) navigator.clipboard.writeText(command).then(() => say('The command is copied.'), complain)
})

document.documentElement.classList.add('scripted')
if (main.dataset.source) {
  live.hidden = false
  setTimeout(follow, pause)
}
