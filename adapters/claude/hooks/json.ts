/** Follows keys into a value of unknown shape. */
export function field(value: unknown, ...keys: string[]): unknown {
  let found = value
  for (const key of keys) {
    if (typeof found !== 'object' || found === null) return undefined
    found = (found as Record<string, unknown>)[key]
  }
  return found
}

export function list(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : []
}

/** Joins the text of a message's content, which is a string or a list of blocks. */
export function textOf(content: unknown): string {
  if (typeof content === 'string') return content
  return list(content)
    .map((block) => field(block, 'text'))
    .filter((text) => typeof text === 'string')
    .join('\n')
}

/** Returns the cache lifetime that Claude's content blocks ask for. The last mark is the one that caches the history. */
export function cacheSeconds(blocks: readonly unknown[]): number | undefined {
  const mark = blocks.map((block) => field(block, 'cache_control')).findLast((control) => control)
  if (!mark) return undefined
  return field(mark, 'ttl') === '1h' ? 3600 : 300
}
