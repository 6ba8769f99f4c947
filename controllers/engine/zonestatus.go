package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/internal/patch"
	"github.com/zone-agent/zone-agent/mappers"
)

const (
	// Changes are reported in batches: at once after a quiet spell, and every reportEvery in a busy one.
	lookEvery   = 100 * time.Millisecond
	reportEvery = 700 * time.Millisecond
	reportBurst = 3
	// lagWorthReporting keeps a passing look at a source from causing a report.
	lagWorthReporting = 2 * time.Second
	// retryReportEvery is the pause after a report that failed.
	retryReportEvery = 5 * time.Second
)

// zoneReporter keeps the Zone's status.
type zoneReporter struct {
	*Engine
	limiter *rate.Limiter
	// last is the latest report, and lastLink the link that took it.
	last      v1alpha1.ZoneStatus
	lastLink  *clustersource.Link
	pausedTil time.Time

	missingZone, failedReport clustersource.Complaint
}

func (e *Engine) reportZone(ctx context.Context) error {
	r := &zoneReporter{Engine: e, limiter: rate.NewLimiter(rate.Every(reportEvery), reportBurst)}
	wait.UntilWithContext(ctx, r.look, lookEvery)
	r.sayGoodbye(ctx)
	return nil
}

func (r *zoneReporter) look(ctx context.Context) {
	link, zone, state := r.link(), r.ownZone(), r.feeds[mappers.KindZone].State()
	if link == nil || !state.Current() || state.Absent || (link == r.lastLink && time.Now().Before(r.pausedTil)) {
		return
	}
	if zone == nil {
		r.missingZone.Log(r.Log, fmt.Errorf("the control cluster has no Zone %q; create it with `zone-agent join`", r.Zone),
			"changing nothing but for expiry and deletions")
		return
	}
	if r.missingZone.Clear(); r.limiter.Tokens() < 1 {
		return
	}
	status := r.status(zone)
	// The Zone may have been restored or made anew, so it is the one to compare with.
	due := time.Since(r.last.HeartbeatTime.Time.Time) >= v1alpha1.HeartbeatEvery
	if (!due && equality.Semantic.DeepEqual(status, agentsPart(zone.Status))) || !r.limiter.Allow() {
		return
	}
	if due {
		_ = r.feeds[mappers.KindNamespace].addSlots.do(ctx, func(ctx context.Context) error {
			if version, err := r.local.ServerVersion(ctx); err == nil { // The conditions say if the zone's API server is down.
				status.KubernetesVersion = version
			}
			return nil
		})
	}
	if err := r.send(ctx, link, zone, status); err != nil && !raced(err) && link.Context.Err() == nil {
		r.pausedTil = time.Now().Add(retryReportEvery)
		r.failedReport.Log(r.Log, err, "cannot report the Zone's status")
	}
}

// send does not take one of the slots for upstream writes: a backlog must not look like a silent zone.
func (r *zoneReporter) send(ctx context.Context, link *clustersource.Link, zone *v1alpha1.Zone, status v1alpha1.ZoneStatus) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	r.lastLink = link
	status.HeartbeatTime.Time = metav1.Now().Rfc3339Copy()
	control := r.control(link)
	apply, err := patch.Status(control.Client, zone, status)
	if err == nil {
		err = control.Patch(ctx, zone, "status", apply)
	}
	if err == nil {
		r.last = status
	}
	return err
}

// sayGoodbye spares readers the wait for a heartbeat that will not come.
func (r *zoneReporter) sayGoodbye(ctx context.Context) {
	zone := r.ownZone()
	if r.lastLink == nil || zone == nil || r.last.HeartbeatTime.IsZero() {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 500*time.Millisecond)
	defer cancel()
	status := *r.last.DeepCopy()
	meta.SetStatusCondition(&status.Conditions, condition(v1alpha1.ZoneSynced, false, v1alpha1.ReasonStopped, "the agent has stopped"))
	_ = r.send(ctx, r.lastLink, zone, status) // The missing heartbeat says the same, later.
}

// agentsPart returns a status without the conditions that others keep.
func agentsPart(status v1alpha1.ZoneStatus) v1alpha1.ZoneStatus {
	status.Conditions = slices.DeleteFunc(slices.Clone(status.Conditions), func(c metav1.Condition) bool {
		return c.Type != v1alpha1.ZoneSynced && c.Type != v1alpha1.ZoneHolding && c.Type != v1alpha1.ZoneRevoked
	})
	return status
}

func (r *zoneReporter) status(zone *v1alpha1.Zone) v1alpha1.ZoneStatus {
	progress := r.ledger.progress(r.kinds)
	status := v1alpha1.ZoneStatus{
		HeartbeatTime: r.last.HeartbeatTime, KubernetesVersion: r.last.KubernetesVersion,
		AgentVersion: r.About.AgentVersion, MembershipAPI: r.About.MembershipAPI, Config: r.About.Config,
		ClusterID: cmp.Or(r.clusterID(), zone.Status.ClusterID), HeldOrphans: r.orphans.held.Load(), Conditions: agentsPart(zone.Status).Conditions,
		Kinds: []v1alpha1.KindStatus{}, Failures: []v1alpha1.Failure{},
	}
	if !progress.oldest.IsZero() && time.Since(progress.oldest) >= lagWorthReporting {
		status.BehindSince = &v1alpha1.Time{Time: metav1.NewTime(progress.oldest).Rfc3339Copy()}
	}
	for _, key := range r.failuresInOrder(progress) {
		if status.FailureCount++; len(status.Failures) < v1alpha1.MaxFailures {
			verdict := progress.failures[key]
			status.Failures = append(status.Failures, v1alpha1.Failure{
				Kind: string(key.Kind), Namespace: mappers.Clip(key.Namespace, 63), Name: mappers.Clip(key.Name, 253),
				State: verdict.State, Message: verdict.Message,
			})
		}
	}
	blocked, link := progress.blocked(), r.link()
	for _, f := range r.ordered {
		if !f.reported {
			continue
		}
		entry := v1alpha1.KindStatus{Kind: string(f.name), Mirrored: progress.mirrored[f.name], Blocked: blocked[f.name]}
		// A version from an earlier link may be another cluster's.
		if version := progress.applied[f.index]; version > 0 && link != nil && f.State().From == link.Connection {
			entry.AppliedResourceVersion = strconv.FormatUint(version, 10)
		}
		status.Kinds = append(status.Kinds, entry)
	}
	for _, c := range r.conditions(zone, progress) {
		meta.SetStatusCondition(&status.Conditions, c)
	}
	return status
}

// failuresInOrder starts with the blocked sources that have no status, of which a reader can learn nowhere else.
func (r *zoneReporter) failuresInOrder(progress progress) []mappers.Key {
	var first, rest []mappers.Key
	for _, key := range slices.SortedFunc(maps.Keys(progress.failures), mappers.Key.Compare) {
		if _, placed := r.kinds[key.Kind].Object.(v1alpha1.Placed); !placed && progress.failures[key].State == v1alpha1.StateBlocked {
			first = append(first, key)
		} else {
			rest = append(rest, key)
		}
	}
	return append(first, rest...)
}

func (r *zoneReporter) conditions(zone *v1alpha1.Zone, progress progress) []metav1.Condition {
	synced := condition(v1alpha1.ZoneSynced, true, "Synced", "")
	if r.Config.RemovalsOnly {
		synced = condition(v1alpha1.ZoneSynced, true, "RemovalsOnly", "the agent applies removals and expiry, and adds nothing")
	}
	if err := r.unsynced(); err != nil {
		synced = condition(v1alpha1.ZoneSynced, false, "CannotRead", mappers.Clip(err.Error(), v1alpha1.MaxMessageLength))
	}
	holding := condition(v1alpha1.ZoneHolding, false, "NotHolding", "")
	if held := r.orphans.held.Load(); held > 0 {
		holding = condition(v1alpha1.ZoneHolding, true, "SourcesMissing", holdMessage(int(held), r.Zone))
	}
	conditions := []metav1.Condition{synced, holding}
	if zone.Spec.Retired {
		revoked := condition(v1alpha1.ZoneRevoked, false, "Revoking", "the agent is removing the access that it gave")
		if r.retired.Load() && r.emptied(progress) {
			revoked = condition(v1alpha1.ZoneRevoked, true, "Revoked", "")
		}
		conditions = append(conditions, revoked)
	}
	return conditions
}

// emptied reports whether the zone is seen to hold nothing of the agent's.
func (e *Engine) emptied(progress progress) bool {
	return progress.behind == 0 && !slices.ContainsFunc(e.neededLocally(), func(f *feed) bool {
		return !f.State().Current() || slices.ContainsFunc(f.List(), func(obj client.Object) bool {
			owner, ours := mappers.Owner(obj)
			return ours && e.kinds[owner.Kind] != nil && !remnant(obj)
		})
	})
}

func (f *feed) cluster() string {
	if f.shape != nil {
		return "local"
	}
	return "control"
}

func condition(name string, status bool, reason, message string) metav1.Condition {
	c := metav1.Condition{Type: name, Status: metav1.ConditionFalse, Reason: reason, Message: message, LastTransitionTime: metav1.Now().Rfc3339Copy()}
	if status {
		c.Status = metav1.ConditionTrue
	}
	return c
}
