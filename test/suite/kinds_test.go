package suite_test

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	userv1 "github.com/openshift/api/user/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

// mirrored describes a kind to the specs of the rules. In each organization, its
// source gives access to a user who is named like that organization.
type mirrored struct {
	kind, resource, localResource string
	// needs are the other sources that it takes.
	needs func(org string) []client.Object
	// source also names any others, where the kind has a list of people.
	source func(org, name string, others ...string) client.Object
	// local is the object that names the user, as someone else might have made it.
	local  func(org string) client.Object
	action func(org string) action
}

const sourceName = "web"

func nothing(string) []client.Object { return nil }

func users(first string, others []string) []v1alpha1.Subject {
	subjects := []v1alpha1.Subject{ToUser(first)}
	for _, name := range others {
		subjects = append(subjects, ToUser(name))
	}
	return subjects
}

func listPods(namespace string) action {
	return action{Namespace: namespace, Verb: "list", Resource: "pods"}
}

func group(name string, users ...string) *userv1.Group {
	return &userv1.Group{ObjectMeta: Meta("", name), Users: users}
}

var mirroredKinds = []mirrored{{
	kind: "Team", resource: "teams", localResource: "groups", needs: nothing,
	source: func(org, name string, others ...string) client.Object { return Team(org, name, append(others, org)...) },
	local:  func(org string) client.Object { return group(org+"+"+sourceName, "stranger") },
	action: func(string) action { return listPods("default") },
}, {
	kind: "OrganizationMembers", resource: "organizationmembers", localResource: "groups", needs: nothing,
	source: func(org, _ string, others ...string) client.Object { return Members(org, append(others, org)...) },
	local:  func(org string) client.Object { return group(org, "stranger") },
	action: func(string) action { return listPods("default") },
}, {
	kind: "ResourceRequest", resource: "resourcerequests", localResource: "clusterrolebindings", needs: nothing,
	source: func(org, name string, _ ...string) client.Object { return ResourceRequest(org, name, org) },
	local: func(org string) client.Object {
		name := "zone-agent:request:" + org + ":" + sourceName
		return clusterBinding(name, name, "User", "stranger")
	},
	action: func(org string) action {
		return action{Verb: "get", Group: "metrics.liqo.io", Resource: "scrape", Name: org}
	},
}, {
	kind: "Tenant", resource: "tenants", localResource: "clusterrolebindings",
	needs: func(org string) []client.Object { return []client.Object{TenantNamespace(org, "web")} },
	source: func(org, name string, others ...string) client.Object {
		tenant := Tenant(org, users(org, others)...)
		if name != sourceName {
			tenant.Name = name
		}
		return tenant
	},
	local: func(org string) client.Object {
		return clusterBinding(org+"-tenant-admin-rolebinding", org+"-tenant-admin-role", "User", "stranger")
	},
	action: func(org string) action { return action{Verb: "get", Resource: "namespaces", Name: org + "-web"} },
}, {
	kind: "TenantNamespace", resource: "tenantnamespaces", localResource: "rolebindings",
	needs: func(org string) []client.Object { return []client.Object{Tenant(org, ToUser(org))} },
	source: func(org, name string, _ ...string) client.Object {
		namespace := TenantNamespace(org, name)
		namespace.Spec.Name = "web"
		return namespace
	},
	local: func(org string) client.Object {
		return binding(org+"-web", "zone-agent:tenant-admins", "admin", "User", "stranger")
	},
	action: func(org string) action { return listPods(org + "-web") },
}, {
	kind: "AccessGrant", resource: "accessgrants", localResource: "rolebindings",
	needs: func(org string) []client.Object { return []client.Object{Tenant(org), TenantNamespace(org, "web")} },
	source: func(org, name string, others ...string) client.Object {
		return Grant(org, name, "view", "web", users(org, others)...)
	},
	local: func(org string) client.Object {
		return binding(org+"-web", "zone-agent:grant:web:view", "view", "User", "stranger")
	},
	action: func(org string) action { return listPods(org + "-web") },
}, {
	kind: "ClusterAccessGrant", resource: "clusteraccessgrants", localResource: "clusterrolebindings", needs: nothing,
	source: func(org, name string, others ...string) client.Object {
		if name == sourceName {
			name = org
		}
		return ClusterGrant(name, "view", users(org, others)...)
	},
	local: func(org string) client.Object {
		return clusterBinding("zone-agent:grant:"+org+":view", "view", "User", "stranger")
	},
	action: func(string) action { return listPods("") },
}}

// prepare makes all that a source in the organization needs, and returns the sources among that.
func (m mirrored) prepare(org, name string) []client.Object {
	// A Group gives something only where it is bound.
	if m.localResource == "groups" {
		for _, groupName := range []string{org, org + "+" + name} {
			plant(east, binding("default", "for-"+groupName, "view", "Group", groupName))
		}
	}
	needs := m.needs(org)
	create(needs...)
	return needs
}

// give creates the running spec's source, and waits for its access.
func (m mirrored) give() client.Object {
	m.prepare(org, sourceName)
	source := m.source(org, sourceName)
	create(source)
	settle()
	m.expect(true)
	return source
}

func (m mirrored) has(org string) func() (bool, error) { return can(east, org, m.action(org)) }

func (m mirrored) expect(access bool) {
	GinkgoHelper()
	Eventually(m.has(org)).Should(Equal(access))
}

// holders are the zones in which the source gives access.
func (m mirrored) holders() []*harness.Zone {
	if m.localResource == "groups" {
		return []*harness.Zone{east, north}
	}
	return zones
}

// told returns what the source's author is told of east.
func (m mirrored) told(source client.Object) func() string {
	return func() string {
		if placed, ok := source.(v1alpha1.Placed); ok {
			e := entry(east, placed)()
			return string(e.State) + ": " + e.Message
		}
		return strings.Join(slices.DeleteFunc(events(source)(), func(line string) bool {
			return !strings.HasPrefix(line, "Warning") || !strings.Contains(line, "zone east")
		}), "\n")
	}
}
