package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	strictjson "sigs.k8s.io/json"
)

// maxConfigSize is what a ConfigMap can hold.
const maxConfigSize = 1 << 20

// readFile lays a config file over s. A list or map in it replaces the default whole.
func (s *settings) readFile(path string) error {
	content, err := readAtMost(path, maxConfigSize)
	if err != nil {
		return err
	}
	defaults := s.Config
	s.Roles, s.GrantableClusterRoles, s.ReservedGroups, s.ReservedNamespaces = nil, nil, nil, nil
	s.NamespaceLabels, s.ResourceRequests.Rules = nil, nil

	decode := yaml.NewDecoder(bytes.NewReader(content)).Decode
	if values := jsonDocuments(content); len(values) == 1 && values[0][0] == '{' {
		decode = json.NewDecoder(bytes.NewReader(values[0])).Decode
	}
	for {
		var document map[string]any
		if err := decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		for _, key := range slices.Sorted(maps.Keys(document)) {
			if err := s.setKey(key, document[key]); err != nil {
				return err
			}
		}
	}

	orDefault(&s.Roles, defaults.Roles)
	orDefault(&s.GrantableClusterRoles, defaults.GrantableClusterRoles)
	orDefault(&s.ReservedGroups, defaults.ReservedGroups)
	orDefault(&s.ReservedNamespaces, defaults.ReservedNamespaces)
	orDefault(&s.ResourceRequests.Rules, defaults.ResourceRequests.Rules)
	if s.NamespaceLabels == nil {
		s.NamespaceLabels = defaults.NamespaceLabels
	}
	return nil
}

// setKey decodes one key at a time, so that every error can name it.
func (s *settings) setKey(key string, value any) error {
	if s.given[key] {
		return fmt.Errorf("%s is set twice", key)
	}
	s.given[key] = true
	// A limit that was left blank must not be read as none, nor a list as the default.
	if blank := findBlank(key, value); blank != "" {
		return fmt.Errorf("%s has no value; give one, or remove the key", blank)
	}
	encoded, err := json.Marshal(map[string]any{key: value})
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	unknown, err := strictjson.UnmarshalStrict(encoded, s)
	var mistyped *json.UnmarshalTypeError
	var field strictjson.FieldError
	switch {
	case errors.As(err, &mistyped):
		return fmt.Errorf("%s: found a %s where a %s belongs", strings.TrimPrefix(mistyped.Field, "Config."), mistyped.Value, kindOfValue(mistyped.Type))
	case err != nil:
		return fmt.Errorf("%s: %w", key, err)
	case len(unknown) > 0 && errors.As(unknown[0], &field):
		return fmt.Errorf("unknown key %q", field.FieldPath())
	}
	return errors.Join(unknown...)
}

// findBlank returns the path of the first null in a value, if it has one.
func findBlank(path string, value any) (blank string) {
	switch value := value.(type) {
	case nil:
		return path
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			blank = cmp.Or(blank, findBlank(path+"."+key, value[key]))
		}
	case []any:
		for i, item := range value {
			blank = cmp.Or(blank, findBlank(fmt.Sprintf("%s[%d]", path, i), item))
		}
	}
	return blank
}

func kindOfValue(t reflect.Type) string {
	words := map[reflect.Kind]string{reflect.Slice: "list", reflect.Struct: "map", reflect.Int: "whole number"}
	return cmp.Or(words[t.Kind()], t.Kind().String())
}

func orDefault[T any](list *[]T, fallback []T) {
	if *list == nil {
		*list = fallback
	}
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readAllAtMost(file, limit)
}

func readAllAtMost(reader io.Reader, limit int64) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(reader, limit+1))
	if err == nil && int64(len(content)) > limit {
		err = fmt.Errorf("larger than the limit of %d MiB", limit>>20)
	}
	return content, err
}
