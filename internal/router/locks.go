package router

import "sync"

// keyedLocks serialises the work on each loop without making one conversation wait for another.
type keyedLocks struct {
	mu   sync.Mutex
	held map[Key]*keyedLock
}

type keyedLock struct {
	sync.Mutex
	users int
}

func (k *keyedLocks) lock(key Key) (unlock func()) {
	k.mu.Lock()
	if k.held == nil {
		k.held = map[Key]*keyedLock{}
	}
	entry := k.held[key]
	if entry == nil {
		entry = &keyedLock{}
		k.held[key] = entry
	}
	entry.users++
	k.mu.Unlock()

	entry.Lock()
	return func() {
		entry.Unlock()
		k.mu.Lock()
		defer k.mu.Unlock()
		if entry.users--; entry.users == 0 {
			delete(k.held, key)
		}
	}
}
