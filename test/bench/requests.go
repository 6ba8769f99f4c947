package main

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

// requests times `zone-agent control` with one plain zone.
func requests(b *bench) {
	const many, samples = 1000, 15
	b.start(1, false, usualDelay)
	org, user := organization(0), func(i int) string { return fmt.Sprint("user", i) }
	grants{organizations: 1, namespaces: 1}.seed(b)
	b.create(b.Control, many+samples, func(i int) client.Object {
		u := User(user(i))
		u.Labels = map[string]string{v1alpha1.UserStatusLabel: v1alpha1.UserDeleted}
		return u
	})
	must(b.StartAll(b.ctx))
	b.settle(2)
	must(b.Control.Kubectl("wait", "--for=condition=Ready", "--timeout=1m", "zones", "--all").Err())

	// n objects are created at once, and awaited.
	run := func(list client.ObjectList, n int, object func(int) client.Object, done func(client.Object) bool) time.Duration {
		changes, finished := b.watch(b.Control, list), map[types.UID]bool{}
		defer changes.Stop()
		return timed(func() {
			created := make(chan error, 1)
			go func() { created <- (&bench{}).try(func(*bench) { b.create(b.Control, n, object) }) }()
			await(changes, n, func(obj client.Object) bool {
				first := !finished[obj.GetUID()] && done(obj)
				finished[obj.GetUID()] = finished[obj.GetUID()] || first
				return first
			})
			must(<-created)
		})
	}
	completed := func(obj client.Object) bool {
		return obj.(v1alpha1.Request).Progress().Phase == v1alpha1.PhaseCompleted
	}
	plain := func(from, n int) time.Duration {
		return run(&v1alpha1.AccessGrantList{}, n, func(i int) client.Object { return Grant(org, user(from+i), "view", "ns0", ToUser(user(from+i))) },
			func(obj client.Object) bool {
				return len(obj.(v1alpha1.Placed).Entries()) > 0
			})
	}
	operation := func(from, n int) time.Duration {
		return run(&v1alpha1.OperationRequestList{}, n, func(i int) client.Object {
			return Operation(org, v1alpha1.ActionGrant, user(from+i), "ns0", v1alpha1.RoleManager)
		}, completed)
	}
	const pause = 500 * time.Millisecond
	floor := median(samples, pause, func(i int) time.Duration { return plain(many+i, 1) })
	b.beside("one OperationRequest, beside a plain grant", median(samples, pause, func(i int) time.Duration { return operation(many+i, 1) }), floor, 3)
	floor = plain(0, many)
	time.Sleep(3 * time.Second)
	b.beside("1,000 at once, beside 1,000 plain grants", operation(0, many), floor, 0)
	b.figure("one DeleteRequest among 2,000 grants", median(3, 2*time.Second, func(i int) time.Duration {
		return run(&v1alpha1.DeleteRequestList{}, 1, func(int) client.Object {
			return &v1alpha1.DeleteRequest{ObjectMeta: Meta("", user(i)), Spec: v1alpha1.DeleteRequestSpec{User: v1alpha1.ObjectName(user(i))}}
		}, completed)
	}).Seconds(), "s", noGoal)
}

// retirement releases a dead zone's finalizers. `control` runs beside the API server, so there is no delay.
func retirement(b *bench) {
	t := teams{count: 10000, perOrganization: 50}
	release := func(do func()) time.Duration {
		changes := b.watch(b.Control, &v1alpha1.TeamList{})
		defer changes.Stop()
		return timed(func() {
			done := make(chan error, 1)
			go func() { done <- (&bench{}).try(func(*bench) { do() }) }()
			await(changes, t.count, always[client.Object])
			must(<-done)
		})
	}
	b.start(1, false, 0)
	b.create(b.Control, t.count/t.perOrganization, func(i int) client.Object { return Namespace(organization(i)) })
	b.create(b.Control, t.count, func(i int) client.Object {
		team := t.team(i)
		team.SetFinalizers([]string{v1alpha1.FinalizerPrefix + b.zone.Name, "example.com/floor"})
		return team
	})
	floor := release(func() {
		parallel(t.count, func(i int) error { return b.hold(b.Control, t.team(i)) })
	})
	must(b.Controller.Start(b.ctx))
	must(harness.Until(b.ctx, "control", func() error { return b.Controller.Pod().Probe(b.ctx, "/readyz") }))
	b.beside("until the last is released", release(func() {
		must(b.Control.Patch(b.ctx, &v1alpha1.Zone{ObjectMeta: Meta("", b.zone.Name)}, merge(`{"spec":{"retired":true}}`)))
	}), floor, 1.5)
	b.figure("peak memory of control", usage(b.Controller.Pod()).PeakMiB, "MiB", noGoal)
}
