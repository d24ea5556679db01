package proxy

import _ "effort/internal/wire/gemini" // It registers itself.
