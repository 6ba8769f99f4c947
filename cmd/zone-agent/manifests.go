package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	strictjson "sigs.k8s.io/json"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/zone-agent/zone-agent/apis"
	appuiov1 "github.com/zone-agent/zone-agent/apis/appuio/v1"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/config/crd"
)

const maxManifestSize = 64 << 20

// manifest is one upstream object from a file.
type manifest struct {
	client.Object
	kind  schema.GroupVersionKind
	where string
}

// readManifests reads files, folders with all beneath them, and "-". It leaves out the objects of other APIs.
func readManifests(paths []string, stdin io.Reader) ([]manifest, error) {
	var all []manifest
	read := func(name string, content []byte, err error) error {
		var found []manifest
		if err == nil {
			found, err = parseManifests(name, content)
		}
		all = append(all, found...)
		return in(name, err)
	}
	err := each(paths, func(root string) error {
		if root == "-" {
			content, err := readAllAtMost(stdin, maxManifestSize)
			return read("standard input", content, err)
		}
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			content, err := readAtMost(root, maxManifestSize)
			return read(root, content, err)
		}
		return fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err == nil && entry.IsDir() && path != "." && entry.Name()[0] == '.':
				return fs.SkipDir
			case err != nil || entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path)):
				return err
			}
			content, err := readAtMost(filepath.Join(root, path), maxManifestSize)
			return read(filepath.Join(root, path), content, err)
		})
	})
	if err == nil && len(paths) > 0 && len(all) == 0 {
		err = errors.New("the manifests hold no object of zoneagent.dev or appuio.io")
	}
	return all, err
}

func parseManifests(name string, content []byte) (all []manifest, err error) {
	documents := jsonDocuments(content)
	if documents == nil {
		if documents, err = yamlDocuments(content); err != nil {
			return nil, err
		}
	}
	for i, document := range documents {
		found, err := decodeManifest(document, fmt.Sprintf("%s, document %d", name, i+1))
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", i+1, err)
		}
		all = append(all, found...)
	}
	return all, nil
}

func yamlDocuments(content []byte) (all []json.RawMessage, _ error) {
	for documents := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		// From here on it is read as kubectl reads it.
		encoded, err := yaml.Marshal(&document)
		if err == nil {
			encoded, err = kubeyaml.YAMLToJSONStrict(encoded)
		}
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", len(all)+1, err)
		}
		all = append(all, encoded)
	}
}

func decodeManifest(encoded []byte, where string) ([]manifest, error) {
	var head struct {
		metav1.TypeMeta `json:",inline"`
		Items           []json.RawMessage `json:"items"`
	}
	if encoded[0] != '{' || json.Unmarshal(encoded, &head) != nil {
		return nil, nil // A folder may hold YAML that is no manifest.
	}
	var all []manifest
	for _, item := range head.Items {
		found, err := decodeManifest(item, where)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	kind := head.GroupVersionKind()
	var err error
	made, _ := apis.Scheme().New(kind) // The cases below tell an unknown kind from another API's.
	obj, isObject := made.(client.Object)
	switch {
	case head.Items != nil, kind.Group == appuiov1.GroupVersion.Group && !isObject:
		return all, nil
	case kind.Group == appuiov1.GroupVersion.Group:
		err = json.Unmarshal(encoded, obj) // Our types have only some of its fields.
	case kind.Group != v1alpha1.GroupVersion.Group && !apis.Scheme().Recognizes(v1alpha1.GroupVersion.WithKind(kind.Kind)),
		kind.Group != v1alpha1.GroupVersion.Group && strings.Contains(kind.Group, ".") && !strings.Contains(kind.Group, "zoneagent"):
		return nil, nil
	case !isObject || kind.Group != v1alpha1.GroupVersion.Group:
		return nil, fmt.Errorf("there is no kind %q in %q; the apiVersion is %s", kind.Kind, head.APIVersion, v1alpha1.GroupVersion)
	default:
		if err = crd.Validate(kind.Kind, encoded); err == nil {
			var unknown []error
			unknown, err = strictjson.UnmarshalStrict(encoded, obj)
			err = cmp.Or(err, errors.Join(unknown...))
		}
	}
	if err == nil {
		err = in("metadata.name", problems(validation.IsDNS1123Subdomain)(obj.GetName()))
	}
	return []manifest{{obj, kind, where}}, err
}
