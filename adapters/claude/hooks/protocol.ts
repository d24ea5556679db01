// The decision API's messages, as internal/router/step and internal/door/api define them. The pi extension shares it.

export type Level = 'minimal' | 'low' | 'medium' | 'high' | 'xhigh' | 'max'

export type Tool = {
  name: string
  input: string
  /** The program decides, from the facts beside it. */
  result: 'unknown'
  is_error: boolean
  denied?: boolean
  output?: string
  read_only?: boolean
  source?: string
}

export type Wire = {
  in_force?: Level
  in_band?: boolean
  in_band_in_history?: boolean
  fixed?: boolean
  new_input?: boolean
  switches_model?: boolean
  fresh?: boolean
  window?: string
}

/** What first reaches the model with a step. */
export type Input = {
  kind: 'prompt' | 'notification' | 'continuation' | 'unknown'
  text?: string
  approved?: boolean
  follow_up?: boolean
  skill?: string
  reply?: string
  queued?: string[]
  messages?: string[]
  tools?: Tool[]
  previous_prompt?: string
  previous_answer?: string
  interrupted?: boolean
  plan_mode?: boolean
}

/** Where the client's level comes from. */
export type Provenance = { saved_level?: Level; saved_default?: boolean; set_by_hand?: boolean }

/** How a subagent was started. */
export type Task = { type: string; names_model: boolean; forked: boolean }

export type Step = Input &
  Provenance & {
    conversation: string
    parent?: string
    id?: string
    client: 'claude' | 'pi'
    dir?: string
    loop: 'main' | 'subagent' | 'side'
    agent?: string
    agent_type?: string
    task?: Task
    model: string
    client_level?: Level
    wire: Wire
  }

export type Receipt = { level: Level | ''; note: string }

export type Answer = Receipt & {
  id: string
  model: string
  delivery: string
  lease: number
  wait_mid_turn: boolean
  notice?: string
}

export type Usage = {
  input: number
  cache_write: number
  cache_write_long?: number
  cache_read: number
  output: number
  reasoning?: number
  tier?: string
}

export type Outcome = {
  sent?: Level
  withdrawn?: string
  status?: number
  usage?: Usage
  cache_seconds?: number
  in_band?: boolean
  bytes?: number
  rate_limits?: { window: string; used_percent: number; resets_at?: string }[]
  first_byte_ms?: number
}

export type CommandReply = { text: string; failed: boolean }

export type RouteCall = { phase?: string; effort?: string; clear?: boolean; skill?: string }

export type Offers = { route_tool?: { description: string; schema: Record<string, unknown> }; skill_bridge?: boolean }

export type ViewAnswer = Offers & {
  status: string
  routed_agents: string[]
  picks_for_subagents?: boolean
  model_switch: boolean
  asks_model?: boolean
  skills: 'off' | 'shadow' | 'inject'
  deadline_ms: number
}

/** A question for a model. One with no id stands for none. */
export type Errand = {
  id?: string
  model: string
  system: string
  prompt: string
  max_tokens: number
  timeout_ms: number
}

export type ErrandResult = { text?: string; model?: string; usage?: Usage; unanswered?: string; status?: number }

/** The level of a conversation's latest main request. */
export type InForce = {
  model: string
  client_level: Level
  /** The level that the client was told to send, and the one that went out. They differ under a cap. */
  level: Level
  sent: Level
  /** Whether the client puts its effort inside the history, once a request has shown it. */
  in_band?: boolean
}
