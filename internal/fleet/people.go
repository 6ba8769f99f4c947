package fleet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/mappers"
)

// people returns a row, with no place yet, for each subject of a giver that the review asks for.
func (r *Review) people(g giver) []Row {
	var rows []Row
	seen := sets.New[v1alpha1.Subject]()
	for _, subject := range g.subjects {
		roster, isRoster := mappers.RosterKey(subject, g.organization)
		row := Row{User: subject.Name, Kind: subject.Kind, Organization: cmp.Or(g.organization, roster.Namespace), Notes: []string{}}
		switch {
		case seen.Has(subject), r.Organization != "" && row.Organization != r.Organization:
		case isRoster:
			rows = append(rows, r.membersOf(roster)...)
		case subject.Kind == v1alpha1.SubjectUser:
			if r.wanted(subject.Name) {
				if g.kind != mappers.KindResourceRequest {
					row.Notes = r.noteOutsider(row.Organization, subject.Name)
				}
				rows = append(rows, row)
			}
		case subject.Kind == v1alpha1.SubjectGroup:
			if mappers.Unusable(subject.Name, subject.Name) != "" {
				break
			}
			row.Notes = []string{NoteProviderGroup}
			if r.ProviderGroups.Insert(subject.Name); r.User == "" {
				rows = append(rows, row)
			}
		default:
			if row.User = string(subject.Namespace) + "/" + subject.Name; r.User == "" || r.User == row.User {
				rows = append(rows, row)
			}
		}
		seen.Insert(subject)
	}
	return rows
}

func (r *Review) wanted(username string) bool {
	return (r.User == "" || r.User == username) && !r.suspended.Has(username) && mappers.Unusable(username, username) == ""
}

func (r *Review) membersOf(key mappers.Key) []Row {
	roster, ok := r.Get(key).(mappers.Roster)
	if !ok {
		return nil
	}
	var names []string
	for _, member := range roster.Members() {
		if r.wanted(member.Name) {
			names = append(names, member.Name)
		}
	}
	slices.Sort(names)
	var rows []Row
	for _, name := range slices.Compact(names) {
		row := Row{User: name, Kind: v1alpha1.SubjectUser, Organization: key.Namespace, Team: key.String(), Notes: r.noteOutsider(key.Namespace, name)}
		if mappers.Terminating(roster) {
			row.Notes = append(row.Notes, NoteEnding)
		}
		rows = append(rows, row)
	}
	return rows
}

func (r *Review) noteOutsider(organization, username string) []string {
	members, known := r.members[organization]
	if !known {
		if roster, ok := r.Get(mappers.GroupSource(organization)).(mappers.Roster); ok {
			members = sets.New(memberNames(roster.Members())...)
		}
		r.members[organization] = members
	}
	if organization != "" && !members.Has(username) {
		return []string{NoteOutsider}
	}
	return []string{}
}

// unmanaged yields a row for each subject that the zones have found in a namespace's other RoleBindings.
func (r *Review) unmanaged(namespace *v1alpha1.TenantNamespace, yield func(Row) bool) bool {
	for _, entry := range namespace.Status.Zones {
		if entry.UnmanagedCount == 0 {
			continue
		}
		index := slices.IndexFunc(r.Zones, func(zone v1alpha1.Zone) bool { return zone.Name == entry.Name })
		if index < 0 {
			continue
		}
		for _, row := range r.unmanagedPeople(&r.Zones[index], entry) {
			row.Zone, row.Namespace, row.Organization, row.Confirmed = entry.Name, entry.OwnedNamespace, namespace.Namespace, confirmedAt(&r.Zones[index])
			if row.Notes = append(row.Notes, NoteUnmanaged); r.stale.Has(entry.Name) {
				row.Notes = append(row.Notes, NoteStale)
			}
			if !yield(row) {
				return false
			}
		}
	}
	return true
}

func (r *Review) unmanagedPeople(zone *v1alpha1.Zone, entry v1alpha1.TenantNamespaceEntry) []Row {
	var config mappers.Config
	_ = json.Unmarshal([]byte(zone.Status.Config), &config) // Without a config there is no prefix to take off.
	var rows []Row
	for _, access := range entry.Unmanaged {
		found := []Row{{User: access.Name, Kind: access.Kind}}
		switch source := mappers.GroupSource(access.Name); {
		case access.Kind == v1alpha1.SubjectUser:
			found[0].User = strings.TrimPrefix(access.Name, config.UserPrefix)
		case access.Kind == v1alpha1.SubjectGroup && r.Get(source) != nil:
			found = append(found, r.membersOf(source)...)
		case access.Kind == v1alpha1.SubjectGroup:
			found[0].Notes = []string{NoteProviderGroup}
			r.ProviderGroups.Insert(access.Name)
		}
		for _, row := range found {
			if row.Role, row.Grant = access.Role, "RoleBinding/"+entry.OwnedNamespace+"/"+access.Binding; r.User == "" || r.User == row.User {
				rows = append(rows, row)
			}
		}
	}
	// Anyone may be among those that the entry has no room for.
	if rest := int(entry.UnmanagedCount) - len(entry.Unmanaged); rest > 0 {
		rows = append(rows, Row{User: fmt.Sprintf("(%d more)", rest), Notes: []string{"not listed: read the namespace's RoleBindings"}})
	}
	return rows
}
