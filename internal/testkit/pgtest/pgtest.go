// Package pgtest runs a private PostgreSQL on loopback for tests.
package pgtest

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Password is the one login's. Tests look for it where it must not be.
const Password = "pw-that-is-never-shown"

// A Server is a database cluster in a scratch folder.
type Server struct {
	dir, bin, port string
	process        *exec.Cmd
}

// shared serves every call to Database.
var shared struct {
	sync.Once
	server *Server
	err    error
}

// Main runs a package's tests and then removes the server that they shared. Call it from TestMain.
func Main(m *testing.M) int {
	code := m.Run()
	if shared.server != nil {
		shared.server.remove()
	}
	return code
}

// Database returns the URL of an empty database on a server that the package's tests share.
func Database(t testing.TB) string {
	t.Helper()
	installed := find(t)
	shared.Do(func() { shared.server, shared.err = start(installed) })
	must(t, shared.err)
	name := "test_" + strings.ToLower(rand.Text())
	must(t, shared.server.exec("CREATE DATABASE "+name))
	return shared.server.url(name)
}

// New starts a server for one test, which may stop and start it.
func New(t testing.TB) *Server {
	t.Helper()
	s, err := start(find(t))
	must(t, err)
	t.Cleanup(s.remove)
	return s
}

// URL names the server's first database.
func (s *Server) URL() string { return s.url("postgres") }

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://effort:%s@127.0.0.1:%s/%s?sslmode=disable", Password, s.port, database)
}

// Stop shuts the server down, and cuts off its clients.
func (s *Server) Stop() {
	if s.process != nil {
		_ = s.process.Process.Signal(os.Interrupt)
		_ = s.process.Wait()
		s.process = nil
	}
}

// Start starts a stopped server, and returns when it answers.
func (s *Server) Start() error {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	// No test pulls the plug on the machine, so nothing needs to reach the disk.
	s.process = s.command("postgres", "-D", "data", "-h", "127.0.0.1", "-p", s.port, "-k", "", "-c", "fsync=off", "-c", "max_connections=300")
	s.process.Stderr = log
	if err := s.process.Start(); err != nil {
		s.process = nil
		return err
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if err = s.exec("SELECT"); err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			said, _ := os.ReadFile(log.Name())
			return fmt.Errorf("PostgreSQL did not start: %w\n%s", err, said)
		}
	}
}

func (s *Server) exec(query string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, s.URL())
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, query)
	return err
}

func (s *Server) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, name), args...)
	cmd.Dir, cmd.Env = s.dir, []string{"LC_ALL=C", "TZ=GMT"}
	confine(cmd)
	return cmd
}

func (s *Server) remove() {
	s.Stop()
	_ = os.RemoveAll(s.dir)
}

// find returns the folder that scripts/install-tools put PostgreSQL in.
func find(t testing.TB) string {
	t.Helper()
	if testing.Short() {
		t.Skip("needs PostgreSQL")
	}
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	tools := cmp.Or(os.Getenv("EFFORT_TEST_TOOLS"), filepath.Join(cache, "effort-test"))
	program, err := filepath.EvalSymlinks(filepath.Join(tools, "bin", "postgres"))
	if err != nil {
		missing := t.Skip
		if os.Getenv("EFFORT_TEST_REQUIRE_TOOLS") != "" {
			missing = t.Fatal
		}
		missing("PostgreSQL is not installed for the tests; run scripts/install-tools")
	}
	return filepath.Dir(filepath.Dir(program))
}

func start(installed string) (*Server, error) {
	dir, err := os.MkdirTemp("", "pgtest")
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir, bin: filepath.Join(installed, "bin")}
	if err = s.create(); err == nil {
		err = s.Start()
	}
	if err != nil {
		s.remove()
		return nil, err
	}
	return s, nil
}

func (s *Server) create() error {
	if os.Geteuid() == 0 {
		if err := os.Chown(s.dir, nobody, nobody); err != nil {
			return err
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	_, s.port, _ = net.SplitHostPort(listener.Addr().String())
	if err := errors.Join(listener.Close(), os.WriteFile(filepath.Join(s.dir, "password"), []byte(Password), 0o644)); err != nil {
		return err
	}
	initdb := s.command("initdb", "-D", "data", "-U", "effort", "--pwfile", "password", "-A", "scram-sha-256", "-E", "UTF8", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return nil
}

// nobody is the account that stands in for root, which PostgreSQL refuses to run as.
const nobody = 65534

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
