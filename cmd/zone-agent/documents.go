package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// jsonDocuments returns a file's values, or nil if it is not JSON. A YAML parser refuses some of JSON's escapes.
func jsonDocuments(content []byte) (all []json.RawMessage) {
	values := jsontext.NewDecoder(bytes.NewReader(bytes.TrimPrefix(content, []byte("\ufeff"))))
	for {
		value, err := values.ReadValue()
		if errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			return nil
		}
		all = append(all, bytes.Clone(value))
	}
}
