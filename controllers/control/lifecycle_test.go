package control

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/test/property"
)

func TestControl(t *testing.T) { property.RunSpecs(t, "control") }

var _ = Describe("A request's life cycle", func() {
	created := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	deadline := created.Add(3 * time.Minute)

	property.Holds("never starts late, never leaves its end, and is collected a retention after it", func(t *rapid.T, g Gomega) {
		var status v1alpha1.RequestStatus
		var ended *v1alpha1.RequestStatus
		now := created
		for _, seconds := range rapid.SliceOf(rapid.IntRange(0, 100)).Draw(t, "pauses") {
			now = now.Add(time.Duration(seconds) * time.Second)
			if status.StartTime == nil {
				status = enter(status, expire(rapid.SampledFrom([]outcome{notYet("", ""), started(), refused("", "")}).Draw(t, "check"), deadline, now), now)
			} else {
				status = enter(status, rapid.SampledFrom([]outcome{waiting([]fleet.Standing{{Zone: "east"}}), completed("", "")}).Draw(t, "run"), now)
			}
			g.Expect(status.StartTime == nil || status.StartTime.Time.Time.Before(deadline)).To(BeTrue())
			g.Expect(status.Phase == v1alpha1.PhasePending && !now.Before(deadline)).To(BeFalse())
			if ended == nil && status.Finished() {
				ended = status.DeepCopy()
				g.Expect(status.WaitingFor).To(BeEmpty())
				g.Expect(due(status, deadline, time.Hour)).To(BeTemporally("==", now.Add(time.Hour)))
			}
			if ended != nil {
				g.Expect(status).To(Equal(*ended))
			}
		}
	})

	It("lets a request without a deadline start at any time, and sleeps while one runs", func() {
		status := enter(v1alpha1.RequestStatus{}, expire(started(), time.Time{}, created.AddDate(1, 0, 0)), created)
		Expect(status.Phase).To(Equal(v1alpha1.PhaseProcessing))
		Expect(due(status, deadline, time.Hour)).To(BeZero())
	})
})
