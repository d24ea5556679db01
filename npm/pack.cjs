// Packs the binaries that goreleaser left in a folder as one npm package, and adds it to the checksums there.
//
// Usage: node npm/pack.cjs DIST LICENCES
'use strict'

const { execFileSync } = require('node:child_process')
const { createHash } = require('node:crypto')
const fs = require('node:fs')
const { basename, join, resolve } = require('node:path')

const root = join(__dirname, '..')
const dist = resolve(process.argv[2])
const stage = join(dist, 'npm')
const nodeNames = { windows: 'win32', amd64: 'x64' }

// The table of secrets opens with its licence, which has to go wherever the binary does.
for (const file of ['npm/effort.cjs', 'internal/support/redact/betterleaks.tsv', 'LICENSE', 'NOTICE', 'README.md']) {
  fs.cpSync(join(root, file), join(stage, file))
}
fs.cpSync(process.argv[3], join(stage, 'npm', 'bin', 'licences.txt'))
for (const { type, path, goos, goarch } of require(join(dist, 'artifacts.json'))) {
  if (type === 'Binary') {
    const platform = `${nodeNames[goos] ?? goos}-${nodeNames[goarch] ?? goarch}`
    fs.cpSync(resolve(root, path), join(stage, 'npm', 'bin', platform, basename(path)))
  }
}

// With the binaries inside, the package runs no script when it is installed.
const { version } = require(join(dist, 'metadata.json'))
const manifest = { ...require('../package.json'), version, scripts: undefined }
fs.writeFileSync(join(stage, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`)

const name = execFileSync('npm', ['pack', '--silent', '--pack-destination', dist], { cwd: stage, encoding: 'utf8' }).trim()
const checksum = createHash('sha256').update(fs.readFileSync(join(dist, name))).digest('hex')
fs.appendFileSync(join(dist, 'checksums.txt'), `${checksum}  ${name}\n`)
fs.rmSync(stage, { recursive: true })
console.log(join(dist, name))
