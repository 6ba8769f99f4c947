package harness

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Process is a program that the harness has started.
type Process struct {
	// LogFile has its standard output and error.
	LogFile string

	command *exec.Cmd
	exited  chan struct{}
}

// StartProcess starts a program, and appends its output to a file.
func StartProcess(logFile, program string, args ...string) (*Process, error) {
	log, err := os.OpenFile(logFile, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p := &Process{LogFile: logFile, command: exec.Command(program, args...), exited: make(chan struct{})}
	p.command.Stdout, p.command.Stderr, p.command.SysProcAttr = log, log, dieWithParent()
	// The race detector would otherwise keep every exit waiting for a second.
	p.command.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.command.Wait() // Stop returns the exit status.
		close(p.exited)
	}()
	return p, nil
}

// Running reports whether the process has started and not ended.
func (p *Process) Running() bool {
	if p == nil {
		return false
	}
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// PID returns the process's ID.
func (p *Process) PID() int { return p.command.Process.Pid }

// Kill is kill -9.
func (p *Process) Kill() {
	if p.Running() {
		_ = p.command.Process.Kill() // It may just have ended.
		<-p.exited
	}
}

// Stop sends SIGTERM and returns the exit status, which is -1 if the process had to be killed.
func (p *Process) Stop() int {
	_ = p.command.Process.Signal(syscall.SIGTERM) // It may have ended.
	select {
	case <-p.exited:
	case <-time.After(20 * time.Second):
		p.Kill()
	}
	return p.command.ProcessState.ExitCode()
}

// Log returns all that the process has written.
func (p *Process) Log() string {
	content, _ := os.ReadFile(p.LogFile) // An empty log fails whatever looks for something in it.
	return string(content)
}

var portsTaken sync.Map

// FreeAddress returns a loopback address for a server. Its port is below the
// range that the system hands out, so no client takes it while the server is down.
func FreeAddress() string {
	for {
		address := fmt.Sprintf("127.0.0.1:%d", 20000+rand.IntN(12000))
		if _, taken := portsTaken.LoadOrStore(address, true); taken {
			continue
		}
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			return address
		}
	}
}

func port(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}

// patience is far beyond what anything takes on an idle machine.
const patience = 3 * time.Minute

// Until tries until it succeeds. If it never does, it returns the last error.
func Until(ctx context.Context, what string, try func() error) error {
	var last error
	if err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, patience, true, func(context.Context) (bool, error) {
		last = try()
		return last == nil, nil
	}); err != nil {
		return fmt.Errorf("wait for %s: %w", what, last)
	}
	return nil
}
