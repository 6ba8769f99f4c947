package main

import (
	"bytes"
	"encoding/csv"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/zone-agent/zone-agent/mappers"
	"github.com/zone-agent/zone-agent/test/property"
)

func TestCommand(t *testing.T) { property.RunSpecs(t, "cmd") }

func file(content string) string {
	path := filepath.Join(GinkgoT().TempDir(), "file.yaml")
	Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

func settingsFrom(args ...string) (found *settings, err error) {
	cmd := withSettings(&cobra.Command{SilenceErrors: true, SilenceUsage: true}, func(_ *cobra.Command, s *settings, _ []string) error {
		found = s
		return nil
	}, zoneFlags, accessFlags)
	cmd.SetArgs(args)
	err = cmd.Execute()
	return found, err
}

var _ = Describe("Settings", func() {
	It("lays flags over variables over the file, and keeps the case and dots of label keys", func() {
		GinkgoT().Setenv("ZONE_AGENT_ZONE", "variable")
		GinkgoT().Setenv("ZONE_AGENT_USER_PREFIX", "variable:")
		s, err := settingsFrom("--zone=flag", "--config", file("\ufeff# Saved on Windows\r\n---\r\nzone: file\r\nuserPrefix: file\r\n---\r\n"+
			"groupPrefix: file\r\nnamespaceLabels: {example.com/Owner: Ops}\r\ngrantableClusterRoles: [{name: admin, maxDuration: 2h}]\r\nreservedGroups: []\r\n"))
		Expect(err).NotTo(HaveOccurred())
		Expect([]string{s.Zone, s.UserPrefix, s.GroupPrefix}).To(Equal([]string{"flag", "variable:", "file"}))
		Expect(s.NamespaceLabels).To(Equal(map[string]string{"example.com/Owner": "Ops"}))
		Expect(s.GrantableClusterRoles).To(ConsistOf(HaveField("MaxDuration.Duration", 2*time.Hour)))
		Expect(s.ReservedGroups).To(BeEmpty())
		Expect(s.Roles).To(Equal([]string{"admin", "edit", "view"}))
	})

	It("reads JSON with the escapes that YAML lacks, as it does in manifests", func() {
		const escaped, text = `"a\/\ud83d\ude00"`, "a/\U0001F600"
		Expect(settingsFrom("--config", file("\ufeff{\"groupPrefix\":"+escaped+"}\r\n"))).To(HaveField("GroupPrefix", text))
		team := `{"apiVersion":"zoneagent.dev/v1alpha1","kind":"Team","metadata":{"name":"a"},"spec":{"displayName":` + escaped + "}}\n"
		Expect(parseManifests("teams.json", []byte(team+team))).To(And(HaveLen(2), HaveEach(HaveField("Object.Spec.DisplayName", BeEquivalentTo(text)))))
	})

	It("has the same defaults in the chart, from which the RBAC follows", func() {
		var values struct{ Config mappers.Config }
		content, err := os.ReadFile("../../config/charts/zone-agent/values.yaml")
		Expect(err).NotTo(HaveOccurred())
		Expect(yaml.Unmarshal(content, &values)).To(Succeed())
		defaults := mappers.DefaultConfig()
		Expect(values.Config).To(Equal(mappers.Config{Roles: defaults.Roles, GrantableClusterRoles: defaults.GrantableClusterRoles, ResourceRequests: defaults.ResourceRequests}))
	})

	DescribeTable("refuses a file, and names the key", func(content, words string) {
		Expect(settingsFrom("--config", file(content))).Error().To(MatchError(ContainSubstring(words)))
	},
		Entry(nil, "roles:", "roles has no value"),
		Entry(nil, "grantableClusterRoles: [{name: a, maxDuration: }]", "grantableClusterRoles[0].maxDuration has no value"),
		Entry(nil, "zoen: east", `unknown key "zoen"`),
		Entry(nil, "Zone: east", `unknown key "Zone"`),
		Entry(nil, "resourceRequests: {alow: [a]}", `unknown key "resourceRequests.alow"`),
		Entry(nil, "roles: admin", "roles: found a string where a list belongs"),
		Entry(nil, "zone: a\n---\nzone: b", "zone is set twice"),
		Entry(nil, "zone: East", `zone: "East" is not a zone name`),
		Entry(nil, "sharingPercent: 101", "sharingPercent: 101"),
		Entry(nil, "membershipAPI: other", "membershipAPI"),
		Entry(nil, "roles: ['*']", "roles"),
		Entry(nil, "userPrefix: 'system:'", "userPrefix"),
		Entry(nil, "reservedNamespaces: ['[']", "reservedNamespaces"),
		Entry(nil, "grantableClusterRoles: [{name: a, maxDuration: soon}]", "grantableClusterRoles"),
		Entry(nil, "resourceRequests: {rules: [{apiGroups: [''], resources: [pods], verbs: [get], resourceNames: []}]}", "would mean all names"),
		Entry("past the limit", strings.Repeat("#", 1<<20+1), "limit of 1 MiB"),
	)

	It("names a variable with a bad value", func() {
		GinkgoT().Setenv("ZONE_AGENT_REMOVALS_ONLY", "maybe")
		Expect(settingsFrom()).Error().To(MatchError(ContainSubstring("ZONE_AGENT_REMOVALS_ONLY")))
	})
})

var _ = Describe("run", func() {
	const usable = "{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: 'https://cluster.invalid'}}]}"
	start := func(args ...string) error {
		root := newRoot()
		root.SetOut(io.Discard)
		root.SetArgs(append([]string{"run", "--zone=east", "--control-kubeconfig", file(usable), "--kubeconfig", file(usable)}, args...))
		return root.Execute()
	}

	It("stops at the start with the name of what is wrong", func() {
		Expect(start("--zone=")).To(MatchError(ContainSubstring("--zone")))
		Expect(start("--zone", strings.Repeat("z", 53))).To(MatchError(ContainSubstring("at most 52")))
		for _, flag := range []string{"kubeconfig", "control-kubeconfig"} {
			for _, path := range []string{"missing.yaml", file(""), file("{not yaml"), file("current-context: nowhere")} {
				Expect(start("--"+flag, path)).To(MatchError(And(HavePrefix(flag), ContainSubstring(path))))
			}
		}
	})
})

var _ = Describe("A user's text", func() {
	DescribeTable("stays text in a spreadsheet", func(cell, expected string) { Expect(asText(cell)).To(Equal(expected)) },
		Entry(nil, "ana@example.com", "ana@example.com"), Entry(nil, "=1+1", "'=1+1"), Entry(nil, "@SUM(A1)", "'@SUM(A1)"), Entry(nil, " +1", "' +1"),
		Entry(nil, "007", "'007"), Entry(nil, "1e5", "'1e5"), Entry(nil, "TRUE", "'TRUE"), Entry(nil, "mar-1", "'mar-1"), Entry(nil, "maria", "maria"),
		Entry(nil, "a;=1+1", "a;'=1+1"), Entry(nil, "2030-01-01", "'2030-01-01"), Entry(nil, "2030-01-01T00:00:00Z", "2030-01-01T00:00:00Z"))

	property.Holds("keeps its cell in CSV, and starts no formula", func(t *rapid.T, g Gomega) {
		rows := rapid.SliceOf(rapid.SliceOfN(rapid.StringMatching(`[-=+@a,;"\t\n ]{0,4}`), 2, 2)).Draw(t, "rows")
		var out bytes.Buffer
		g.Expect(printCSV(&out, []string{"a", "b"}, slices.Values(rows))).To(Succeed())
		table, err := csv.NewReader(&out).ReadAll()
		g.Expect(err).NotTo(HaveOccurred())
		for i, row := range rows {
			for j, cell := range row {
				g.Expect(strings.ReplaceAll(table[i+1][j], "'", "")).To(Equal(cell))
				g.Expect(table[i+1][j]).NotTo(MatchRegexp(`(^|[;\n])\s*[-=+@]`))
			}
		}
	})

	property.Holds("cannot move a terminal's cursor", func(t *rapid.T, g Gomega) {
		g.Expect(strings.ContainsFunc(printable(string(rapid.SliceOf(rapid.Byte()).Draw(t, "text"))), unicode.IsControl)).To(BeFalse())
	})
})
