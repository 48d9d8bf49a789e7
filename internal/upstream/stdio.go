package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"scrimp/internal/pipe"
	"scrimp/internal/protocol"
	"scrimp/internal/safetext"
)

const (
	// drainWait is how long the pipes of a server that has exited are still read. Its children may hold them open.
	drainWait = 200 * time.Millisecond
	// exitWait is how long a server has to end by itself once its stdin is closed.
	exitWait   = time.Second
	keptOutput = 32 << 10
)

// exitError is the end of a server's process.
type exitError struct{ how string }

func (e exitError) Error() string { return e.how }

// process is the stdio transport.
type process struct {
	conn    *conn
	tree    *tree
	stdin   pipe.End
	queue   chan outgoing
	backlog atomic.Int32 // messages that are queued or being written
	sending sync.Mutex
	exited  chan struct{}
	secrets func() safetext.Secrets

	mu     sync.Mutex
	output []byte // the last lines of stderr and of stray stdout
}

type outgoing struct {
	line  []byte
	opens *call
}

func startProcess(c *conn) (transport, error) {
	cmd, err := command(c.config)
	if err != nil {
		return nil, err
	}
	var ends [6]*os.File // read and write end of stdin, stdout and stderr
	closeEnds := func(indexes ...int) {
		for _, i := range indexes {
			_ = ends[i].Close()
		}
	}
	defer closeEnds(0, 3, 5)
	for i := 0; i < len(ends) && err == nil; i += 2 {
		ends[i], ends[i+1], err = os.Pipe()
	}
	p := &process{conn: c, queue: make(chan outgoing, 64), exited: make(chan struct{}), secrets: sync.OnceValue(c.config.Secrets)}
	if err == nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = ends[0], ends[3], ends[5]
		p.tree, err = startTree(cmd)
	}
	if err != nil {
		closeEnds(1, 2, 4)
		return nil, fmt.Errorf("it could not be started: %w", err)
	}
	stdout, stderr := make(chan struct{}), make(chan struct{})
	p.stdin = pipe.Own(ends[1])
	go p.write()
	go func() { p.readMessages(pipe.Own(ends[2])); close(stdout) }()
	go func() { p.readStderr(ends[4]); close(stderr) }()
	go func() { _ = cmd.Wait(); close(p.exited) }() // the state says more than the error
	go func() {
		defer closeEnds(2, 4)
		select {
		case <-stdout:
		case <-p.exited:
		}
		drained, cancel := context.WithTimeout(context.Background(), drainWait)
		defer cancel()
		for _, done := range []chan struct{}{p.exited, stdout, stderr} {
			select {
			case <-done:
			case <-drained.Done():
			}
		}
		select {
		case <-p.exited:
			c.stop(exitError{"it ended with " + cmd.ProcessState.String()})
		default:
			c.stop(exitError{"it closed its stdout"})
		}
	}()
	return p, nil
}

// send writes what the pipe takes at once and queues the rest, so that a server
// that does not read can block no caller.
func (p *process) send(ctx context.Context, m *protocol.Message, opens *call) error {
	line := append(m.Bytes(), '\n')
	p.sending.Lock()
	if p.backlog.Load() == 0 {
		defer p.sending.Unlock()
		if line = line[p.stdin.TryWrite(line):]; len(line) > 0 {
			p.backlog.Add(1)
			p.queue <- outgoing{line, opens} // it is empty
		}
		return nil
	}
	p.backlog.Add(1)
	p.sending.Unlock()
	select {
	case p.queue <- outgoing{line, opens}:
		return nil
	case <-p.conn.ctx.Done():
		return p.conn.notSent()
	case <-ctx.Done():
		p.backlog.Add(-1)
		return context.Cause(ctx)
	}
}

func (p *process) write() {
	for {
		select {
		case <-p.conn.ctx.Done():
			return
		case out := <-p.queue:
			if n, err := p.stdin.Write(out.line); err != nil {
				if out.opens != nil && n < len(out.line)-1 {
					out.opens.unsent.Store(true)
				}
				sleep(p.conn.ctx, 2*drainWait) // its exit, if that is why, says more
				p.conn.stop(exitError{"it closed its stdin"})
				return
			}
			p.backlog.Add(-1)
		}
	}
}

func (p *process) readMessages(stdout io.Reader) {
	for lines := protocol.NewLineReader(stdout); ; {
		line, err := lines.Next()
		if err != nil {
			tooLong, ok := errors.AsType[*protocol.TooLong](err)
			if !ok {
				return
			}
			p.conn.tooLong(tooLong)
		} else if !p.conn.receive(line, nil) {
			p.keep(line)
		}
	}
}

func (p *process) readStderr(stderr io.Reader) {
	server := p.conn.link.server
	for lines := protocol.NewShortLineReader(stderr, keptOutput); ; {
		line, err := lines.Next()
		if errors.As(err, new(*protocol.TooLong)) {
			continue
		}
		if err != nil {
			return
		}
		if p.keep(line); server.pool.opts.Log != nil && len(line) > 0 {
			server.log(p.secrets().Redact(string(line)))
		}
	}
}

// keep remembers a line for the day that the server fails. Only whole lines
// are kept, since half a secret would not be recognised.
func (p *process) keep(line []byte) {
	if len(line) == 0 || len(line) > keptOutput {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.output) > 2*keptOutput {
		_, rest, _ := bytes.Cut(p.output[keptOutput:], []byte("\n"))
		p.output = append(p.output[:0], rest...)
	}
	p.output = append(append(p.output, line...), '\n')
}

func (p *process) evidence() (string, []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return string(p.output), nil
}

func (p *process) close() {
	_ = p.stdin.Close()
	select {
	case <-p.exited:
	case <-time.After(exitWait):
	}
	p.tree.end()
}
