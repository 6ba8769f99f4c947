// Command zone-agent mirrors teams and access from a control cluster into a zone.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // For kubeconfigs with the OIDC auth provider.
)

func main() { os.Exit(execute()) }

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.

	command, err := newRoot().ExecuteContextC(ctx)
	var result exitCode
	switch {
	case err == nil:
		return 0
	case errors.As(err, &result):
		return int(result)
	}
	fmt.Fprintln(os.Stderr, "error:", printable(strings.Join(strings.Fields(strings.ReplaceAll(strings.TrimSpace(err.Error()), "\n", "; ")), " ")))
	if _, ok := command.Annotations[errorsExitWith2]; ok {
		return 2
	}
	return 1
}

// exitCode ends a command that has already said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// errorsExitWith2 annotates a command for which exit status 1 is an answer.
const errorsExitWith2 = "errorsExitWith2"

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "zone-agent",
		Short:         "Mirror teams and access from a control cluster into Kubernetes and OpenShift zones",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl zone-agent"}
	}
	// kubectl asks a program of this name to complete a plugin's arguments.
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl_complete-") {
		root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, os.Args[1:]...))
	}
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Services:", newRun(), newControl())
	group("With the control cluster:", newJoin(), newStatus(), newAccess(), newWait(), newOffboard())
	group("With the control cluster and one zone:", newDiff(), newAdopt(), newPrune(), newLeave())
	root.AddCommand(newVersion())
	return root
}
