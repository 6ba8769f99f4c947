package fleet

import (
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// Suspend suspends a User, and leaves the server's answer in it.
func Suspend(ctx context.Context, c client.Client, user *v1alpha1.User) error {
	before := user.DeepCopy()
	user.Spec.Suspended = true
	if err := c.Patch(ctx, user, client.MergeFrom(before)); err != nil {
		return fmt.Errorf("suspend User %s: %w", user.Name, err)
	}
	return nil
}

// UserNamed returns the User with a username, a suspended one first, or else the one of that name, or nil.
func UserNamed(users []*v1alpha1.User, name string) *v1alpha1.User {
	for _, test := range []func(*v1alpha1.User) bool{
		func(u *v1alpha1.User) bool { return u.Username() == name && u.Spec.Suspended },
		func(u *v1alpha1.User) bool { return u.Username() == name },
		func(u *v1alpha1.User) bool { return u.Name == name },
	} {
		if i := slices.IndexFunc(users, test); i >= 0 {
			return users[i]
		}
	}
	return nil
}
