// Package crd checks manifests against the generated CRDs, without a cluster.
package crd

import (
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"
)

//go:embed *.yaml
var files embed.FS

type definition struct {
	Spec struct {
		Names struct {
			Kind string `json:"kind"`
		} `json:"names"`
		Versions []struct {
			Schema struct {
				OpenAPIV3Schema spec.Schema `json:"openAPIV3Schema"`
			} `json:"schema"`
		} `json:"versions"`
	} `json:"spec"`
}

var schemas = sync.OnceValues(func() (map[string]*spec.Schema, error) {
	byKind := map[string]*spec.Schema{}
	names, err := fs.Glob(files, "*.yaml")
	for _, name := range names {
		var d definition
		content, err := files.ReadFile(name)
		if err = errors.Join(err, yaml.Unmarshal(content, &d)); err != nil {
			return nil, err
		}
		byKind[d.Spec.Names.Kind] = &d.Spec.Versions[0].Schema.OpenAPIV3Schema
	}
	return byKind, err
})

// Validate checks an object's JSON against its kind's schema. It does not run the CEL rules.
func Validate(kind string, encoded []byte) error {
	byKind, err := schemas()
	var object any
	if err = errors.Join(err, json.Unmarshal(encoded, &object)); err != nil {
		return err
	}
	var problems []string
	for _, err := range validate.NewSchemaValidator(byKind[kind], nil, "", strfmt.Default).Validate(withoutNulls(object)).Errors {
		problems = append(problems, strings.Replace(strings.TrimPrefix(err.Error(), "."), " in body", "", 1))
	}
	if len(problems) > 0 {
		return errors.New(slices.Min(problems))
	}
	return nil
}

// withoutNulls drops the fields that were left empty, as the API server does.
func withoutNulls(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			if withoutNulls(field) == nil {
				delete(value, key)
			}
		}
	case []any:
		for _, item := range value {
			withoutNulls(item)
		}
	}
	return value
}
