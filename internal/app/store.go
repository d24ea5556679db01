package app

import (
	"cmp"

	"effort/internal/config"
	"effort/internal/store"
)

// OpenStore opens the store that the settings name. Options.User, if set, wins over them.
func OpenStore(cfg *config.Config, options store.Options) *store.Store {
	options.User = cmp.Or(options.User, config.User.Get(cfg))
	return store.Open(cmp.Or(string(config.Store.Get(cfg)), cfg.Paths.Store()), options)
}
