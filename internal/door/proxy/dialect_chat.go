package proxy

import _ "effort/internal/wire/chat" // It registers itself.
