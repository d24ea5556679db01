package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"effort/internal/client"
	"effort/internal/client/known"
	"effort/internal/client/launch"
	"effort/internal/door/api"
	"effort/internal/router/level"
)

func TestMain(m *testing.M) {
	known.Clients = append(known.Clients,
		client.Client{Name: "agent", Launch: prepareAgent}, client.Client{Name: "absent", InstallCommand: "npm install -g absent"})
	testscript.Main(m, map[string]func(){"effort": main, "agent": agent})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("EFFORT_HOME", env.WorkDir+"/home")
			// A socket's path has to be short.
			env.Setenv("TMPDIR", os.TempDir())
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is the script command "exits CODE PROGRAM ARGS...".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, is := errors.AsType[*exec.ExitError](err); !is || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

func prepareAgent(_ context.Context, run *launch.Run) (launch.Plan, error) {
	switch {
	case slices.Contains(run.Args, "decline"):
		return launch.Plan{}, launch.Decline("this login cannot be routed")
	case slices.Contains(run.Args, "panic"):
		panic("a fault in the recipe")
	case slices.Contains(run.Args, "--version"):
		return launch.Plan{}, launch.ErrNoModelCalls
	}
	handler := (&api.Server{Router: run.App.Router}).Handler()
	socket, socketErr := run.ServeSocket(handler)
	origin, err := run.ServeLoopback(handler)
	env := []string{"AGENT_ORIGIN=" + origin, "AGENT_SOCKET=" + socket}
	return launch.Plan{Args: run.Args, Env: env, Usual: level.Medium}, errors.Join(socketErr, err)
}

// agent stands in for a client. It prints its arguments, and then does what each of them says.
func agent() {
	fmt.Printf("args %q\n", os.Args[1:])
	for _, arg := range os.Args[1:] {
		switch verb, value, _ := strings.Cut(arg, "="); verb {
		case "say":
			fmt.Println("status", postStep(os.Getenv("AGENT_ORIGIN"), "", value))
		case "as":
			fmt.Println("status", postStep(os.Getenv("AGENT_ORIGIN"), value, "hello"))
		case "env":
			fmt.Println(os.Getenv(value))
		case "cat":
			_, _ = os.Stdin.WriteTo(os.Stdout)
		case "exit":
			code, _ := strconv.Atoi(value)
			os.Exit(code)
		case "signals":
			printSignals()
		}
	}
}

func postStep(origin, host, prompt string) int {
	const step = `{"conversation":"c","kind":"prompt","model":"claude-opus-5-5","client_level":"medium","text":%q}`
	request, _ := http.NewRequest(http.MethodPost, origin+"/v1/steps", strings.NewReader(fmt.Sprintf(step, prompt)))
	request.Host = host
	request.Header.Set("Content-Type", "application/json")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer reply.Body.Close()
	return reply.StatusCode
}

// printSignals runs until SIGTERM kills it.
func printSignals() {
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGHUP)
	fmt.Println("ready")
	for sig := range signals {
		fmt.Println("got", sig)
	}
}
