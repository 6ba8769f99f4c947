package main

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/internal/fleet"
)

// completer returns candidates for a word. A shell has nowhere to show an error, so it returns none.
type completer func(ctx context.Context, cmd *cobra.Command, s *settings, word string) []string

func completeWith(complete completer) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, word string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), 3*time.Second)
		defer cancel()
		s, err := loadSettings(cmd)
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		found := slices.DeleteFunc(complete(ctx, cmd, s, word), func(name string) bool { return !strings.HasPrefix(name, word) || printable(name) != name })
		if len(found) > 0 && strings.HasSuffix(found[0], "/") {
			return found, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		}
		return found, cobra.ShellCompDirectiveNoFileComp
	}
}

func completeContexts(_ context.Context, _ *cobra.Command, s *settings, _ string) []string {
	file, _ := loader(s.Kubeconfig, "").RawConfig()
	return slices.Sorted(maps.Keys(file.Contexts))
}

func completeZones(ctx context.Context, _ *cobra.Command, s *settings, _ string) (names []string) {
	if f, err := s.dialFleet(ctx); err == nil {
		for _, zone := range f.zones {
			names = append(names, zone.Name)
		}
	}
	return names
}

// completeObjects completes KIND/NAME.
func completeObjects(ctx context.Context, cmd *cobra.Command, s *settings, word string) (names []string) {
	kindName, _, hasKind := strings.Cut(word, "/")
	if !hasKind {
		for _, kind := range fleet.Kinds(apis.MembershipOwn) {
			names = append(names, strings.ToLower(string(kind.Name))+"/")
		}
		return names
	}
	f, err := s.dialFleet(ctx)
	if err != nil {
		return nil
	}
	kind, err := findKind(f.membership, kindName)
	if err != nil {
		return nil
	}
	items, _ := fleet.Items(ctx, f.Live, kind.List, client.InNamespace(s.namespaceFor(kind, cmd.Flag("organization").Value.String())))
	for _, obj := range items {
		names = append(names, kindName+"/"+obj.GetName())
	}
	return names
}
