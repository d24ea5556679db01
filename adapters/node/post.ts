import { type Address, request } from 'node:http'
import { json } from 'node:stream/consumers'

/** Posts JSON to the effort process, and returns its answer. It rejects on any fault. */
export function post(address: Address, path: string, body: object, signal: unknown): Promise<unknown> {
  const headers = { 'content-type': 'application/json' }
  return new Promise((resolve, reject) => {
    request({ ...address, path, method: 'POST', headers, agent: false, signal }, (response) => {
      json(response).then(response.statusCode === 200 ? resolve : reject, reject)
    })
      .on('error', reject)
      .end(JSON.stringify(body))
  })
}
