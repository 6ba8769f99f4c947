// Command bench times zone-agent beside the floor: a bare parallel client that
// makes only the necessary writes. It rewrites the table and the chart in docs/.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
	"time"

	userv1 "github.com/openshift/api/user/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/test/harness"
)

const usualDelay = 40 * time.Millisecond

type scenario struct {
	name, title string
	run         func(*bench)
}

var scenarios = []scenario{
	{"teams-1k", "1,000 teams", repeated(teams{count: 1000, perOrganization: 50, delay: usualDelay, syncGoal: 1.5, backlogGoal: 10}.run)},
	{"teams-10k", "10,000 teams", repeated(teams{count: 10000, perOrganization: 50, delay: usualDelay, syncGoal: 1.25, backlogGoal: 5, full: true}.run)},
	{"appuio-10k", "10,000 teams in appuio.io", repeated(teams{
		count: 10000, perOrganization: 50, delay: usualDelay, syncGoal: 1.25, backlogGoal: 5, full: true, api: apis.MembershipAPPUiO,
	}.run)},
	{"one-organization", "2,000 teams in one organization", teams{count: 2000, perOrganization: 2000, delay: usualDelay}.run},
	{"tiny-organizations", "2,000 organizations of one team", teams{count: 2000, perOrganization: 1, delay: usualDelay}.run},
	{"far", "2,000 teams, 200 ms away", teams{count: 2000, perOrganization: 50, delay: 200 * time.Millisecond}.run},
	{"grants-500", "200 namespaces, 500 grants", grants{organizations: 10, namespaces: 20, teams: 10, grants: 50}.run},
	{"grants-5k", "2,000 namespaces, 5,000 grants", repeated(grants{organizations: 100, namespaces: 20, teams: 10, grants: 50, goal: 1.5}.run)},
	{"one-team", "One team in 2,000 grants", grants{organizations: 1, namespaces: 200, teams: 1, grants: 2000}.run},
	{"whole-zone", "ResourceRequests and ClusterAccessGrants", wholeZone},
	{"requests", "Requests", requests},
	{"retirement", "Retiring a zone with 10,000 finalizers", retirement},
	{"offers", "500 nodes, 20,000 pods", offers},
	{"commands-1k", "Commands: 1,000 teams, 500 grants, 10 Zones", commands{organizations: 20, zones: 10}.run},
	{"commands-10k", "Commands: 10,000 teams, 5,000 grants, 100 Zones", commands{organizations: 200, zones: 100, goal: 2}.run},
	{"recovery", "Waiting and recovery, 1,000 teams", recovery},
	{"agents-1", "Control cluster: 1 agent, 500 teams", load(1)},
	{"agents-5", "Control cluster: 5 agents, 500 teams", load(5)},
	{"agents-20", "Control cluster: 20 agents, 500 teams", load(20)},
}

var (
	profile = flag.Bool("profile", false, "write a CPU profile of each first sync to bin/")
	rounds  = flag.Int("rounds", 3, "how often to run the scenarios whose first sync has a goal")
)

// repeated has each row show the round with the median ratio or, without a floor, the worst value.
func repeated(run func(*bench)) func(*bench) {
	return func(b *bench) {
		var all [][]row
		for range max(*rounds, 1) {
			run(b)
			all, b.rows = append(all, b.rows), nil
		}
		for i := range all[0] {
			slices.SortFunc(all, func(x, y []row) int { return cmp.Compare(x[i].score(), y[i].score()) })
			chosen := all[len(all)-1][i]
			if chosen.Floor > 0 {
				chosen = all[len(all)/2][i]
				chosen.Least, chosen.Most = all[0][i].score(), all[len(all)-1][i].score()
			}
			b.rows = append(b.rows, chosen)
		}
	}
}

func main() {
	only := flag.String("only", "", "run only the scenarios whose names match this regular expression")
	flag.Parse()
	if err := run(*only); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(only string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	must(apiutil.AddToProtobufScheme(userv1.Install)) // As the agent reads them.
	picked, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	must(os.Setenv("CGO_ENABLED", "0")) // As it is released.
	binary, err := harness.Build("zone-agent-bench")
	if err != nil {
		return err
	}
	for _, s := range scenarios {
		if !picked.MatchString(s.name) {
			continue
		}
		fmt.Printf("\n%s (%s)\n", s.title, s.name)
		b := &bench{ctx: ctx, name: s.name, binary: binary}
		if err := b.try(s.run); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		if err := save(s.name, b.rows); err != nil {
			return err
		}
	}
	return publish()
}
