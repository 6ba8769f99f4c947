// Package harness runs a control cluster and any number of zones on loopback,
// each a real kube-apiserver, etcd and kube-controller-manager, with the charts
// installed and the real binary in place of their pods. The suites, the demo
// and the benchmarks all use it.
package harness

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Path returns the absolute path of a file of the repository.
func Path(elements ...string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(here), "..", ".."}, elements...)...)
}

// Tool returns the path of a program that `make binaries` provides.
func Tool(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("KUBE_BIN"), Path("bin", "kube", "bin")), name)
}

// Build compiles zone-agent and returns its path. Flags go to `go build`.
func Build(name string, flags ...string) (string, error) {
	if _, err := os.Stat(Tool("kube-apiserver")); err != nil {
		return "", fmt.Errorf("run `make binaries` first: %w", err)
	}
	path := Path("bin", name)
	command := exec.Command("go", append(append([]string{"build", "-o", path}, flags...), "./cmd/zone-agent")...)
	command.Dir = Path()
	return path, Run(command).Err()
}

// Result is how a command ended.
type Result struct {
	Command        string
	Stdout, Stderr string
	Code           int
}

// Run runs a command to its end. One that cannot start has the code -1.
func Run(command *exec.Cmd) Result {
	var stdout, stderr bytes.Buffer
	if command.Stdout == nil {
		command.Stdout = &stdout
	}
	command.Stderr = &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		stderr.WriteString(err.Error())
	}
	return Result{strings.Join(command.Args, " "), stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// Err returns an error with all the output, if the command failed.
func (r Result) Err() error {
	if r.Code == 0 {
		return nil
	}
	return fmt.Errorf("%s: exit status %d\n%s%s", r.Command, r.Code, r.Stdout, r.Stderr)
}
