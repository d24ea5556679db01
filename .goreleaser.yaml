# scripts/package builds everything into dist/. Nothing is published.
version: 2
project_name: effort

env: [CGO_ENABLED=0]

before:
  hooks:
    - mkdir -p .cache/completions
    - sh -c "scripts/licences > .cache/licences.txt"
    - sh -c "go run -trimpath ./cmd/effort completion bash > .cache/completions/effort.bash"
    - sh -c "go run -trimpath ./cmd/effort completion zsh > .cache/completions/_effort"
    - sh -c "go run -trimpath ./cmd/effort completion fish > .cache/completions/effort.fish"
    - sh -c "go run -trimpath ./cmd/effort completion powershell > .cache/completions/effort.ps1"

builds:
  - main: ./cmd/effort
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: -s -w -X effort/internal/cli.version={{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - NOTICE
      - src: internal/support/redact/betterleaks.tsv
        dst: third-party
        strip_parent: true
      - src: .cache/licences.txt
        dst: third-party
        strip_parent: true
      - README.md
      - docs/*
      - src: .cache/completions/*
        dst: completions
        strip_parent: true

checksum:
  name_template: checksums.txt

snapshot:
  # A clean checkout of a tag takes the tag's version.
  version_template: "{{ if eq .Summary .Tag }}{{ .Version }}{{ else }}{{ incpatch .Version }}-dev.g{{ .ShortCommit }}{{ end }}"

changelog:
  disable: true

release:
  disable: true
