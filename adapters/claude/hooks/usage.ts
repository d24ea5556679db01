import type { ModelUsage } from 'claude-code'
import type { Usage } from './protocol'

export function usageOf(usage: ModelUsage & { ephemeral_1h_input_tokens?: number }): Usage {
  return {
    input: usage.input_tokens,
    cache_write: usage.cache_creation_input_tokens,
    cache_write_long: usage.ephemeral_1h_input_tokens,
    cache_read: usage.cache_read_input_tokens,
    output: usage.output_tokens,
  }
}
