import type { Launch } from './attach'
import { Conversation } from './conversation'
import { Display } from './display'
import { Errands } from './errands'
import { FollowUp } from './followup'
import type { Host, Variables } from './host'
import { Link } from './link'
import { Outgoing } from './outgoing'
import { Provenances } from './provenance'
import { View } from './view'

/** The mod's parts, for as long as the client's process runs. */
export class Session {
  readonly link: Link
  readonly outgoing: Outgoing
  readonly display: Display
  readonly provenances: Provenances
  readonly view: View
  readonly errands: Errands
  readonly followUp: FollowUp

  private current: Promise<Conversation> | undefined

  constructor(
    readonly host: Host,
    readonly launch: Launch,
    readonly isInteractive: boolean,
    readonly variables: Variables,
    /** Whether the conversation that opens next is a fork. */
    public isFork: boolean,
  ) {
    this.link = new Link(host, launch)
    this.outgoing = new Outgoing(host, this.link)
    this.display = new Display(host, isInteractive)
    this.errands = new Errands(host, this.link)
    this.view = new View(host, this.link, isInteractive, this.errands)
    this.followUp = new FollowUp(host, this.link)
    this.provenances = new Provenances(host, launch, variables.effort)
  }

  conversation(): Promise<Conversation> {
    const fork = this.isFork ? { named: this.launch.resume_flag } : undefined
    this.current ??= Conversation.open(this.host, this.link, this.provenances, fork)
    return this.current
  }

  /** After /clear, /resume or /branch the process goes on under another session id. */
  endConversation(): void {
    this.current = undefined
    this.followUp.abandon()
  }
}
