import type { Settings } from 'claude-code'
import type { Launch } from './attach'
import type { Host } from './host'
import { field } from './json'
import { asLevel } from './levels'
import type { Level, Provenance } from './protocol'

/** Tells the router where the client's level comes from, so that it can leave a level set by hand alone. */
export class Provenances {
  /** Whether the user has run a command that can change the level in this process. */
  touched = false
  private isFirstConversation = true

  constructor(
    private readonly host: Host,
    private readonly launch: Launch,
    private readonly variable: string | undefined,
  ) {}

  /** Reads the settings for a conversation that is starting, less any /effort that ran before the mod had loaded. */
  async settingsAtStart(): Promise<Settings> {
    const [settings, own] = await Promise.all([this.host.settings(), this.host.settings('user')])
    if (!this.isFirstConversation) return settings
    this.isFirstConversation = false

    const undone = Object.keys(own.modelSettings ?? {})
      .filter((model) => field(own, 'modelSettings', model, 'effortLevel') !== this.launch.saved_levels[model])
      .map((model) => [model, { effortLevel: this.launch.saved_levels[model] }] as const)
    if (undone.length === 0) return settings
    this.touched = true
    return { ...settings, modelSettings: Object.assign({}, settings.modelSettings, Object.fromEntries(undone)) }
  }

  /** A level named at launch is the user's for as long as the client sends it. */
  isNamed(level: Level | undefined): boolean {
    const named = asLevel(this.variable?.trim().toLowerCase()) ?? asLevel(this.launch.effort_flag)
    // If the user has changed nothing, a different level is the named one, lowered to fit the model or a cap.
    return named !== undefined && level !== undefined && (level === named || !this.touched)
  }

  /**
   * Returns the saved level to send with a model's first step. `atStart` are the settings from when the conversation
   * began, because /effort writes to them. Which setting applies varies by model, so if nothing can have moved the
   * client's level this returns nothing, and the router takes the level that it sees as the usual one.
   */
  async saved(atStart: Settings, model: string, level: Level | undefined, viaSkill: boolean): Promise<Provenance> {
    const saved = savedLevel(atStart, model)
    const moved =
      this.touched || viaSkill || this.isNamed(level) || saved !== savedLevel(await this.host.settings(), model)
    return moved ? { saved_level: saved, saved_default: saved === undefined } : {}
  }
}

function savedLevel(settings: Settings, model: string): Level | undefined {
  return asLevel(field(settings, 'modelSettings', model, 'effortLevel') ?? settings.effortLevel)
}
