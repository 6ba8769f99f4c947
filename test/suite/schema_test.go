package suite_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/zone-agent/zone-agent/test/harness"
)

func manifestOf(kind, name, spec string) string {
	return fmt.Sprintf("apiVersion: zoneagent.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: %s\n", kind, name, spec)
}

var _ = Describe("The schema", func() {
	apply := func(kind, name, spec string) harness.Result {
		return control.Kubectl("apply", "-n", org, "-f", file(manifestOf(kind, name, spec)))
	}

	It("refuses bad specs at kubectl apply, and says the mend", func() {
		grant := func(subject string) string { return "{role: view, namespaces: [web], subjects: [" + subject + "]}" }
		for _, bad := range [][4]string{
			{"Zone", strings.Repeat("z", 53), "{}", "at most 52 characters"},
			{"Zone", "a.b", "{}", "no dots"},
			{"AccessGrant", "g", grant("{kind: Teem, name: a}"), "supported values"},
			{"AccessGrant", "g", grant("{kind: Team}"), "give the subject a name"},
			{"AccessGrant", "g", grant("{kind: Team, name: Devs+1}"), "by its metadata.name"},
			{"AccessGrant", "g", grant("{kind: Organization, name: other}"), "remove its name"},
			{"AccessGrant", "g", grant("{kind: ServiceAccount, name: bot}"), "give a namespace"},
			{"AccessGrant", "g", grant("{kind: Team, name: a, organization: other}"), "only a ClusterAccessGrant"},
			{"AccessGrant", "g", "{role: view, namespaces: ['web*']}", "patterns do not work"},
			{"AccessGrant", "g", "{role: view, namespaces: [web], expiresAt: '2030-01-01t00:00:00z'}", "expiresAt"},
			{"AccessGrant", "g", "{role: view, namespaces: [web], zoneSelector: {matchExpressions: [{key: a, operator: In}]}}", "give values with In"},
			{"AccessGrant", "g", "{role: view, namespaces: [web], zoneSelector: {matchLabels: {'a b': c}}}", "must be a label key"},
			{"ClusterAccessGrant", "g", "{clusterRole: view, subjects: [{kind: Team, name: a}]}", "give an organization"},
			{"Tenant", "t", "{tenantAdminNamespaceName: a, namespaceQuota: {cpu: '1e999999999'}}", "namespaceQuota"},
			{"Tenant", "t", "{tenantAdminNamespaceName: a, namespaceQuota: {gpu: 1}}", "as in a ResourceQuota"},
			{"Tenant", "t", "{tenantAdminNamespaceName: a, namespaceQuota: {a/b/c: 1}}", "as in a ResourceQuota"},
			{"TenantNamespace", "tn", "{existing: true, deletionPolicy: Delete}", "never deleted"},
			{"ResourceRequest", "r", "{clusterIdentity: {clusterID: 'system:admin'}}", "DNS label"},
			{"OperationRequest", "o", "{action: Promote, user: a, namespace: web, role: Owner}", `"Grant", "Update", "Deprive"`},
			{"OperationRequest", "o", "{action: Grant, user: a, namespace: web, role: Root}", `"Owner", "Manager", "Developer"`},
			{"OperationRequest", "o", "{action: Grant, user: a, namespace: web}", "give a role"},
		} {
			Expect(apply(bad[0], bad[1], bad[2])).To(And(exit(1), stderr(bad[3])))
		}
	})

	It("keeps what names and commands things as it was", func() {
		for _, change := range [][3]string{
			{"Tenant", "{tenantAdminNamespaceName: a}", "{tenantAdminNamespaceName: b}"},
			{"Tenant", "{tenantAdminNamespaceName: a}", "{tenantAdminNamespaceName: a, requireNamespacePrefix: false}"},
			{"TenantNamespace", "{}", "{name: other}"},
			{"TenantNamespace", "{}", "{existing: true}"},
			{"ResourceRequest", "{clusterIdentity: {clusterID: a}}", "{clusterIdentity: {clusterID: b}}"},
			{"OperationRequest", "{action: Deprive, user: a, namespace: web}", "{action: Deprive, user: b, namespace: web}"},
			{"DeleteRequest", "{user: a}", "{user: b}"},
		} {
			Expect(apply(change[0], org, change[1])).To(exit(0))
			Expect(apply(change[0], org, change[2])).To(stderr("immutable"))
		}
	})

	It("applies from the plain folders and from the kustomize bases", func() {
		for cluster, folders := range map[*harness.Plane][]string{control: {"crd", "policy/control"}, west.Plane: {"policy/zone"}} {
			for _, folder := range folders {
				Expect(cluster.Kubectl("apply", "--dry-run=server", "-f", harness.Path("config", folder))).To(exit(0))
			}
		}
		Expect(control.Kubectl("apply", "--dry-run=server", "-k", harness.Path("config/kustomize/control"))).To(exit(0))
		Expect(west.Kubectl("apply", "--dry-run=server", "-k", harness.Path("config/kustomize/zone"))).To(exit(0))
	})
})
