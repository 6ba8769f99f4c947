package controllers

import (
	"fmt"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appuiov1 "github.com/zone-agent/zone-agent/apis/appuio/v1"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
)

// packedRoster is what a zone needs of a Team or an OrganizationMembers, in less than half the memory.
type packedRoster struct {
	kind reflect.Type
	// metadata is in protobuf, without labels and annotations.
	metadata []byte
	// names has each member's name, followed by nameEnd.
	names clustersource.Compressed
}

// nameEnd is in no name, because JSON decodes to valid UTF-8.
const nameEnd = "\xff"

// parts returns a roster's metadata, and the list of members that counts.
func parts(roster client.Object) (*metav1.ObjectMeta, *[]v1alpha1.UserRef) {
	switch r := roster.(type) {
	case *v1alpha1.Team:
		return &r.ObjectMeta, &r.Spec.UserRefs
	case *v1alpha1.OrganizationMembers:
		return &r.ObjectMeta, &r.Spec.UserRefs
	case *appuiov1.Team:
		return &r.ObjectMeta, &r.Status.ResolvedUserRefs
	case *appuiov1.OrganizationMembers:
		return &r.ObjectMeta, &r.Status.ResolvedUserRefs
	default:
		panic(fmt.Sprintf("%T is no roster", roster))
	}
}

func packRoster(roster client.Object) clustersource.Packed {
	metadata, members := parts(roster)
	needed := *metadata
	needed.Labels, needed.Annotations = nil, nil
	encoded, err := needed.Marshal()
	utilruntime.Must(err)
	names := make([]string, len(*members)+1)
	for i, member := range *members {
		names[i] = member.Name
	}
	return &packedRoster{kind: reflect.TypeOf(roster).Elem(), metadata: encoded, names: clustersource.Compress([]byte(strings.Join(names, nameEnd)))}
}

func (p *packedRoster) Unpack() client.Object {
	roster, _ := reflect.TypeAssert[client.Object](reflect.New(p.kind))
	metadata, members := parts(roster)
	utilruntime.Must(metadata.Unmarshal(p.metadata))
	rest := string(p.names.Bytes())
	*members = make([]v1alpha1.UserRef, strings.Count(rest, nameEnd))
	for i := range *members {
		(*members)[i].Name, rest, _ = strings.Cut(rest, nameEnd)
	}
	return roster
}
