package mappers

import (
	"path"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// clusterIDPlaceholder stands for the asking cluster's ID in the resourceNames of RequestConfig.Rules.
const clusterIDPlaceholder = "<clusterID>"

// Config is the zone's last word on what upstream may ask of it.
type Config struct {
	// Roles are the ClusterRoles that an AccessGrant may name.
	Roles []string `json:"roles"`
	// GrantableClusterRoles are those that a ClusterAccessGrant may name.
	GrantableClusterRoles []GrantableRole `json:"grantableClusterRoles"`
	// ReservedGroups and ReservedNamespaces are patterns of names that are never made or adopted.
	ReservedGroups     []string `json:"reservedGroups"`
	ReservedNamespaces []string `json:"reservedNamespaces"`
	// NamespaceLabels go on the namespaces that the agent makes.
	NamespaceLabels map[string]string `json:"namespaceLabels"`
	// UserPrefix and GroupPrefix are what the zone's authenticator puts before names.
	UserPrefix  string `json:"userPrefix"`
	GroupPrefix string `json:"groupPrefix"`
	// SharingPercent is how much of its free capacity the zone offers.
	SharingPercent int `json:"sharingPercent"`

	// RemovalsOnly applies removals and expiry, and adds nothing.
	RemovalsOnly bool `json:"removalsOnly"`

	ResourceRequests RequestConfig `json:"resourceRequests"`
}

// GrantableRole is a ClusterRole that a ClusterAccessGrant may name.
type GrantableRole struct {
	Name string `json:"name"`
	// MaxDuration, if set, limits the time from a grant's creation to its expiry.
	MaxDuration *metav1.Duration `json:"maxDuration,omitempty"`
}

// RequestConfig says which ResourceRequests a zone accepts, and what they get.
type RequestConfig struct {
	// Allow, unless empty, has patterns for the only cluster IDs to accept.
	Allow []string `json:"allow"`
	// Deny has patterns for cluster IDs to refuse. It outranks Allow.
	Deny  []string            `json:"deny"`
	Rules []rbacv1.PolicyRule `json:"rules"`
}

// DefaultConfig returns the config of a zone that sets nothing.
func DefaultConfig() Config {
	return Config{
		Roles:                 []string{"admin", "edit", "view"},
		GrantableClusterRoles: []GrantableRole{{Name: "view"}},
		ReservedGroups:        []string{"cluster-admins", "dedicated-admins"},
		ReservedNamespaces:    []string{"default", "kube-*", "openshift*"},
		NamespaceLabels:       map[string]string{"pod-security.kubernetes.io/enforce": "baseline"},
		SharingPercent:        30,
		ResourceRequests: RequestConfig{Rules: []rbacv1.PolicyRule{{
			APIGroups:     []string{"metrics.liqo.io"},
			Resources:     []string{"scrape", "scrape/metrics"},
			ResourceNames: []string{clusterIDPlaceholder},
			Verbs:         []string{"get"},
		}}},
	}
}

// ReservesGroup reports whether a Group's name is never made or adopted.
func (c *Config) ReservesGroup(name string) bool { return matchesAny(c.ReservedGroups, name) }

// ReservesNamespace reports whether a namespace's name is never made or adopted.
func (c *Config) ReservesNamespace(name string) bool { return matchesAny(c.ReservedNamespaces, name) }

// matchesAny takes patterns that were checked when the config was read.
func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}
