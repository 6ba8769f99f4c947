package suite_test

import (
	"os"
	"os/exec"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	appuiov1 "github.com/zone-agent/zone-agent/apis/appuio/v1"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

// page returns the shell blocks of a task page, for the running spec's organization instead of acme.
func page(name string) []string {
	return captures("(?s)```sh\n(.*?)```", strings.ReplaceAll(contentOf("docs", "tasks", name+".md"), "acme", org))
}

// shell runs blocks as an admin would who has a context for each cluster, and returns their output.
func shell(blocks ...string) string {
	GinkgoHelper()
	Expect(blocks).NotTo(BeEmpty())
	dir, config := GinkgoT().TempDir(), clientcmdapi.NewConfig()
	for name, plane := range map[string]*harness.Plane{"control": control, "east": east.Plane} {
		own, err := clientcmd.LoadFromFile(plane.Kubeconfig)
		Expect(err).NotTo(HaveOccurred())
		config.Clusters[name], config.AuthInfos[name] = own.Clusters["cluster"], own.AuthInfos["user"]
		config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	}
	config.CurrentContext = "control"
	Expect(clientcmd.WriteToFile(*config, dir+"/kubeconfig")).To(Succeed())
	Expect(os.Symlink(clusters.Options.Binary, dir+"/zone-agent")).To(Succeed())
	command := exec.Command("sh", "-ec", strings.Join(blocks, "\n"))
	command.Dir, command.Env = dir, clusters.Command().Env
	command.Env = append(command.Env, "HOME="+dir, "KUBECONFIG="+dir+"/kubeconfig", "PATH="+dir+":"+harness.Tool("")+":"+os.Getenv("PATH"))
	result := harness.Run(command)
	Expect(result.Err()).To(Succeed())
	return result.Stdout
}

var _ = Describe("The task pages", func() {
	const ana, bob = "ana@example.com", "bob@example.com"
	var web string
	BeforeEach(func() {
		web = org + "-web"
		shell(page("onboarding")...)
		DeferCleanup(func() { remove(clusterBinding(org+"-admins", "", "", "")) })
		expectRole(ana, web, "edit")
		settle()
	})

	It("onboard an organization, review its access, and offboard a member", func() {
		expectRole("olga@example.com", web, "admin")
		Expect(shell(append(page("access-review"), "cat review.csv")...)).To(ContainSubstring(ana + ",User,west," + web + ",edit"))
		Expect(shell(page("offboarding")...)).To(ContainSubstring("Every zone has confirmed"))
		expectRole(ana, web, "")
		expectRole(bob, web, "")
	})

	It("give on-call access for two hours, and end it early", func() {
		blocks := page("on-call")
		Expect(shell(blocks[0])).To(ContainSubstring("accessgrant.zoneagent.dev/on-call created"))
		Expect(time.Until(read(control, Grant(org, "on-call", "", "")).Spec.ExpiresAt.Time.Time)).To(BeNumerically("~", 2*time.Hour, 10*time.Minute))
		hasNow(bob, web, "admin")
		shell(blocks[1:]...)
		hasNow(bob, web, "edit")
	})

	It("feed Teams from an identity provider", func() {
		Expect(control.Kubectl("apply", "-f", file("{apiVersion: zoneagent.dev/v1alpha1, kind: Team, metadata: {namespace: "+org+", name: old, labels: {fed-by: idp}}}"))).To(exit(0))
		Expect(shell(page("identity-provider")...)).To(ContainSubstring(bob + " loses edit in " + web))
		hasNow(bob, web, "")
		hasNow("carol@example.com", web, "edit")
		Eventually(now(control, Team(org, "old"))).Should(BeNil())
	})

	It("move a zone from APPUiO's agent", func() {
		deleteEverything()
		east.Agent.Kill()
		theirs := &appuiov1.Team{ObjectMeta: Meta(org, "ops")}
		create(theirs)
		theirs.Status.ResolvedUserRefs = Refs(ana)
		Expect(control.Status().Update(ctx, theirs)).To(Succeed())
		made, blocks := plant(east, group(org+"+ops", ana)), page("appuio")
		Expect(shell(blocks[:len(blocks)-1]...)).To(ContainSubstring("hands Group/" + org + "+ops over to " + org))
		restart(east.Agent, "--membership-api=appuio.io")
		Eventually(finalizers(theirs)).Should(ConsistOf("agent.appuio.io/group-zone-east"))
		Eventually(now(east, made)).Should(HaveField("ObjectMeta.Annotations", HaveKey("zoneagent.dev/source")))
		Expect(shell(blocks[len(blocks)-1])).To(ContainSubstring(org + "+ops"))
		Expect(read(east, made).UID).To(Equal(made.UID))
		remove(theirs)
		Eventually(now(control, theirs)).Should(BeNil())
	})
})
