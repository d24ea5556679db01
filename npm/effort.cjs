#!/usr/bin/env node
// Starts this platform's binary with the same arguments, terminal and environment.
'use strict'

const { spawn } = require('node:child_process')
const { existsSync } = require('node:fs')
const { constants } = require('node:os')
const { join } = require('node:path')
const { isatty } = require('node:tty')

const windows = process.platform === 'win32'
const platform = `${process.platform}-${process.arch}`
const binary = join(__dirname, 'bin', platform, windows ? 'effort.exe' : 'effort')
const args = process.argv.slice(2)

/** Stays as the binary's parent, where Node cannot replace itself with it. */
function supervise() {
  // The keyboard's signals reach the binary by themselves, as does every console event on Windows.
  const fromKeyboard = [0, 1, 2].some(isatty) ? ['SIGINT', 'SIGQUIT'] : []
  for (const signal of ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      if (!windows && !fromKeyboard.includes(signal)) child.kill(signal)
    })
  }
  const child = spawn(binary, args, { stdio: 'inherit' })
  child.on('error', (error) => {
    console.error(`effort: ${error.message}: install the package again`)
    process.exit(126)
  })
  child.on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal]))
}

if (!existsSync(binary)) {
  console.error(`effort: this package has no binary for ${platform}: in a clone, run \`go install ./cmd/effort\``)
  process.exit(127)
} else if (process.execve && !windows) {
  process.execve(binary, [binary, ...args], process.env)
} else {
  supervise()
}
