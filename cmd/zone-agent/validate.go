package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"path"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/mappers"
)

// validate returns the first bad value, under the name of its key.
func (s *settings) validate() error {
	return cmp.Or(
		in("zone", optional(s.Zone, checkZoneName)),
		in("membershipAPI", checkMembership(s.MembershipAPI)),
		in("ownNamespace", optional(s.OwnNamespace, problems(validation.IsDNS1123Label))),
		in("credentialSecret", optional(s.CredentialSecret, problems(validation.IsDNS1123Subdomain))),
		in("metricsBindAddress", checkAddress(s.MetricsBindAddress)),
		in("healthProbeBindAddress", checkAddress(s.HealthProbeBindAddress)),
		in("operationExpiry", checkPositive(&s.OperationExpiry)),
		in("deleteExpiry", checkPositive(&s.DeleteExpiry)),
		in("requestRetention", checkPositive(&s.RequestRetention)),
		in("roles", each(s.Roles, checkRoleName)),
		in("grantableClusterRoles", checkGrantable(s.GrantableClusterRoles)),
		in("reservedGroups", each(s.ReservedGroups, checkPattern)),
		in("reservedNamespaces", each(s.ReservedNamespaces, checkPattern)),
		in("namespaceLabels", checkLabels(s.NamespaceLabels)),
		in("userPrefix", optional(s.UserPrefix, checkPrefix)),
		in("groupPrefix", optional(s.GroupPrefix, checkPrefix)),
		in("sharingPercent", checkPercent(s.SharingPercent)),
		in("resourceRequests.allow", each(s.ResourceRequests.Allow, checkPattern)),
		in("resourceRequests.deny", each(s.ResourceRequests.Deny, checkPattern)),
		in("resourceRequests.rules", each(s.ResourceRequests.Rules, checkRule)),
	)
}

func in(key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", key, err)
}

func optional(value string, check func(string) error) error {
	if value == "" {
		return nil
	}
	return check(value)
}

func each[T any](items []T, check func(T) error) error {
	for _, item := range items {
		if err := check(item); err != nil {
			return err
		}
	}
	return nil
}

// problems adapts one of Kubernetes' own checks.
func problems(check func(string) []string) func(string) error {
	return func(value string) error {
		if found := check(value); len(found) > 0 {
			return fmt.Errorf("%q: %s", value, found[0])
		}
		return nil
	}
}

func checkZoneName(name string) error {
	if len(name) > v1alpha1.MaxZoneNameLength || len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("%q is not a zone name: use at most %d lower-case letters, digits and dashes", name, v1alpha1.MaxZoneNameLength)
	}
	return nil
}

func checkMembership(api apis.MembershipAPI) error {
	if api != apis.MembershipOwn && api != apis.MembershipAPPUiO {
		return fmt.Errorf("%q is neither %s nor %s", api, apis.MembershipOwn, apis.MembershipAPPUiO)
	}
	return nil
}

func checkAddress(address string) error {
	if _, _, err := net.SplitHostPort(address); err != nil && address != "0" {
		return fmt.Errorf("%q is neither host:port nor 0", address)
	}
	return nil
}

func checkPositive(span *metav1.Duration) error {
	if span != nil && span.Duration <= 0 {
		return fmt.Errorf("%s is not a positive duration", span.Duration)
	}
	return nil
}

func checkPercent(percent int) error {
	if percent < 0 || percent > 100 {
		return fmt.Errorf("%d is not between 0 and 100", percent)
	}
	return nil
}

func checkRoleName(name string) error {
	if name == "" || strings.Contains(name, "*") {
		return fmt.Errorf("%q is not the name of one ClusterRole", name)
	}
	return problems(content.IsPathSegmentName)(name)
}

func checkGrantable(roles []mappers.GrantableRole) error {
	listed := map[string]bool{}
	return each(roles, func(role mappers.GrantableRole) error {
		if listed[role.Name] {
			return fmt.Errorf("%q is listed twice", role.Name)
		}
		listed[role.Name] = true
		return cmp.Or(checkRoleName(role.Name), in("maxDuration", checkPositive(role.MaxDuration)))
	})
}

func checkPattern(pattern string) error {
	if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
		return fmt.Errorf("%q is not a name or a pattern such as kube-*", pattern)
	}
	return nil
}

func checkLabels(labels map[string]string) error {
	return each(slices.Sorted(maps.Keys(labels)), func(key string) error {
		if key == v1alpha1.ManagedByLabel || key == "kubernetes.io/metadata.name" || strings.HasPrefix(key, v1alpha1.GroupVersion.Group+"/") {
			return fmt.Errorf("%q is set by zone-agent or Kubernetes", key)
		}
		return cmp.Or(problems(content.IsLabelKey)(key), problems(content.IsLabelValue)(labels[key]))
	})
}

func checkPrefix(prefix string) error {
	if problem := mappers.Unusable(prefix, prefix); problem != "" {
		return errors.New(problem)
	}
	return nil
}

func checkRule(rule rbacv1.PolicyRule) error {
	onResources := len(rule.APIGroups) > 0 && len(rule.Resources) > 0 && len(rule.NonResourceURLs) == 0
	onURLs := len(rule.NonResourceURLs) > 0 && len(rule.APIGroups)+len(rule.Resources)+len(rule.ResourceNames) == 0
	switch {
	case len(rule.Verbs) == 0 || (!onResources && !onURLs):
		return errors.New("each rule needs verbs, and either apiGroups and resources or nonResourceURLs")
	case rule.ResourceNames != nil && len(rule.ResourceNames) == 0:
		return errors.New("an empty resourceNames would mean all names; list some, or leave the key out")
	}
	return nil
}
