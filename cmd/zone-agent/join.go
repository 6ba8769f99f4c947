package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/cli-runtime/pkg/printers"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/internal/patch"
)

// The life of a token lies between the API server's minimum and the policy's maximum.
const (
	minTokenLife = 10 * time.Minute
	maxTokenLife = 30 * 24 * time.Hour
)

// confinementPolicy is in config/policy/control.
const confinementPolicy = "zone-agent-confinement"

func newJoin() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "join NAME",
		Short: "Make a Zone and its identity, and print its kubeconfig",
		Long: "The kubeconfig holds a token of bounded life, which the agent renews by itself. Run this again for a new token;\n" +
			"deleting the retired Zone ends them all.",
		Example: "  zone-agent join east --label region=eu > east.kubeconfig\n  zone-agent join east --dry-run -o yaml",
		Args:    named("the zone"),
	}
	zoneLabels := cmd.Flags().StringToString("label", nil, "label of the Zone, as key=value; may be repeated")
	server := cmd.Flags().String("server", "", "URL at which the zone reaches the control cluster (default: as in your kubeconfig)")
	life := cmd.Flags().Duration("token-life", maxTokenLife, "life of each token, and so about how long the zone may be cut off")
	dryRun := cmd.Flags().Bool("dry-run", false, "print the manifests instead, without reaching any cluster")
	output := outputFlag(cmd, "yaml", "json")
	return withSettings(cmd, func(cmd *cobra.Command, s *settings, args []string) error {
		if err := cmp.Or(checkZoneName(args[0]), in("label", checkLabels(*zoneLabels))); err != nil {
			return err
		}
		if *life < minTokenLife || *life > maxTokenLife {
			return fmt.Errorf("token-life: %s is not between %s and %s", *life, minTokenLife, maxTokenLife)
		}
		objects := append([]client.Object{&v1alpha1.Zone{ObjectMeta: metav1.ObjectMeta{Name: args[0], Labels: *zoneLabels}}}, fleet.Identity(args[0])...)
		if *dryRun {
			return printManifests(cmd.OutOrStdout(), objects, output.format)
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), readTimeout)
		defer cancel()
		control, err := s.dialFleet(ctx)
		if err != nil {
			return err
		}
		token, err := join(ctx, control.Connection, objects, *life)
		if err != nil {
			return err
		}
		return printKubeconfig(cmd.OutOrStdout(), control.GetConfig(), *server, args[0], token)
	})
}

// join makes the Zone, which comes first, and its identity.
func join(ctx context.Context, control *clustersource.Connection, objects []client.Object, life time.Duration) (string, error) {
	c, zone := client.WithFieldOwner(control.Live, "zone-agent-join"), &v1alpha1.Zone{}
	if err := checkConfinement(ctx, c); err != nil {
		return "", err
	}
	if err := c.Get(ctx, client.ObjectKeyFromObject(objects[0]), zone); client.IgnoreNotFound(err) != nil {
		return "", err
	}
	if zone.Spec.Retired {
		return "", fmt.Errorf("the Zone %q is retired; delete it to use the name again", zone.Name)
	}
	// A new token must not take away the labels of an earlier join.
	zone.Name = objects[0].GetName()
	if _, err := controllerutil.CreateOrPatch(ctx, c, zone, func() error {
		zone.Labels = labels.Merge(zone.Labels, objects[0].GetLabels())
		return nil
	}); err != nil {
		return "", fmt.Errorf("make the Zone: %w", err)
	}
	for _, obj := range objects[1:] {
		apply, err := patch.Whole(c, obj)
		if err == nil {
			_, err = patch.Send(ctx, c, obj, "", apply)
		}
		if err != nil {
			return "", fmt.Errorf("make the zone's identity: %w", err)
		}
	}
	return clustersource.RequestToken(ctx, control, zone.Name, life)
}

// checkConfinement refuses a control cluster in which a zone's credential could edit any object.
func checkConfinement(ctx context.Context, c client.Client) error {
	binding, key := &admissionv1.ValidatingAdmissionPolicyBinding{}, client.ObjectKey{Name: confinementPolicy}
	err := cmp.Or(c.Get(ctx, key, &admissionv1.ValidatingAdmissionPolicy{}), c.Get(ctx, key, binding), c.Get(ctx, client.ObjectKey{Name: fleet.ZoneRole}, &rbacv1.ClusterRole{}))
	if err == nil && (binding.Spec.PolicyName != confinementPolicy || !slices.Contains(binding.Spec.ValidationActions, admissionv1.Deny)) {
		err = errors.New("its binding does not deny")
	} else if !apierrors.IsNotFound(err) {
		return err
	}
	return fmt.Errorf("the admission policy that confines a zone's credential is not in force (%w); install the control chart, or apply config/policy/control", err)
}

func printManifests(out io.Writer, objects []client.Object, format string) error {
	var printer printers.ResourcePrinter = &printers.YAMLPrinter{}
	if format == "json" {
		printer = &printers.JSONPrinter{}
	}
	printer = printers.NewTypeSetter(apis.Scheme()).ToPrinter(printer)
	return each(objects, func(obj client.Object) error { return printer.PrintObj(obj, out) })
}

// printKubeconfig copies from the admin's config how to reach and trust the server, and nothing of the admin's own credential.
func printKubeconfig(out io.Writer, admin *rest.Config, server, zone, token string) error {
	if err := rest.LoadTLSFiles(admin); err != nil {
		return err
	}
	content, err := clientcmd.Write(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"control": {
			Server: cmp.Or(server, admin.Host), CertificateAuthorityData: admin.CAData, TLSServerName: admin.ServerName, InsecureSkipTLSVerify: admin.Insecure,
		}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{zone: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{zone: {Cluster: "control", AuthInfo: zone}},
		CurrentContext: zone,
	})
	if err == nil {
		_, err = out.Write(content)
	}
	return err
}
