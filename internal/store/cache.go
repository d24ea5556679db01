package store

import (
	"encoding/binary"
	"math/rand/v2"
	"os"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	// A file beside the database names the last transaction that began and the last that ended. While the two
	// agree and stay the same, no process has written, and to read them is far quicker than a query.
	stampSuffix = ".stamp"
	beganAt     = 0
	endedAt     = 8

	cachedRows = 256
)

// A stamp names a transaction. Zero says that one may be under way.
type stamp uint64

// A cache holds rows by the keys of their writes, for as long as no other process writes. A nil cache holds none.
type cache struct {
	path string
	file atomic.Pointer[os.File]

	mu   sync.Mutex
	asOf stamp
	rows *simplelru.LRU[any, any]
}

func openCache(database string) (*cache, error) {
	rows, _ := simplelru.NewLRU[any, any](cachedRows, nil) // fails only for a size below 1
	c := &cache{path: database + stampSuffix, rows: rows}
	if err := c.open(); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *cache) open() error {
	file, err := os.OpenFile(c.path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	if old := c.file.Swap(file); old != nil {
		// This stops the caching of any process that still has the old file.
		_, _ = old.WriteAt(make([]byte, endedAt), beganAt)
		_ = old.Close()
	}
	return nil
}

// rejoin opens the stamp again if it was deleted or replaced, since other processes then mark another file.
func (c *cache) rejoin() {
	held, _ := c.file.Load().Stat()
	if named, _ := os.Stat(c.path); !os.SameFile(held, named) {
		_ = c.open() // If the folder is gone, nobody else can reach this database.
	}
}

func (c *cache) close() error {
	if c == nil {
		return nil
	}
	return c.file.Load().Close()
}

func (c *cache) stamps() (began, ended stamp) {
	var both [16]byte
	if _, err := c.file.Load().ReadAt(both[:], 0); err != nil {
		return 0, 0
	}
	return stamp(binary.BigEndian.Uint64(both[beganAt:])), stamp(binary.BigEndian.Uint64(both[endedAt:]))
}

func (c *cache) mark(at int64, transaction stamp) error {
	_, err := c.file.Load().WriteAt(binary.BigEndian.AppendUint64(nil, uint64(transaction)), at)
	return err
}

// now returns the stamp of what a query would see. Take it before the query.
func (c *cache) now() stamp {
	if c == nil {
		return 0
	}
	if began, ended := c.stamps(); began == ended {
		return began
	}
	return 0
}

func (c *cache) get(now stamp, key any) (any, bool) {
	if now == 0 {
		return nil, false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.asOf != now {
		c.asOf = now
		c.rows.Purge()
	}
	return c.rows.Get(key)
}

// put keeps a row that was read after get missed it.
func (c *cache) put(now stamp, key, value any) {
	if now == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.asOf == now {
		c.rows.Add(key, value)
	}
}

// begin is called with the database's write lock held, and end once the transaction is over. End takes the
// writes that were committed, or nil if the transaction could have changed anything.
func (c *cache) begin() (end func(committed []*write), err error) {
	if c == nil {
		return func([]*write) {}, nil
	}
	c.rejoin()
	last, _ := c.stamps()
	this := stamp(rand.Uint64() | 1)
	return func(committed []*write) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.asOf != last || committed == nil {
			c.rows.Purge()
		}
		c.asOf = this
		for _, w := range committed {
			if c.rows.Remove(w.key); w.cached && w.statements != nil {
				c.rows.Add(w.key, w.value)
			}
		}
		// Without this mark every process goes on reading the database.
		_ = c.mark(endedAt, this)
	}, c.mark(beganAt, this)
}

// cache returns nil for a server, which other machines write to, and for a database that is not open.
func (s *Store) cache() *cache {
	if db := s.db.Load(); db != nil {
		if f, ok := db.engine.(*file); ok {
			return f.cache
		}
	}
	return nil
}
