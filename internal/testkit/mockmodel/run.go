package mockmodel

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"slices"
	"time"
)

// patience is how long a client may run. It is long, for loaded machines.
const patience = 5 * time.Minute

// Run runs one conversation to its end. The command is the client's Program
// with no arguments, set to run under a throw-away HOME. Run refuses to start
// it where a network can be reached.
func (c Client) Run(cmd *exec.Cmd, script Script) (Transcript, error) {
	if err := requireOffline(); err != nil {
		return Transcript{}, err
	}
	m := &model{api: c.api, script: script}
	server := httptest.NewServer(m)
	args, env := c.start(server.URL)
	var output bytes.Buffer
	cmd.Args, cmd.Env = append(cmd.Args, args...), slices.Concat(cmd.Env, env)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, 10*time.Second
	err := cmd.Start()
	if err == nil {
		overdue := time.AfterFunc(patience, func() { _ = cmd.Process.Kill() })
		err = cmd.Wait()
		overdue.Stop()
	}
	server.Close()
	if err == nil && len(m.seen.Requests) == 0 {
		err = errors.New("it sent the model nothing")
	}
	if err != nil {
		return m.seen, fmt.Errorf("%s: %w\n%s", c.Title, err, &output)
	}
	return m.seen, nil
}

func requireOffline() error {
	interfaces, err := net.Interfaces()
	if slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		return errors.New("real clients run only where there is no network: use .ci/offline")
	}
	return err
}

// Cursor returns the cursor in the trailer of a capped result, or "". A client
// may have quoted the trailer as JSON once more.
func Cursor(result string) string {
	m := regexp.MustCompile(`has_more\\?":true.*?"cursor\\?":\\?"([^"\\]+)`).FindStringSubmatch(result)
	if m == nil {
		return ""
	}
	return m[1]
}
