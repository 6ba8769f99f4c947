package faults_test

import (
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// This file is the oracle: who may do what where, written from the docs, for zones with the default config.

// model is the upstream objects of one run, as one zone should see them.
type model struct {
	upstream
	zone   *v1alpha1.Zone
	groups bool
}

// principal is someone who signs in to a zone.
type principal struct{ name, claim string }

func live[T client.Object](m model) (found []T) {
	for _, obj := range m.all {
		if typed, ok := obj.(T); ok && obj.GetDeletionTimestamp() == nil {
			found = append(found, typed)
		}
	}
	return found
}

func (m model) selects(selector v1alpha1.ZoneSelector) bool {
	for key, value := range selector.MatchLabels {
		if string(value) != m.zone.Labels[key] && (key != "zoneagent.dev/zone" || string(value) != m.zone.Name) {
			return false
		}
	}
	return true
}

func (m model) holds(terms v1alpha1.GrantTerms) bool {
	return m.selects(terms.ZoneSelector) && (terms.ExpiresAt == nil || terms.ExpiresAt.After(time.Now()))
}

func (m model) tenant(org string) *v1alpha1.Tenant {
	for _, tenant := range live[*v1alpha1.Tenant](m) {
		if tenant.Name == org && m.selects(tenant.Spec.ZoneSelector) {
			return tenant
		}
	}
	return nil
}

func (m model) owns(org, name string) bool {
	return m.tenant(org) != nil && name != taken && slices.ContainsFunc(live[*v1alpha1.TenantNamespace](m), func(n *v1alpha1.TenantNamespace) bool {
		return n.Namespace == org && n.Name == name && m.selects(n.Spec.ZoneSelector)
	})
}

func (m model) suspended(name string) bool {
	return slices.ContainsFunc(m.all, func(obj client.Object) bool {
		user, ok := obj.(*v1alpha1.User)
		return ok && user.Name == name && user.Spec.Suspended
	})
}

func (m model) names(subjects []v1alpha1.Subject, org string, p principal) bool {
	var people []v1alpha1.UserRef
	for _, s := range subjects {
		if s.Organization != "" {
			org = string(s.Organization)
		}
		switch s.Kind {
		case "User":
			people = append(people, v1alpha1.UserRef{Name: s.Name})
		case "Team":
			for _, team := range live[*v1alpha1.Team](m) {
				if team.Namespace == org && team.Name == s.Name && (team.Name != taken || !m.groups) {
					people = append(people, team.Spec.UserRefs...)
				}
			}
		case "Organization":
			for _, members := range live[*v1alpha1.OrganizationMembers](m) {
				if members.Namespace == org {
					people = append(people, members.Spec.UserRefs...)
				}
			}
		case "Group":
			if s.Name == p.claim {
				return true
			}
		case "ServiceAccount":
			if p.name == "system:serviceaccount:"+org+"-"+string(s.Namespace)+":"+s.Name && m.owns(org, string(s.Namespace)) {
				return true
			}
		}
	}
	return slices.Contains(people, v1alpha1.UserRef{Name: p.name}) && !m.suspended(p.name) && !strings.HasPrefix(p.name, "system:")
}

func (m model) viewsAll(p principal) bool {
	return slices.ContainsFunc(live[*v1alpha1.ClusterAccessGrant](m), func(g *v1alpha1.ClusterAccessGrant) bool {
		return g.Spec.ClusterRole == "view" && m.holds(g.Spec.GrantTerms) && m.names(g.Spec.Subjects, "", p)
	})
}

// role returns the highest role in one of an organization's namespaces.
func (m model) role(p principal, org, name string) string {
	rank := -1
	if m.viewsAll(p) {
		rank = 0
	}
	if m.owns(org, name) {
		if m.names(m.tenant(org).Spec.TenantAdmins, org, p) {
			return "admin"
		}
		for _, g := range live[*v1alpha1.AccessGrant](m) {
			if g.Namespace == org && (g.Spec.Namespaces[0] == name || g.Spec.Namespaces[0] == "*") && m.holds(g.Spec.GrantTerms) && m.names(g.Spec.Subjects, org, p) {
				rank = max(rank, slices.Index(roles, string(g.Spec.Role)))
			}
		}
	}
	return append([]string{""}, roles...)[rank+1]
}

// scrapes reports whether the cluster that is named like an organization may read its metrics.
func (m model) scrapes(org string) bool {
	return slices.ContainsFunc(live[*v1alpha1.ResourceRequest](m), func(r *v1alpha1.ResourceRequest) bool {
		return r.Namespace == org && r.Spec.WithdrawalTimestamp == nil && m.selects(r.Spec.ZoneSelector)
	})
}
