package main

import (
	"encoding/csv"
	"io"
	"iter"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// printCSV writes rows for a spreadsheet. The byte order mark keeps Excel from reading them as Latin-1.
func printCSV(out io.Writer, header []string, rows iter.Seq[[]string]) error {
	if _, err := io.WriteString(out, "\ufeff"); err != nil {
		return err
	}
	writer := csv.NewWriter(out)
	if err := writer.Write(header); err != nil {
		return err
	}
	var above, escaped []string
	for row := range rows {
		if above == nil {
			above, escaped = make([]string, len(row)), make([]string, len(row))
		}
		for i, cell := range row {
			if cell != above[i] { // Most cells repeat the one above.
				above[i], escaped[i] = cell, asText(cell)
			}
		}
		if err := writer.Write(escaped); err != nil {
			return err
		}
	}
	writer.Flush()
	return writer.Error()
}

var (
	wordValue = regexp.MustCompile(`(?i)^(true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/ .,]*\d[-/ .,:\d]*)\s*$`)
	// Where the locale's separator is the semicolon, a spreadsheet starts a cell after each, and after a line break, quoted or not.
	innerFormula = regexp.MustCompile(`([;\t\r\n][\s"]*)([-+=@])`)
)

// asText puts an apostrophe before whatever a spreadsheet would take for a formula, a number, a date or a truth value.
func asText(cell string) string {
	if strings.ContainsAny(cell, ";\t\r\n") {
		cell = innerFormula.ReplaceAllString(cell, "$1'$2")
	}
	first, _ := utf8.DecodeRuneInString(cell)
	switch {
	case cell == "", first == '/', first == '*':
		return cell
	case unicode.IsLetter(first):
		if !strings.ContainsRune("tfjmasondTFJMASOND", first) || !wordValue.MatchString(cell) {
			return cell
		}
	case strings.HasSuffix(cell, "Z"):
		if _, err := time.Parse(time.RFC3339, cell); err == nil {
			return cell // With its T and Z, no spreadsheet converts it.
		}
	}
	return "'" + cell
}
