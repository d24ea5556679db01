// Builds this platform's binary, when npm installs from a git URL or a clone.
'use strict'

const { spawnSync } = require('node:child_process')
const { join, sep } = require('node:path')

// npm runs this twice for a git URL, and packs after the second pass. In a global install the first links the
// temporary clone into place, which leaves a dead link in the end, unless npm is told to copy.
const { _PACOTE_NO_PREPARE_: firstPass, npm_config_global: isGlobal, npm_config_install_links: copies } = process.env
if (firstPass && isGlobal === 'true') {
  if (copies === 'true') process.exit(0)
  console.error('effort: npm would leave a broken install: run the command again with --install-links')
  process.exit(1)
}

const folder = join(__dirname, 'bin', `${process.platform}-${process.arch}`) + sep
const build = spawnSync('go', ['build', '-ldflags=-s -w', '-o', folder, './cmd/effort'], { cwd: join(__dirname, '..'), stdio: 'inherit' })
if (build.error) {
  console.error(`effort is built from source here, which needs Go 1.26 in PATH: ${build.error.message}`)
}
process.exit(build.status ?? 1)
