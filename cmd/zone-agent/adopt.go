package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/controllers/engine"
	"github.com/zone-agent/zone-agent/mappers"
)

// appuioOrganizationLabel says whose a namespace is in an APPUiO zone.
const appuioOrganizationLabel = "appuio.io/organization"

// adoption says which of the objects that organizations ask for are to be handed over.
type adoption struct {
	organization, label string
	selector            labels.Selector
	config              *mappers.Config
}

func newAdopt() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "adopt --zone NAME",
		Short: "Hand existing Groups and namespaces over to the organizations that ask for them",
		Long: "Annotates each unmanaged Group and namespace whose name a Team, an OrganizationMembers or a TenantNamespace asks for.\n" +
			"The agent then takes it over in place. An organization can ask for any name, so read the plan before you confirm it.",
		Example: "  zone-agent adopt --zone east --context east --control-context control\n" +
			"  zone-agent adopt --zone east --context east --control-context control -n acme --confirm",
		Args: cobra.NoArgs,
	}
	organization, confirm := organizationFlag(cmd, "only what this organization asks for"), confirmFlag(cmd)
	selector := cmd.Flags().StringP("selector", "l", "", "only Groups and namespaces with these labels")
	label := cmd.Flags().String("organization-label", appuioOrganizationLabel, "a namespace with this label goes to no other organization than the one that it names")
	return withSettings(cmd, func(cmd *cobra.Command, s *settings, _ []string) error {
		ctx, out := cmd.Context(), cmd.OutOrStdout()
		picked, err := labels.Parse(*selector)
		if err != nil {
			return in("selector", err)
		}
		view, err := s.readZone(ctx)
		if err == nil {
			_, err = view.Zone()
		}
		if err != nil {
			return err
		}
		a := adoption{organization: *organization, label: *label, selector: picked, config: &s.Config}
		changes := a.plan(view, out)
		switch {
		case len(changes) == 0:
			say(out, "Nothing to hand over.")
		case *confirm:
			if err := view.Apply(ctx, func() []engine.Change { return a.plan(view, io.Discard) }); err != nil {
				return err
			}
			say(out, "Handed over %s.", count(len(changes), "object"))
		default:
			before := view.Local()
			view.AssumeChanges(changes)
			result := previewOf(view, before)
			say(out, "Once the agent has run, %s:", count(len(result.Changes), "role or membership change"))
			printLines(out, "  ", result.Changes)
			say(out, onlyAPlan)
		}
		return nil
	}, zoneFlags, accessFlags)
}

// claims returns the organizations that ask for each local name.
func claims(view *engine.Snapshot) map[mappers.Key][]string {
	tenants, claimed := map[string][]*v1alpha1.Tenant{}, map[mappers.Key][]string{}
	sources := view.Sources()
	for _, key := range sources {
		if tenant, ok := view.Get(key).(*v1alpha1.Tenant); ok {
			tenants[tenant.Organization()] = append(tenants[tenant.Organization()], tenant)
		}
	}
	zone, _ := view.Zone()
	for _, key := range sources {
		var name mappers.Key
		switch source := view.Get(key).(type) {
		case mappers.Roster:
			if name = (mappers.Key{Kind: mappers.KindGroup, Name: mappers.GroupName(key)}); mappers.GroupSource(name.Name) != key {
				continue
			}
		case *v1alpha1.TenantNamespace:
			own := tenants[key.Namespace]
			if mappers.CharterProblem(own, key.Namespace) != "" || !mappers.Selects(source, own, zone) {
				continue
			}
			name = mappers.Key{Kind: mappers.KindNamespace, Name: mappers.NamespaceName(own[0], source)}
		default:
			continue
		}
		if !mappers.Terminating(view.Get(key)) && !slices.Contains(claimed[name], key.Namespace) {
			claimed[name] = append(claimed[name], key.Namespace)
		}
	}
	return claimed
}

// plan returns the annotations to write, and says what it takes and what it leaves.
func (a adoption) plan(view *engine.Snapshot, out io.Writer) []engine.Change {
	var changes []engine.Change
	var lines []string
	claimed := claims(view)
	for _, key := range slices.SortedFunc(maps.Keys(claimed), mappers.Key.Compare) {
		obj, organizations := view.Get(key), claimed[key]
		if obj == nil || !a.selector.Matches(labels.Set(obj.GetLabels())) {
			continue
		}
		organization := cmp.Or(a.organization, obj.GetLabels()[a.label], organizations[0])
		if _, stamped := mappers.Owner(obj); stamped || obj.GetAnnotations()[v1alpha1.AdoptAnnotation] == organization ||
			(a.organization != "" && !slices.Contains(organizations, organization)) {
			continue
		}
		if objection := a.objection(obj, organization, organizations); objection != "" {
			lines = append(lines, fmt.Sprintf("leaves %s: %s", key, objection))
			continue
		}
		after := mappers.Copy(obj)
		after.SetAnnotations(labels.Merge(after.GetAnnotations(), map[string]string{v1alpha1.AdoptAnnotation: organization}))
		changes, lines = append(changes, engine.Change{Before: obj, After: after}), append(lines, fmt.Sprintf("hands %s over to %s", key, organization))
	}
	printLines(out, "", lines)
	return changes
}

func (a adoption) objection(obj client.Object, organization string, asking []string) string {
	_, isNamespace := obj.(*corev1.Namespace)
	labelled := obj.GetLabels()[a.label]
	switch earlier := cmp.Or(obj.GetAnnotations()[v1alpha1.AdoptAnnotation], obj.GetLabels()[v1alpha1.OrganizationLabel]); {
	case isNamespace && a.config.ReservesNamespace(obj.GetName()), !isNamespace && a.config.ReservesGroup(obj.GetName()):
		return "the name is reserved"
	case labelled != "" && (labelled != organization || !slices.Contains(asking, labelled)):
		return fmt.Sprintf("%v ask for it, but it is labelled %s=%s", asking, a.label, labelled)
	case earlier != "" && earlier != organization:
		return fmt.Sprintf("it is or was %s's; annotate it yourself to give it to %s", earlier, organization)
	case len(asking) > 1 && a.organization == "" && labelled == "":
		return fmt.Sprintf("%v all ask for it; choose one with -n", asking)
	}
	return ""
}
