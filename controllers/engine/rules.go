package engine

import (
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/zone-agent/zone-agent/mappers"
)

// permission is one verb on one thing. Unlike a rule, it can be compared.
type permission struct{ verb, group, resource, name, url string }

func permissions(rules []rbacv1.PolicyRule) []permission {
	var all []permission
	first := func(values []string) string { return strings.Join(values, "") }
	for _, rule := range rules {
		for _, one := range validation.BreakdownRule(rule) {
			all = append(all, permission{first(one.Verbs), first(one.APIGroups), first(one.Resources), first(one.ResourceNames), first(one.NonResourceURLs)})
		}
	}
	return all
}

func (p permission) rule() rbacv1.PolicyRule {
	rule := rbacv1.PolicyRule{Verbs: []string{p.verb}}
	if p.url != "" {
		rule.NonResourceURLs = []string{p.url}
		return rule
	}
	rule.APIGroups, rule.Resources = []string{p.group}, []string{p.resource}
	if p.name != "" {
		rule.ResourceNames = []string{p.name}
	}
	return rule
}

func (p permission) String() string {
	resource := p.resource
	if p.group != "" {
		resource += "." + p.group
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s%s %s", p.verb, p.url, resource, p.name))
}

// uncovered returns the permissions of rules that limit does not give.
func uncovered(rules, limit []rbacv1.PolicyRule) []permission {
	// Exact matches go first, because Covers is quadratic in the names of a large tenant's namespaces.
	granted := permissions(limit)
	var wide []rbacv1.PolicyRule
	for _, p := range granted {
		if p.name == "" || strings.Contains(p.verb+p.group+p.resource, "*") {
			wide = append(wide, p.rule())
		}
	}
	return slices.DeleteFunc(mappers.Subtract(permissions(rules), granted), func(p permission) bool {
		covered, _ := validation.Covers(wide, []rbacv1.PolicyRule{p.rule()})
		return covered
	})
}

// commonRules returns rules that allow no more than either list: one of the lists itself, if it can.
func commonRules(a, b []rbacv1.PolicyRule) []rbacv1.PolicyRule {
	onlyA, onlyB := uncovered(a, b), uncovered(b, a)
	switch {
	case len(onlyA) == 0:
		return a
	case len(onlyB) == 0:
		return b
	}
	inA := mappers.Subtract(permissions(a), onlyA)
	inB := mappers.Subtract(mappers.Subtract(permissions(b), onlyB), inA)
	var common []rbacv1.PolicyRule
	for _, p := range append(inA, inB...) {
		common = append(common, p.rule())
	}
	return common
}
