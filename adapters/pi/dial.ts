import type { ExtensionAPI, ThinkingLevel } from '@earendil-works/pi-coding-agent'

/**
 * Turns pi's level for the moment in which pi reads it for a request. At all other times it is the user's own, so
 * any change is theirs, and a session that is resumed without effort starts at their level.
 */
export class Dial {
  private turned?: { from: ThinkingLevel; to: ThinkingLevel }

  constructor(private readonly pi: ExtensionAPI) {}

  /** The user's own level. */
  get own(): ThinkingLevel {
    const now = this.pi.getThinkingLevel()
    return now === this.turned?.to ? this.turned.from : now
  }

  turn(level: ThinkingLevel): void {
    const from = this.own
    this.pi.setThinkingLevel(level)
    this.turned = { from, to: this.pi.getThinkingLevel() }
  }

  release(): void {
    if (this.turned) this.pi.setThinkingLevel(this.own)
    this.turned = undefined
  }
}
