package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/internal/fleet"
)

// judge returns the standing of each zone concerned.
type judge func(context.Context, []v1alpha1.Zone) ([]fleet.Standing, error)

// await shows the zones' progress until all are done or ctx ends. It returns their last standings, also with an error.
func (f *fleetView) await(ctx context.Context, out io.Writer, judge judge) ([]fleet.Standing, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed := make(clustersource.Bell, 1)
	zones := clustersource.NewReplica(clustersource.ReplicaOptions{Object: &v1alpha1.Zone{}, Observer: changed})
	go zones.Follow(ctx, f.Connection, logr.Discard())

	display := newProgress(out)
	last, err := judge(ctx, f.zones)
	if err != nil {
		return nil, err
	}
	for {
		display.show(last)
		outstanding := fleet.Outstanding(last)
		switch {
		case len(last) == 0:
			return nil, errNoZones
		case len(outstanding) == 0:
			return last, nil
		}
		select {
		case <-changed:
		case <-time.After(time.Second): // Time alone can make a zone silent.
		case <-ctx.Done():
			return last, errors.Join(notConfirmed(outstanding), err, zones.State().Err)
		}
		if zones.State().Current() {
			f.zones = f.zones[:0]
			for _, obj := range zones.List() {
				f.zones = append(f.zones, *obj.(*v1alpha1.Zone)) //nolint:forcetypeassert // A replica holds one type.
			}
			slices.SortFunc(f.zones, func(a, b v1alpha1.Zone) int { return strings.Compare(a.Name, b.Name) })
		}
		// An outage of the control cluster may pass before the timeout does.
		if now, judgeErr := judge(ctx, f.zones); judgeErr == nil {
			last, err = now, nil
		} else if ctx.Err() == nil {
			err = judgeErr
		}
	}
}

func notConfirmed(outstanding []fleet.Standing) error {
	zones := make([]string, len(outstanding))
	for i, standing := range outstanding {
		zones[i] = fmt.Sprintf("%s (%s)", standing.Zone, standing.Reason)
	}
	return fmt.Errorf("not confirmed by %s", strings.Join(zones, ", "))
}

// progressTo keeps progress out of output that a program reads.
func progressTo(cmd *cobra.Command, output *output) io.Writer {
	if output.format != "" {
		return cmd.ErrOrStderr()
	}
	return cmd.OutOrStdout()
}

// deadlines returns the contexts for a command's first reads and for its wait. A timeout of zero leaves time for the reads.
func deadlines(ctx context.Context, timeout time.Duration) (reading, waiting context.Context, cancel func()) {
	reading, endReading := context.WithTimeout(ctx, cmp.Or(max(timeout, 0), readTimeout))
	waiting, endWaiting := context.WithTimeout(ctx, timeout)
	return reading, waiting, func() {
		endReading()
		endWaiting()
	}
}
