import type { Host } from './host'
import type { Level } from './protocol'

/** What one main turn shows. Its steps keep it up to date, also after the turn has ended. */
export type Label = { level?: Level; note: string }

/** An answer that comes sooner needs no frame of its own. */
const QUICK_MS = 50

/** The text of the spinner and of each turn's closing line. */
export class Display {
  private turn: { id: string; label: Label } | undefined
  private running = false
  private choosing = false
  /** The client redraws old closing lines, so each keeps its turn's label, by the id of its row. */
  private readonly closings = new Map<string, Label>()

  constructor(
    private readonly host: Host,
    private readonly isInteractive: boolean,
  ) {}

  /** Returns the label of a turn that is making a request. */
  labelOf(turnId: string): Label {
    if (this.turn?.id !== turnId) this.turn = { id: turnId, label: { note: '' } }
    this.running = true
    return this.turn.label
  }

  update(label: Label, change: Partial<Label>): void {
    const before = phrase(label)
    Object.assign(label, change)
    if (phrase(label) !== before) this.redraw()
  }

  async whileChoosing<T>(waiting: Promise<T>): Promise<T> {
    this.choosing = true
    const timer = this.isInteractive ? this.host.after(QUICK_MS, () => this.redraw()) : undefined
    const started = performance.now()
    const result = await waiting
    this.choosing = false
    timer?.cancel()
    if (performance.now() - started >= QUICK_MS) this.redraw()
    return result
  }

  completeTurn(turnId: string): void {
    if (this.turn?.id === turnId) this.running = false
  }

  addClosingLine(rowId: string): void {
    if (!this.turn) return
    this.closings.set(rowId, this.turn.label)
    this.redraw()
  }

  spinner(): string | undefined {
    if (this.choosing) return 'choosing effort'
    return this.running ? phrase(this.turn?.label) : undefined
  }

  closingLine(rowId: string | undefined): string | undefined {
    return phrase(this.closings.get(rowId ?? ''))
  }

  private redraw(): void {
    if (this.isInteractive) this.host.redraw()
  }
}

function phrase(label: Label | undefined): string | undefined {
  if (!label?.level) return undefined
  return label.note ? `at ${label.level} effort (${label.note})` : `at ${label.level} effort`
}
