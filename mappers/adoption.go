package mappers

import (
	"fmt"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// taken says why a source may not have a local object, which may be nil.
func taken(in Input, source Key, existing Object) string {
	if existing == nil {
		return ""
	}
	owner, stamped := Owner(existing)
	if owner == source {
		return ""
	}
	name := describe(LocalKey(existing))
	if stamped {
		return fmt.Sprintf("%s belongs to another source; choose another name", name)
	}
	organization := organizationOf(in, source)
	switch {
	case organization == "":
		return fmt.Sprintf("%s exists and is not the agent's; delete it or choose another name", name)
	case handedOver(existing, organization), retainedFor(in, existing, organization):
		return ""
	}
	return fmt.Sprintf("%s exists and is not the agent's; choose another name, or have the zone's admin annotate it with %s=%s",
		name, v1alpha1.AdoptAnnotation, organization)
}

func organizationOf(view View, source Key) string {
	if source.Kind == KindTenant {
		if tenant := get[*v1alpha1.Tenant](view, source); tenant != nil {
			return tenant.Organization()
		}
	}
	return source.Namespace
}

func handedOver(obj Object, organization string) bool {
	return obj.GetAnnotations()[v1alpha1.AdoptAnnotation] == organization
}
