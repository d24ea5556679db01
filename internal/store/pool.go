package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	// connections is the most that one pool opens, however many users it serves.
	connections = 16
	connectWait = 5 * time.Second
)

// A Pool holds the connections to one server for as long as a store uses them. The zero value is ready.
// Every store that is given it must have the same location.
type Pool struct {
	mu     sync.Mutex
	server *server
	stores int
}

// server is a PostgreSQL database.
type server struct {
	pool *Pool
	db   *sql.DB
	// unusable is why db is nil.
	unusable error
	outages
}

func (p *Pool) join(location string) *server {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stores++; p.stores == 1 {
		p.server = &server{pool: p}
		p.server.db, p.server.unusable = openServer(location)
	}
	return p.server
}

func (s *server) leave() error {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	if s.pool.stores--; s.pool.stores > 0 || s.db == nil {
		return nil
	}
	s.closed.Store(true)
	return s.db.Close()
}

func openServer(location string) (*sql.DB, error) {
	if err := CheckLocation(location); err != nil {
		return nil, err
	}
	config, err := pgx.ParseConfig(location)
	if err != nil {
		// The error quotes the URL.
		return nil, errUnusableURL
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectWait
	}
	db := sql.OpenDB(connector{stdlib.GetConnector(*config)})
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	db.SetConnMaxIdleTime(5 * time.Minute)
	return db, nil
}

// use lends a connection for a bounded time. During an outage it fails at once.
func (s *server) use(ctx context.Context, limit time.Duration, do func(context.Context, *sql.Conn) error) error {
	if s.unusable != nil {
		return s.unusable
	}
	if down := s.current.Load(); down != nil {
		return down.err
	}
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	conn, err := s.db.Conn(bounded)
	if err == nil {
		defer conn.Close()
		err = do(bounded, conn)
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	switch kind := serverTrouble(err); {
	case errors.Is(kind, ErrUnreachable) || bounded.Err() != nil:
		return s.lost(&troubled{ErrUnreachable, err})
	case kind != nil:
		return &troubled{kind, err}
	default:
		return err
	}
}

// troubled is a server's error, with what it stands for.
type troubled struct{ kind, cause error }

// Error leaves out the driver's list of attempts, in which a refusal of optional TLS reads like the cause.
func (t *troubled) Error() string {
	if said, is := errors.AsType[*pgconn.PgError](t.cause); is {
		return said.Message
	}
	lines := strings.Split(t.cause.Error(), "\n")
	return strings.TrimSpace(lines[len(lines)-1])
}

func (t *troubled) Unwrap() []error { return []error{t.kind, t.cause} }

// serverTrouble returns nil for an error that is none of the server's. The codes are in appendix A of
// PostgreSQL's manual.
func serverTrouble(err error) error {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch code, class := failure.Code, failure.Code[:min(2, len(failure.Code))]; {
		// Connection faults, shutdowns, too many connections, a standby after a failover, an idle transaction.
		case class == "08", class == "57", code == "53300", code == "25006", code == "25P03":
			return ErrUnreachable
		case class == "40", code == "55P03":
			return ErrLocked
		case class == "28", code == "3D000", code == "42501":
			return ErrDenied
		case code == "53100":
			return ErrFull
		case class == "22", class == "23", class == "54":
			return errRefused
		}
		return nil
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	for _, broken := range []error{driver.ErrBadConn, sql.ErrConnDone, pgconn.ErrConnClosed, io.EOF, io.ErrUnexpectedEOF} {
		network = network || errors.Is(err, broken)
	}
	if network || connecting {
		return ErrUnreachable
	}
	// The driver has no type for a number that does not fit its column.
	if strings.Contains(err.Error(), "failed to encode") {
		return errRefused
	}
	return nil
}

// connector makes pgx take arguments as the SQLite driver does.
type connector struct{ driver.Connector }

type connection struct{ *stdlib.Conn }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return connection{conn.(*stdlib.Conn)}, nil
}

// CheckNamedValue implements driver.NamedValueChecker.
func (connection) CheckNamedValue(arg *driver.NamedValue) (err error) {
	arg.Value, err = plainValue(arg.Value)
	return err
}

// plainValue gives a level as its number and not its name, and text as PostgreSQL can hold it.
func plainValue(arg any) (driver.Value, error) {
	value, err := driver.DefaultParameterConverter.ConvertValue(arg)
	if text, ok := value.(string); ok {
		value = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
	}
	return value, err
}
