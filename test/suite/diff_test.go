package suite_test

import (
	"encoding/json"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	userv1 "github.com/openshift/api/user/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/mappers"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

func rightsIn(zone *harness.Zone) []mappers.Right {
	lists := []client.ObjectList{&rbacv1.RoleBindingList{}, &rbacv1.ClusterRoleBindingList{}}
	if zone.OpenShift {
		lists = append(lists, &userv1.GroupList{})
	}
	var all []client.Object
	for _, list := range lists {
		items, err := fleet.Items(ctx, zone, list)
		Expect(err).NotTo(HaveOccurred())
		all = append(all, items...)
	}
	return mappers.Rights(all)
}

var _ = Describe("The commands for one zone", func() {
	var web string
	var team *v1alpha1.Team
	BeforeEach(func() {
		web, team = workspace(ToUser("olga")), Team(org, "devs", "ana", "bob")
		create(team, Grant(org, "devs", "edit", "web", ToTeam("devs")))
		settle()
	})

	It("diff predicts exactly what the agents then do, and writes nothing", func() {
		pullRequest := "\ufeff# A pull request\r\n---\r\n" + strings.ReplaceAll(strings.Join([]string{
			manifestOf("Team", "devs", "{userRefs: [{name: bob}, {name: carol}]}"),
			manifestOf("TenantNamespace", "api", ""),
			"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: unrelated}\n",
			manifestOf("AccessGrant", "devs", "{role: view, namespaces: ['*'], subjects: [{kind: Team, name: devs}, {kind: Group, name: oncall}]}"),
			manifestOf("AccessGrant", "root", "{role: cluster-admin, namespaces: [web], subjects: [{kind: User, name: eve}]}"),
			manifestOf("User", "olga", "{suspended: true}"),
		}, "---\n"), "\n", "\r\n")
		path := file(pullRequest)
		Expect(west.CLI("diff")).To(And(exit(0), stdout("No changes")))
		Expect(west.CLI("diff", "-n", org, "-f", filepath.Dir(path))).To(And(exit(1),
			stdout("ana loses edit in "+web+"\n"), stdout("carol gains view in "+org+"-api\n"), stdout("creates namespace "+org+"-api"), stdout("/root is Denied")))

		type prediction struct {
			Changes []struct {
				Change string
				mappers.Right
			}
		}
		predicted, before := map[*harness.Zone]*prediction{east: {}, west: {}}, map[*harness.Zone][]mappers.Right{}
		for zone, p := range predicted {
			before[zone] = rightsIn(zone)
			command := zone.Command("diff", "-n", org, "-f", "-", "-o", "json")
			command.Stdin = strings.NewReader(pullRequest)
			Expect(json.Unmarshal([]byte(harness.Run(command).Stdout), p)).To(Succeed())
			Expect(rightsIn(zone)).To(Equal(before[zone]))
		}
		Expect(read(control, team).Generation).To(BeEquivalentTo(1))

		Expect(control.Kubectl("apply", "-n", org, "-f", path)).To(exit(0))
		settle()
		for zone, p := range predicted {
			split := map[string][]mappers.Right{}
			for _, change := range p.Changes {
				split[change.Change] = append(split[change.Change], change.Right)
			}
			after := rightsIn(zone)
			Expect(split["loss"]).To(And(Not(BeEmpty()), ConsistOf(mappers.Subtract(before[zone], after))))
			Expect(split["gain"]).To(And(Not(BeEmpty()), ConsistOf(mappers.Subtract(after, before[zone]))))
			Expect(zone.CLI("diff", "-n", org, "-f", path)).To(exit(0))
		}
	})

	It("diff shows what a stopped agent has yet to do, and names what is wrong with a manifest", func() {
		east.Agent.Kill()
		setMembers(team, "bob")
		Expect(east.CLI("diff")).To(And(exit(1), stdout("ana loses edit in "+web), stdout("ana leaves group "+org+"+devs")))
		for words, content := range map[string]string{
			`unknown field "spec.users"`: manifestOf("Team", "devs", "{users: [ana]}"),
			"spec.subjects[0].kind":      manifestOf("AccessGrant", "g", "{role: view, namespaces: [web], subjects: [{kind: Teem, name: a}]}"),
			`no kind "Teem"`:             manifestOf("Teem", "devs", "{}"),
			"is in both":                 manifestOf("Team", "devs", "{}") + "---\n" + manifestOf("Team", "devs", "{}"),
			"hold no object":             "# nothing\n",
			"line 2":                     "a: b\n  c: d\n",
		} {
			Expect(east.CLI("diff", "-f", file(content))).To(And(exit(2), oneLine(words)))
		}
		Expect(east.CLI("diff", "-f", "missing.yaml")).To(And(exit(2), oneLine("missing.yaml")))
	})

	It("adopt hands over in bulk what organizations ask for, but nothing reserved, contested or labelled as another's", func() {
		other := newOrganization()
		create(Tenant(other))
		labelled := Namespace(org + "-theirs")
		labelled.Labels = map[string]string{"appuio.io/organization": "someone-else"}
		for _, namespace := range []client.Object{Namespace(org + "-a"), Namespace("old-" + org), Namespace("shared-" + org), labelled} {
			plant(east, namespace)
		}
		plant(east, group(org+"+ops", "stranger"))
		create(Team(org, "ops", "ana"), TenantNamespace(org, "a"), TenantNamespace(org, "theirs"), named(TenantNamespace(org, "old"), "old-"+org, true),
			named(TenantNamespace(org, "system"), "kube-system", true), named(TenantNamespace(org, "shared"), "shared-"+org, true), named(TenantNamespace(other, "shared"), "shared-"+org, true))
		settle()
		Expect(east.CLI("adopt")).To(And(exit(0), stdout("stranger leaves group"), stdout("olga gains admin in old-"+org), stdout("Nothing was changed"),
			stdout("leaves Namespace/kube-system: the name is reserved"), stdout("all ask for it"), stdout("labelled appuio.io/organization=someone-else")))
		Expect(read(east, Namespace(org+"-a")).Annotations).To(BeEmpty())

		Expect(east.CLI("adopt", "--confirm")).To(stdout("Handed over 3 objects"))
		expectRole("olga", org+"-a", "admin", east)
		expectRole("olga", "old-"+org, "admin", east)
		Eventually(membersOf(east, org+"+ops")).Should(Equal([]string{"ana"}))
		for _, name := range []string{"kube-system", "shared-" + org, labelled.Name} {
			Expect(role(east, "olga", name)()).To(BeEmpty())
		}
		Expect(read(east, Namespace(org+"-a")).Labels).NotTo(HaveKey("pod-security.kubernetes.io/enforce"))
	})

	It("leave refuses while an agent runs, even a cut-off one, and then removes the access before the finalizers", func() {
		east.Link.Set(harness.Cut)
		Expect(east.CLI("leave", "--confirm")).To(oneLine("an agent runs"))
		east.Agent.Kill()
		Expect(east.CLI("leave")).To(And(exit(0), stdout("ana loses edit in "+web), stdout("Nothing was changed")))
		Expect(east.CLI("leave", "--zone=eats")).To(oneLine(`no Zone "eats"`))
		expectRole("ana", web, "edit", east)

		Expect(east.CLI("leave", "--confirm")).To(exit(0))
		expectRole("ana", web, "", east)
		expectRetained(web)
		Expect(membersOf(east, org+"+devs")()).To(BeNil())
		Expect(finalizers(team)()).To(ConsistOf(finalizerOf(north), finalizerOf(west)))
		Expect(entry(east, Tenant(org))()).To(BeZero())
	})

	It("leave --keep-access leaves the access unmanaged", func() {
		west.Agent.Kill()
		Expect(west.CLI("leave", "--keep-access", "--confirm")).To(exit(0))
		Expect(finalizers(team)()).NotTo(ContainElement(finalizerOf(west)))
		expectRole("ana", web, "edit", west)
		kept := read(west, binding(web, "zone-agent:grant:devs:edit:"+org+"+devs", "", "", ""))
		Expect(kept.Annotations).To(BeEmpty())
		Expect(kept.Labels).To(BeEmpty())
	})
})
