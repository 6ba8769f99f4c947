package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/zone-agent/zone-agent/test/harness"
)

// row is one measurement. With a Floor, its Goal is a ratio; without, a value. A negative Goal is none.
type row struct {
	Name, Unit         string
	Value, Floor, Goal float64
	// Least and Most are the ratios of several rounds.
	Least, Most float64 `json:",omitempty"`
}

const noGoal = -1

// beside records a time and its floor. A goal of zero is none.
func (b *bench) beside(name string, took, floor time.Duration, goal float64) {
	b.add(row{Name: name, Unit: "s", Value: took.Seconds(), Floor: floor.Seconds(), Goal: cmp.Or(goal, noGoal)})
}

func (b *bench) figure(name string, value float64, unit string, goal float64) {
	b.add(row{Name: name, Unit: unit, Value: value, Goal: goal})
}

func (b *bench) add(r row) {
	b.rows = append(b.rows, r)
	fmt.Println(r)
}

func (r row) amount(value float64) string {
	if r.Unit == "s" && value < 1 {
		return fmt.Sprintf("%.0f ms", value*1000)
	}
	if value >= 100 {
		return strings.TrimSpace(fmt.Sprintf("%.0f %s", value, r.Unit))
	}
	return strings.TrimSpace(fmt.Sprintf("%.3g %s", value, r.Unit))
}

// score is what the goal is about.
func (r row) score() float64 { return r.Value / cmp.Or(r.Floor, 1) }

func (r row) missed() bool { return r.Goal >= 0 && r.score() > r.Goal }

func (r row) String() string {
	floor, ratio, goal := "", "", ""
	if r.Goal >= 0 {
		goal = "≤ " + r.amount(r.Goal)
	}
	if r.Floor > 0 {
		if floor, ratio = r.amount(r.Floor), fmt.Sprintf("%.2f×", r.Value/r.Floor); r.Goal >= 0 {
			goal = fmt.Sprintf("≤ %g×", r.Goal)
		}
	}
	if r.Least < r.Most {
		ratio += fmt.Sprintf(" (%.2f–%.2f)", r.Least, r.Most)
	}
	if r.missed() {
		goal += " **missed**"
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s |", r.Name, floor, r.amount(r.Value), ratio, goal)
}

// resultFile is in the repository, so that a run of some scenarios keeps the others' rows.
func resultFile(scenario string) string {
	return harness.Path("test", "bench", "results", scenario+".json")
}

func save(scenario string, rows []row) error {
	encoded, err := json.MarshalIndent(rows, "", " ")
	return errors.Join(err, os.WriteFile(resultFile(scenario), append(encoded, '\n'), 0o600))
}

const tableStart, tableEnd = "<!-- `make bench` writes from here -->\n", "<!-- to here -->\n"

// publish rewrites the docs from each scenario's latest run.
func publish() error {
	table := "\n| | floor | zone-agent | ratio | goal |\n|---|--:|--:|--:|---|\n"
	var bars []row
	for _, s := range scenarios {
		var rows []row
		encoded, err := os.ReadFile(resultFile(s.name))
		if errors.Is(err, fs.ErrNotExist) {
			table += "| **" + s.title + "** | | not measured | | |\n"
			continue
		} else if err = cmp.Or(err, json.Unmarshal(encoded, &rows)); err != nil {
			return err
		}
		table += "| **" + s.title + "** | | | | |\n"
		for _, r := range rows {
			if table += r.String() + "\n"; r.Floor > 0 && r.Goal >= 1 {
				r.Name = s.title + ": " + r.Name
				bars = append(bars, r)
			}
		}
	}
	path := harness.Path("docs", "benchmarks.md")
	page, err := os.ReadFile(path)
	before, rest, _ := strings.Cut(string(page), tableStart)
	_, after, marked := strings.Cut(rest, tableEnd)
	if !marked {
		return cmp.Or(err, fmt.Errorf("%s has lost the comments around its table", path))
	}
	fmt.Println("\nWriting docs/benchmarks.md and docs/benchmarks.svg")
	return errors.Join(os.WriteFile(path, []byte(before+tableStart+table+"\n"+tableEnd+after), 0o600), os.WriteFile(harness.Path("docs", "benchmarks.svg"), chart(bars), 0o600))
}
