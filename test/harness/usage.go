package harness

import (
	"time"

	"github.com/prometheus/procfs"
)

// Usage is what a process has cost so far. It can only be read on Linux.
type Usage struct {
	CPU time.Duration
	// PeakMiB is the most that it has had resident.
	PeakMiB float64
}

// UsageOf reads a running process's usage.
func UsageOf(pid int) (Usage, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return Usage{}, err
	}
	stat, err := process.Stat()
	if err != nil {
		return Usage{}, err
	}
	status, err := process.NewStatus()
	return Usage{CPU: time.Duration(stat.CPUTime() * float64(time.Second)), PeakMiB: float64(status.VmHWM) / (1 << 20)}, err
}

// CPU returns what the plane's API server and etcd have used.
func (p *Plane) CPU() (time.Duration, error) {
	server, err := UsageOf(p.apiServer.PID())
	if err != nil {
		return 0, err
	}
	etcd, err := UsageOf(p.etcd.PID())
	return server.CPU + etcd.CPU, err
}
