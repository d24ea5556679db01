package proxy

import _ "effort/internal/wire/anthropic" // It registers itself.
