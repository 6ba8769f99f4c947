package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strings"

	"k8s.io/cli-runtime/pkg/printers"
	"sigs.k8s.io/yaml"
)

// printData writes a value as JSON or YAML.
func printData[T any](out io.Writer, format string, value T) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	if encoded = append(encoded, '\n'); err == nil && format == "yaml" {
		encoded, err = yaml.JSONToYAML(encoded)
	}
	if err == nil {
		_, err = out.Write(encoded)
	}
	return err
}

// streamData writes a list as JSON or YAML, one item at a time.
func streamData[T any](out io.Writer, format string, items iter.Seq[T]) error {
	buffered := bufio.NewWriter(out)
	encoder, separator, end := json.NewEncoder(buffered), "[\n", "[]\n"
	for item := range items {
		var err error
		if format == "yaml" {
			end, err = "", printData(buffered, format, []T{item})
		} else {
			_, _ = buffered.WriteString(separator) // The next write has the same error.
			separator, end = ",", "]\n"
			err = encoder.Encode(item)
		}
		if err != nil {
			return err
		}
	}
	_, _ = buffered.WriteString(end)
	return buffered.Flush()
}

// printTable writes rows as kubectl does, a screenful at a time.
func printTable(out io.Writer, header []string, rows iter.Seq[[]string]) error {
	const chunk = 500
	buffered := bufio.NewWriter(out)
	table := printers.GetNewTabWriter(buffered)
	fmt.Fprintln(table, strings.ToUpper(strings.Join(header, "\t")))
	written := 0
	for row := range rows {
		for i, cell := range row {
			if row[i] = printable(cell); cell == "" {
				row[i] = "-"
			}
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
		if written++; written%chunk == 0 {
			if err := table.Flush(); err != nil {
				return err
			}
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return buffered.Flush()
}

func printLines[T any](out io.Writer, prefix string, lines []T) {
	buffered := bufio.NewWriter(out)
	for _, line := range lines {
		fmt.Fprintln(buffered, prefix+printable(fmt.Sprint(line)))
	}
	_ = buffered.Flush() // As for any line to a terminal.
}

// say writes one line that may hold a user's text.
func say(out io.Writer, format string, args ...any) {
	fmt.Fprintln(out, printable(fmt.Sprintf(format, args...)))
}
