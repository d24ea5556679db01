import type { ExtensionAPI, ThinkingLevel } from '@earendil-works/pi-coding-agent'

/**
 * Sets pi's level for the moment in which pi reads it for a request. At all other times it is the user's own, so
 * any change is theirs, and a session that is resumed without effort starts at their level.
 */
export class LevelOverride {
  private active?: { from: ThinkingLevel; to: ThinkingLevel }

  constructor(private readonly pi: ExtensionAPI) {}

  get userLevel(): ThinkingLevel {
    const now = this.pi.getThinkingLevel()
    return now === this.active?.to ? this.active.from : now
  }

  set(level: ThinkingLevel): void {
    const from = this.userLevel
    this.pi.setThinkingLevel(level)
    this.active = { from, to: this.pi.getThinkingLevel() }
  }

  restore(): void {
    if (this.active) this.pi.setThinkingLevel(this.userLevel)
    this.active = undefined
  }
}
