package fleet

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/mappers"
)

// Row is one role that one subject has in one place, for one reason.
type Row struct {
	// User is the name of a user, group or service account, as Kind says.
	User string               `json:"user"`
	Kind v1alpha1.SubjectKind `json:"kind"`
	Zone string               `json:"zone"`
	// Namespace is wholeZone for a cluster-wide role.
	Namespace    string `json:"namespace"`
	Role         string `json:"role"`
	Organization string `json:"organization"`
	// Grant is the source of the role, and Team the roster through which it names the user.
	Grant   string `json:"grant"`
	Team    string `json:"team"`
	Reason  string `json:"reason"`
	Expires string `json:"expires"`
	// Confirmed is the time of the zone's last report.
	Confirmed string   `json:"confirmed"`
	Notes     []string `json:"notes"`
}

// wholeZone is the namespace of a cluster-wide role.
const wholeZone = "*"

// What a reviewer should know about a row.
const (
	NoteProviderGroup = "identity-provider group: members unknown"
	NoteOutsider      = "not a member of the organization"
	NoteUnmanaged     = "unmanaged binding: no revocation reaches it"
	NoteStale         = "stale: the zone has not confirmed"
	NoteEnding        = "being revoked"
	NoteBlocked       = "blocked: may be applied in part"
)

// Review lists who has which role where.
type Review struct {
	*State
	Zones []v1alpha1.Zone
	Now   time.Time
	// User and Organization, if set, limit the rows.
	User, Organization string
	// ProviderGroups collects, while rows are limited to a User, the groups that might hold them.
	ProviderGroups sets.Set[string]

	suspended  sets.Set[string]
	stale      sets.Set[string]
	members    map[string]sets.Set[string]
	tenants    map[string][]*v1alpha1.Tenant
	namespaces map[string][]*v1alpha1.TenantNamespace
	owned      map[*v1alpha1.TenantNamespace]map[string]string
}

// giver is what the kinds that give roles have in common.
type giver struct {
	kind         mappers.Kind
	source       v1alpha1.Placed
	organization string
	subjects     []v1alpha1.Subject
	role         v1alpha1.RoleName
	terms        v1alpha1.GrantTerms
	// namespaces are names of the organization's TenantNamespaces. Without any, the role is cluster-wide.
	namespaces []string
}

func (r *Review) prepare() {
	r.ProviderGroups, r.suspended, r.stale = sets.New[string](), sets.New[string](), sets.New[string]()
	r.members, r.tenants = map[string]sets.Set[string]{}, map[string][]*v1alpha1.Tenant{}
	r.namespaces, r.owned = map[string][]*v1alpha1.TenantNamespace{}, map[*v1alpha1.TenantNamespace]map[string]string{}
	for _, user := range All[*v1alpha1.User](r.State, mappers.KindUser) {
		if user.Spec.Suspended {
			r.suspended.Insert(user.Username())
		}
	}
	for _, tenant := range All[*v1alpha1.Tenant](r.State, mappers.KindTenant) {
		r.tenants[tenant.Organization()] = append(r.tenants[tenant.Organization()], tenant)
	}
	for _, namespace := range All[*v1alpha1.TenantNamespace](r.State, mappers.KindTenantNamespace) {
		r.namespaces[namespace.Namespace] = append(r.namespaces[namespace.Namespace], namespace)
	}
	for i := range r.Zones {
		if !r.Target.Reached(&r.Zones[i], r.Now).Done() {
			r.stale.Insert(r.Zones[i].Name)
		}
	}
}

func (r *Review) givers() []giver {
	var all []giver
	for _, g := range All[*v1alpha1.AccessGrant](r.State, mappers.KindAccessGrant) {
		all = append(all, giver{mappers.KindAccessGrant, g, g.Namespace, g.Spec.Subjects, g.Spec.Role, g.Spec.GrantTerms, g.Spec.Namespaces})
	}
	for _, t := range All[*v1alpha1.Tenant](r.State, mappers.KindTenant) {
		all = append(all, giver{
			kind: mappers.KindTenant, source: t, organization: t.Organization(), subjects: t.Spec.TenantAdmins,
			role: mappers.TenantAdminRole, namespaces: []string{v1alpha1.AllNamespaces},
		})
	}
	for _, g := range All[*v1alpha1.ClusterAccessGrant](r.State, mappers.KindClusterAccessGrant) {
		all = append(all, giver{kind: mappers.KindClusterAccessGrant, source: g, subjects: g.Spec.Subjects, role: g.Spec.ClusterRole, terms: g.Spec.GrantTerms})
	}
	for _, request := range All[*v1alpha1.ResourceRequest](r.State, mappers.KindResourceRequest) {
		all = append(all, giver{
			kind: mappers.KindResourceRequest, source: request, organization: request.Namespace,
			subjects: []v1alpha1.Subject{{Kind: v1alpha1.SubjectUser, Name: request.Spec.ClusterIdentity.ClusterID}},
			role:     v1alpha1.RoleName(mappers.RequestName(mappers.KeyOf(mappers.KindResourceRequest, request))),
		})
	}
	return all
}

// Rows yields the rows source by source. It holds only one source's people at a time.
func (r *Review) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		r.prepare()
		for _, g := range r.givers() {
			if people := r.people(g); len(people) > 0 && !r.granted(g, people, yield) {
				return
			}
		}
		for _, namespace := range All[*v1alpha1.TenantNamespace](r.State, mappers.KindTenantNamespace) {
			if !r.unmanaged(namespace, yield) {
				return
			}
		}
	}
}

// granted yields a row for each of the people in each place where a zone gives, or may still give, the role.
func (r *Review) granted(g giver, people []Row, yield func(Row) bool) bool {
	grant, expires := mappers.KeyOf(g.kind, g.source).String(), ""
	if g.terms.ExpiresAt != nil {
		expires = formatTime(mappers.End(g.terms))
	}
	entries, holders, covered := entriesOf(g.source), Holders(g.source), r.covered(g)
	for i := range r.Zones {
		zone := &r.Zones[i]
		notes, gives := r.standing(g, zone, entries[zone.Name], slices.Contains(holders, zone.Name))
		if !gives {
			continue
		}
		confirmed := confirmedAt(zone)
		for _, namespace := range r.places(g, covered, zone.Name) {
			for _, row := range people {
				row.Zone, row.Namespace, row.Role, row.Confirmed = zone.Name, namespace, string(g.role), confirmed
				row.Grant, row.Reason, row.Expires, row.Notes = grant, g.terms.Reason, expires, append(slices.Clip(row.Notes), notes...)
				if !yield(row) {
					return false
				}
			}
		}
	}
	return true
}

// standing says whether a zone gives a source's role, and what to note about that.
func (r *Review) standing(g giver, zone *v1alpha1.Zone, entry v1alpha1.ZoneEntry, holds bool) (notes []string, gives bool) {
	current := entry.ObservedGeneration == g.source.GetGeneration()
	ending := mappers.Terminating(g.source) || mappers.Lapsed(g.terms, r.Now) || !mappers.Selects(g.source, r.tenants[g.organization], zone)
	switch {
	// Finalizer first: without it the zone has given nothing.
	case !holds, current && entry.State != v1alpha1.StateReady && entry.State != v1alpha1.StateBlocked:
		return nil, false
	case ending:
		notes = append(notes, NoteEnding)
	case current && entry.State == v1alpha1.StateBlocked:
		notes = append(notes, NoteBlocked)
	}
	if r.stale.Has(zone.Name) {
		notes = append(notes, NoteStale)
	}
	return notes, true
}

func (r *Review) covered(g giver) []*v1alpha1.TenantNamespace {
	if slices.Contains(g.namespaces, v1alpha1.AllNamespaces) {
		return r.namespaces[g.organization]
	}
	var covered []*v1alpha1.TenantNamespace
	for _, name := range slices.Compact(slices.Sorted(slices.Values(g.namespaces))) {
		if namespace, ok := r.Get(mappers.Key{Kind: mappers.KindTenantNamespace, Namespace: g.organization, Name: name}).(*v1alpha1.TenantNamespace); ok {
			covered = append(covered, namespace)
		}
	}
	return covered
}

// places returns the names that the covered namespaces have in a zone.
func (r *Review) places(g giver, covered []*v1alpha1.TenantNamespace, zone string) []string {
	if len(g.namespaces) == 0 {
		return []string{wholeZone}
	}
	var places []string
	for _, namespace := range covered {
		if r.owned[namespace] == nil {
			r.owned[namespace] = map[string]string{}
			for _, entry := range namespace.Status.Zones {
				// A zone that has let go of a terminating namespace leaves its entry behind.
				if !mappers.Terminating(namespace) || slices.Contains(Holders(namespace), entry.Name) {
					r.owned[namespace][entry.Name] = entry.OwnedNamespace
				}
			}
		}
		if name := r.owned[namespace][zone]; name != "" {
			places = append(places, name)
		}
	}
	return places
}

func confirmedAt(zone *v1alpha1.Zone) string {
	if zone.Status.HeartbeatTime.IsZero() {
		return ""
	}
	return formatTime(zone.Status.HeartbeatTime.Time.Time)
}

// StillGiving returns the sources and unmanaged bindings that name the User for one of an organization's
// TenantNamespaces, whatever the zones have made of them, but for those to leave out.
func (r *Review) StillGiving(organization, namespace string, leaveOut func(client.Object) bool) []string {
	r.prepare()
	var sources []string
	for _, g := range r.givers() {
		covers := g.organization == organization && mappers.Covers(g.namespaces, namespace)
		if (!covers && g.kind != mappers.KindClusterAccessGrant) || mappers.Terminating(g.source) || mappers.Lapsed(g.terms, r.Now) || leaveOut(g.source) {
			continue
		}
		for _, row := range r.people(g) {
			sources = append(sources, mappers.KeyOf(g.kind, g.source).String()+" through "+cmp.Or(row.Team, "a User subject"))
		}
	}
	if source, ok := r.Get(mappers.Key{Kind: mappers.KindTenantNamespace, Namespace: organization, Name: namespace}).(*v1alpha1.TenantNamespace); ok {
		r.unmanaged(source, func(row Row) bool {
			if row.User == r.User {
				sources = append(sources, "the unmanaged "+row.Grant+" in "+row.Zone)
			}
			return true
		})
	}
	return sources
}
