package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/controllers/engine"
	"github.com/zone-agent/zone-agent/mappers"
)

// preview is what the agent would do.
type preview struct {
	Changes           []shift  `json:"changes"`
	CreatedNamespaces []string `json:"createdNamespaces"`
	DeletedNamespaces []string `json:"deletedNamespaces"`
	// Writes is the number of local objects that would be made, changed or deleted.
	Writes int `json:"writes"`
	// Problems are the sources that the zone would block, deny or apply only in part.
	Problems    []v1alpha1.Failure `json:"problems"`
	HeldOrphans int                `json:"heldOrphans"`
}

func newDiff() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff --zone NAME [-f FILE]",
		Short: "Show who would gain or lose what in a zone",
		Long: "Runs the agent's own planner on the control cluster as it is, with any manifests laid over it, and writes nothing.\n" +
			"It plans with the config that the zone's agent has reported, but for the settings that you give.\n" +
			"Exits 0 for no changes, 1 for changes and 2 on an error.",
		Example: "  zone-agent diff --zone east --context east --control-context control\n" +
			"  zone-agent diff --zone east --context east --control-context control -f teams/",
		Args: cobra.NoArgs, Annotations: map[string]string{errorsExitWith2: ""},
	}
	files := cmd.Flags().StringArrayP("filename", "f", nil, "manifests to preview: a file, a folder, or - for standard input; may be repeated")
	organization := organizationFlag(cmd, "namespace of the manifests that name none (default: the context's)")
	output, timeout := outputFlag(cmd, "json", "yaml"), cmd.Flags().Duration("timeout", readTimeout, "how long to try to read")
	return withSettings(cmd, func(cmd *cobra.Command, s *settings, _ []string) error {
		manifests, err := readManifests(*files, cmd.InOrStdin())
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), *timeout)
		defer cancel()
		view, err := s.readZone(ctx)
		if err != nil {
			return err
		}
		if err := assume(view, cmd.ErrOrStderr(), manifests, s, *organization); err != nil {
			return err
		}
		if _, err := view.Zone(); err != nil {
			return err
		}
		result := previewOf(view, view.Local())
		if output.format != "" {
			err = printData(cmd.OutOrStdout(), output.format, result)
		} else if result.print(cmd.OutOrStdout()); result.Writes == 0 {
			say(cmd.OutOrStdout(), "No changes in zone %s.", s.Zone)
		}
		if err == nil && result.Writes > 0 {
			return exitCode(1)
		}
		return err
	}, zoneFlags, accessFlags)
}

// previewOf runs the planner, and compares its result with the zone as it was.
func previewOf(v *engine.Snapshot, before []client.Object) preview {
	forecast := v.Simulate()
	after := v.Local()
	had, has := namespacesIn(before), namespacesIn(after)
	touched := map[mappers.Key]client.Object{}
	for _, obj := range slices.Concat(before, after) {
		if key := mappers.LocalKey(obj); reflect.DeepEqual(touched[key], obj) {
			delete(touched, key)
		} else {
			touched[key] = obj
		}
	}
	p := preview{
		Changes: shifts(before, after), CreatedNamespaces: sets.List(has.Difference(had)), DeletedNamespaces: sets.List(had.Difference(has)),
		Writes: len(touched), Problems: []v1alpha1.Failure{}, HeldOrphans: forecast.Held,
	}
	for _, key := range slices.SortedFunc(maps.Keys(forecast.Verdicts), mappers.Key.Compare) {
		if verdict := forecast.Verdicts[key]; verdict.Failed() || verdict.State == v1alpha1.StateDenied {
			p.Problems = append(p.Problems, v1alpha1.Failure{Kind: string(key.Kind), Namespace: key.Namespace, Name: key.Name, State: verdict.State, Message: verdict.Message})
		}
	}
	return p
}

func namespacesIn(objects []client.Object) sets.Set[string] {
	names := sets.New[string]()
	for _, obj := range objects {
		if _, ok := obj.(*corev1.Namespace); ok {
			names.Insert(obj.GetName())
		}
	}
	return names
}

func (p preview) print(out io.Writer) {
	printLines(out, "", p.Changes)
	printLines(out, "creates namespace ", p.CreatedNamespaces)
	printLines(out, "deletes, with its workloads, namespace ", p.DeletedNamespaces)
	if p.Writes > 0 && len(p.Changes)+len(p.CreatedNamespaces)+len(p.DeletedNamespaces) == 0 {
		say(out, "%s would change, and nobody gains or loses a role.", count(p.Writes, "object"))
	}
	for _, problem := range p.Problems {
		say(out, "warning: %s", describeFailure(problem))
	}
	if p.HeldOrphans > 0 {
		say(out, "warning: the orphan hold keeps the access of %s; see `zone-agent prune`", count(p.HeldOrphans, "missing source"))
	}
}

func describeFailure(f v1alpha1.Failure) string {
	state := string(f.State)
	if f.State == v1alpha1.StateReady {
		state = "applied in part"
	}
	return fmt.Sprintf("%s is %s: %s", mappers.Key{Kind: mappers.Kind(f.Kind), Namespace: f.Namespace, Name: f.Name}, state, f.Message)
}
