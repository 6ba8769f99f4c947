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
	fmt.Fprintln(os.Stderr, "error:", printable(strings.Join(strings.Fields(err.Error()), " ")))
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
	root.AddCommand(newRun(), newPrune(), newVersion())
	return root
}
