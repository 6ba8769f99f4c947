package suite_test

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/creack/pty"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/yaml"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

func review(args ...string) (rows []fleet.Row) {
	GinkgoHelper()
	result := clusters.CLI(append([]string{"access", "-o", "json"}, args...)...)
	Expect(result).To(exit(0))
	Expect(json.Unmarshal([]byte(result.Stdout), &rows)).To(Succeed())
	return rows
}

// signIn returns the flag for a kubeconfig of a user whose context is in the running spec's organization.
func signIn(user string) string {
	credential, err := harness.Certify(user)
	Expect(err).NotTo(HaveOccurred())
	path := file("")
	Expect(control.WriteKubeconfig(path, control.Address, org, credential)).To(Succeed())
	return "--kubeconfig=" + path
}

var _ = Describe("The operator's commands", func() {
	var web string
	var team *v1alpha1.Team
	const ana = "ana@example.com"
	BeforeEach(func() {
		web, team = workspace(ToUser("olga")), Team(org, "devs", ana, "=cmd|' /C calc'!A0", "007")
		grant := Grant(org, "devs", "edit", "web", ToTeam("devs"), ToGroup("/idp/oncall"))
		grant.Spec.Reason, grant.Spec.ExpiresAt = "ticket \"4711\",\n\x1b[2J", At(time.Date(2099, 1, 1, 0, 0, 0, 0, time.UTC))
		create(team, Members(org, ana, "olga"), grant)
		settle()
	})

	It("status shows each zone's health and failures", func() {
		plant(east, group(org+"+taken"))
		create(Team(org, "taken"))
		settle()
		silence(west)
		Eventually(func() string { return clusters.CLI("status").Stdout }).Should(And(
			MatchRegexp(`east +Ready +\S+ +v1\.\S+ +\d+s ago +0s +\d+ +2\n`), MatchRegexp(`west +Silent .* unknown`), ContainSubstring("east: Team/"+org+"/taken is Blocked")))
		var summaries []struct {
			Zone     string
			Ready    bool
			Failures []v1alpha1.Failure
		}
		Expect(yaml.Unmarshal([]byte(clusters.CLI("status", "-o", "yaml", "-n", "another").Stdout), &summaries)).To(Succeed())
		Expect(summaries).To(HaveExactElements(And(HaveField("Ready", true), HaveField("Failures", BeEmpty())), HaveField("Ready", true), HaveField("Ready", false)))
	})

	It("access lists who has what and why, marks what a reviewer must look at, and agrees with the API servers", func() {
		plant(west, binding(web, "by-hand", "view", "User", "eve"))
		eu := ClusterGrant(org, "view", ToUser("auditor"))
		eu.Spec.ZoneSelector = Labelled("region", "eu")
		create(eu, Grant(org, "denied", "cluster-admin", "web", ToUser("mallory")))
		Eventually(func() []fleet.Row { return review("--user", "eve") }).Should(ConsistOf(And(HaveField("Zone", "west"), HaveField("Notes", ConsistOf(fleet.NoteUnmanaged)))))
		settle()

		Expect(review("--user", ana, "--zone", "east")).To(ConsistOf(And(
			HaveField("Namespace", web), HaveField("Role", "edit"), HaveField("Grant", "AccessGrant/"+org+"/devs"), HaveField("Team", "Team/"+org+"/devs"),
			HaveField("Reason", HavePrefix("ticket")), HaveField("Expires", "2099-01-01T00:00:00Z"), HaveField("Confirmed", Not(BeEmpty())), HaveField("Notes", BeEmpty()))))
		rows := review()
		Expect(rows).To(HaveLen(3*5 + 2 + 1))
		Expect(rows).To(ContainElements(
			And(HaveField("User", "/idp/oncall"), HaveField("Notes", ConsistOf(fleet.NoteProviderGroup))), And(HaveField("User", "007"), HaveField("Notes", ConsistOf(fleet.NoteOutsider)))))
		for _, row := range rows {
			// OpenShift refuses the name with the slash, which the review cannot know.
			if zone := map[string]*harness.Zone{"east": east, "north": north, "west": west}[row.Zone]; row.Kind == "User" && !strings.Contains(row.User, "/") {
				Expect(role(zone, row.User, strings.Trim(row.Namespace, "*"))()).To(Equal(row.Role))
			}
		}
		Expect(review("--organization", org)).NotTo(ContainElement(HaveField("User", "auditor")))
		Expect(clusters.CLI("access").Stdout).NotTo(ContainSubstring("\x1b"))

		table, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(clusters.CLI("access", "-o", "csv").Stdout, "\ufeff"))).ReadAll()
		Expect(err).NotTo(HaveOccurred())
		Expect(table).To(And(HaveLen(len(rows)+1), ContainElement(ContainElement("'007")), ContainElement(ContainElement(HavePrefix("'=cmd")))))

		north.Agent.Kill()
		setMembers(team)
		Expect(clusters.CLI("access", "--user", ana)).To(And(exit(1), stderr("stale: zone north"), stderr("/idp/oncall")))
		Expect(clusters.CLI("access", "--user", ana, "--zone", "east")).To(exit(0))
	})

	It("wait names the zones that are behind, offline or blocked, and ends when the last has applied", func() {
		Expect(north.Agent.Pod().Stop()).To(BeZero())
		setMembers(team, "bob")
		Expect(clusters.CLI("wait", "teams.zoneagent.dev/devs", "-n", org, "--timeout=3s")).To(And(oneLine("north (Stopped)"), stdout("north: offline")))
		only := Grant(org, "only", "view", "web", ToUser("carol"))
		only.Spec.ZoneSelector = Only("west")
		create(only)
		Expect(clusters.CLI("wait", "AccessGrant/only", "-n", org, "-o", "json")).To(And(exit(0), HaveField("Stdout", MatchJSON(`[{"zone":"west","reason":"Ready","message":"applied"}]`))))

		restart(north.Agent)
		Expect(clusters.CLI("wait", "team/devs", "--namespace", org)).To(exit(0))
		hasNow(ana, web, "")

		plant(east, group(org+"+taken"))
		create(Team(org, "taken"), Grant(org, "denied", "cluster-admin", "web"))
		settle()
		Expect(clusters.CLI("wait", "team/taken", "-n", org, "--timeout=0")).To(And(oneLine("by east (Blocked)"), stdout("is not the agent's")))
		Expect(clusters.CLI("wait", "accessgrant/denied", "-n", org, "--timeout=0")).To(oneLine("west (Denied)"))
	})

	It("wait redraws its progress on a terminal", func() {
		north.Agent.Kill()
		setMembers(team, "bob")
		command := clusters.Command("wait", "team/devs", "-n", org, "--timeout=0")
		command.Env = append(command.Env, "TERM=xterm")
		Expect(onTerminal(command)).To(MatchRegexp(`\d/3 zones have confirmed\r\n`))
	})

	It("offboard suspends, waits, and lists what it could not remove", func() {
		Expect(clusters.CLI("offboard", "anna@example.com")).To(oneLine("check the spelling"))
		north.Agent.Kill()
		Expect(clusters.CLI("offboard", ana, "--timeout=3s")).To(And(oneLine("north (Pending)"), Not(stdout("Every zone"))))
		restart(north.Agent)
		Expect(clusters.CLI("offboard", ana)).To(And(exit(0), stdout("Every zone has confirmed"), stdout("/idp/oncall")))
		hasNow(ana, web, "")
		Expect(read(control, team).Spec.UserRefs).To(Equal(team.Spec.UserRefs))

		plant(west, binding(web, "by-hand", "view", "User", ana))
		Eventually(func() harness.Result { return clusters.CLI("offboard", ana) }).Should(And(oneLine("1 role could not be removed"), stdout("RoleBinding/"+web+"/by-hand")))
	})

	It("wait and offboard name a zone that has yet to learn that someone has left a team", func() {
		west.Agent.Kill()
		setMembers(team, "bob")
		edit(control, Members(org), func(m *v1alpha1.OrganizationMembers) { m.Spec.UserRefs = nil })
		settle(east, north)
		Expect(clusters.CLI("wait", "accessgrant/devs", "-n", org, "--timeout=0")).To(oneLine("by west (Pending)"))
		Expect(clusters.CLI("offboard", ana, "-n", org, "--timeout=0")).To(And(oneLine("west (Pending)"), stdout("check the spelling")))
		Expect(clusters.CLI("offboard", ana, "--timeout=0")).To(And(oneLine("west (Pending)"), stdout("is suspended")))
		restart(west.Agent)
		settle()
		Expect(clusters.CLI("offboard", ana, "-n", org)).To(oneLine("as every zone has confirmed"))
	})

	It("work within an organization admin's rights", func() {
		create(binding(org, "admins", "zone-agent-organization-admin", "User", "olga"))
		olga := signIn("olga")
		Expect(clusters.CLI("status", olga)).To(oneLine("zone-agent-zone-viewer"))
		Expect(clusters.CLI("status", "--as", "olga")).To(oneLine(`User "olga" cannot list`))
		viewer := clusterBinding(org, "zone-agent-zone-viewer", "User", "olga")
		create(viewer)
		DeferCleanup(func() { remove(viewer) })
		Eventually(func() harness.Result { return clusters.CLI("status", olga) }).Should(exit(0))
		Expect(clusters.CLI("wait", "accessgrant/devs", olga)).To(exit(0))
		Expect(clusters.CLI("access", olga)).To(And(exit(2), oneLine("adds -n ORGANIZATION")))
		Expect(clusters.CLI("access", "-n", org, olga)).To(And(exit(0), stdout(ana), stderr("you may not list")))
		Expect(clusters.CLI("offboard", ana, olga)).To(oneLine("adds -n ORGANIZATION"))
		Expect(clusters.CLI("offboard", ana, "-n", org, olga)).To(exit(0))
		hasNow(ana, web, "")
		hasNow("007", web, "edit")
	})

	It("say in one line what is wrong", func() {
		nobody, wrong := file(""), file("")
		hole, err := harness.NewLink(control.Address)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(hole.Close)
		hole.Set(harness.BlackHole)
		Expect(control.WriteKubeconfig(nobody, hole.Address, "", clientcmdapi.AuthInfo{Token: "x"})).To(Succeed())
		Expect(control.WriteKubeconfig(wrong, control.Address, "", clientcmdapi.AuthInfo{Token: "x"})).To(Succeed())
		for words, args := range map[string][]string{
			"cannot reach the control cluster": {"status", "--kubeconfig", nobody, "--timeout=1s"},
			"does not accept your credential":  {"access", "--kubeconfig", wrong},
			"has no zoneagent.dev CRDs":        {"status", "--kubeconfig", west.Kubeconfig},
			`context "nope" does not exist`:    {"status", "--context", "nope"},
			"Team/" + org + "/dev does not":    {"wait", "team/dev", "-n", org},
			`zones apply no kind "teem"`:       {"wait", "teem/devs"},
			`no Zone "eats"`:                   {"access", "--zone", "eats"},
			`organization "nope" has no`:       {"access", "-n", "nope"},
			"use one of json, yaml":            {"status", "-o", "csv"},
			"reports from another cluster":     {"leave", "--confirm", "--zone", "east", "--kubeconfig", west.Kubeconfig, "--control-kubeconfig", control.Kubeconfig},
		} {
			Expect(clusters.CLI(args...)).To(oneLine(words))
		}
	})

	It("complete names, and run as a kubectl plugin", func() {
		Expect(clusters.CLI("__complete", "wait", "-n", org, "team/")).To(stdout("team/devs\n"))
		Expect(clusters.CLI("__complete", "access", "--zone", "e").Stdout).To(HavePrefix("east\n:"))
		plugins := GinkgoT().TempDir()
		Expect(os.Symlink(clusters.Options.Binary, filepath.Join(plugins, "kubectl-zone_agent"))).To(Succeed())
		command := exec.Command(harness.Tool("kubectl"), "zone-agent", "status")
		command.Env = append(clusters.Command().Env, "PATH="+plugins)
		Expect(harness.Run(command)).To(And(exit(0), stdout("north")))
	})
})

// onTerminal runs a command with a terminal for its output, and returns that.
func onTerminal(command *exec.Cmd) string {
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 24, Cols: 80})
	Expect(err).NotTo(HaveOccurred())
	defer terminal.Close()
	output, _ := io.ReadAll(terminal) // It ends with an error when the command does.
	_ = command.Wait()
	return string(output)
}
