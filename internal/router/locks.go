package router

import "sync"

// keyedLocks serialises the work on each loop without making one conversation wait for another.
type keyedLocks struct {
	mu   sync.Mutex
	held map[Key]*keyedLock
	// spare is the last lock that went out of use.
	spare *keyedLock
}

type keyedLock struct {
	sync.Mutex
	users  int
	key    Key
	unlock func()
}

func (k *keyedLocks) lock(key Key) (unlock func()) {
	k.mu.Lock()
	if k.held == nil {
		k.held = map[Key]*keyedLock{}
	}
	entry := k.held[key]
	if entry == nil {
		if entry, k.spare = k.spare, nil; entry == nil {
			entry = k.newLock()
		}
		entry.key, k.held[key] = key, entry
	}
	entry.users++
	k.mu.Unlock()

	entry.Lock()
	return entry.unlock
}

func (k *keyedLocks) newLock() *keyedLock {
	entry := &keyedLock{}
	entry.unlock = func() {
		entry.Unlock()
		k.mu.Lock()
		defer k.mu.Unlock()
		if entry.users--; entry.users == 0 {
			delete(k.held, entry.key)
			k.spare = entry
		}
	}
	return entry
}
