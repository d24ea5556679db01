// The parts of Node that the pi extension and the opencode plugin use.

declare module 'node:fs' {
  export function readFileSync(path: string, encoding: 'utf8'): string
}

declare module 'node:http' {
  export type Address = { socketPath?: string; host?: string; port?: string }
  export interface IncomingMessage extends AsyncIterable<Uint8Array> {
    statusCode?: number
  }
  export interface ClientRequest {
    on(event: 'error', listener: (error: Error) => void): this
    end(body: string): this
  }
  export function request(
    options: Address & { path: string; method: string; headers: Record<string, string>; agent: false; signal: unknown },
    respond: (response: IncomingMessage) => void,
  ): ClientRequest
}

declare module 'node:stream/consumers' {
  export function json(stream: AsyncIterable<Uint8Array>): Promise<unknown>
}

declare const __dirname: string
declare const AbortSignal: { timeout(milliseconds: number): unknown }
