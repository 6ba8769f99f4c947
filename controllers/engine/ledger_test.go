package engine

import (
	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/zone-agent/zone-agent/mappers"
)

var _ = ginkgo.Describe("The ledger", func() {
	ginkgo.It("is not left behind by a source that is deleted while it awaits another", func() {
		l := newLedger()
		l.enqueue = func(*record, urgency) {}
		begin := func(key mappers.Key) *record {
			l.wake(&kind{Kind: Kind{Upstream: Upstream{Name: key.Kind}}}, key, news)
			return l.begin(key)
		}
		team, grant := begin(mappers.Key{Kind: mappers.KindTeam, Name: "devs"}), begin(mappers.Key{Kind: mappers.KindAccessGrant, Name: "devs"})
		Expect(l.await(grant, []mappers.Key{team.key})).To(BeTrue())
		l.finish(grant, outcome{})
		l.finish(begin(grant.key), outcome{applied: true, concluded: true, gone: true})
		l.finish(team, outcome{applied: true, concluded: true})
		Expect(l.progress(nil).behind).To(BeZero())
	})
})
