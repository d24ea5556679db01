package proxy

import _ "effort/internal/wire/responses" // It registers itself.
