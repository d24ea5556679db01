// Finds the effort process: the one that started the client, or one of the mod's own.

import type { EngineInterface } from 'claude-code'

/** What the effort process tells the mod about its run. */
export type Launch = {
  socket: string
  deadline_ms: number
  /** The value of --effort. */
  effort_flag?: string
  /** The value of --resume. */
  resume_flag?: string
  /** The levels in the user's own settings before the client started, by model. */
  saved_levels: Record<string, string>
}

/** The file from `effort run`, or the first line of `effort attach`. With no socket it does not route, and a notice says why. */
type Greeting = Partial<Launch> & { notice?: string }

const START_MS = 5000
const NOT_ROUTED = 'This session is not routed: '
const LOADER_VARIABLE = /^(LD_|DYLD_|GODEBUG$)/

/** Returns nothing when this session is not to be routed. */
export async function attach($: EngineInterface, isInteractive: boolean): Promise<Launch | undefined> {
  // `effort run` leaves a file beside the mod, because a nested client would inherit variables.
  const launched = await $.fs.read(`${$.plugin.root}/launch.json`).catch(() => undefined)
  if (launched !== undefined) return accept($, JSON.parse(launched) as Greeting)

  // `effort install` leaves the program's path. A copy from the marketplace looks in PATH.
  const [program, ...project] = await Promise.all([
    $.fs.read(`${$.plugin.root}/program.txt`).catch(() => 'effort'),
    $.settings.read({ source: 'project' }),
    $.settings.read({ source: 'local' }),
  ])
  // The program ignores a project's variables itself, but PATH and the loader's act before it starts.
  const names = project.flatMap((settings) => Object.keys(settings.env ?? {}))
  if (program === 'effort' && names.some((name) => name.toUpperCase() === 'PATH')) {
    $.ui.log(
      `${NOT_ROUTED}this project's settings set PATH, which would choose the program. Run \`effort install claude\``,
    )
    return undefined
  }
  const env = Object.fromEntries(names.filter((name) => LOADER_VARIABLE.test(name)).map((name) => [name, '']))
  const child = $.process.spawn({ argv: [program, 'attach', `--interactive=${isInteractive}`], env })
  const greeting = await new Promise<Greeting>((resolve) => {
    const fail = (why: string): void =>
      resolve({ notice: `${why}. Check that \`effort status\` works, then run \`effort install claude\`` })
    const timer = $.clock.after(START_MS, () => fail('effort did not start in time'))
    follow(child, resolve)
      .then(
        () => fail('effort stopped'),
        () => fail(`${program} could not be started`),
      )
      .finally(() => timer.cancel())
  })
  return accept($, greeting)
}

function accept($: EngineInterface, greeting: Greeting): Launch | undefined {
  if (greeting.notice) $.ui.log(greeting.socket ? greeting.notice : NOT_ROUTED + greeting.notice)
  return greeting.socket ? (greeting as Launch) : undefined
}

/** Reads to the end, because leaving the loop would end the process. */
async function follow(
  child: AsyncIterable<{ stream: string; text: string }>,
  greet: (greeting: Greeting) => void,
): Promise<void> {
  let output = ''
  for await (const { stream, text } of child) {
    if (stream !== 'stdout') continue
    output += text
    if (output.endsWith('\n')) greet(JSON.parse(output) as Greeting)
  }
}
