package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/mappers"
)

// progress shows each zone's standing: redrawn in place on a terminal, and as a line for each change elsewhere.
type progress struct {
	out io.Writer
	// width and height are zero if out is no terminal.
	width, height int
	shown         []fleet.Standing
	drawn         int
}

func newProgress(out io.Writer) *progress {
	p := &progress{out: out}
	if file, ok := out.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		p.width, p.height, _ = term.GetSize(int(file.Fd()))
	}
	return p
}

func (p *progress) show(standings []fleet.Standing) {
	const smallest = 8
	switch {
	case slices.Equal(standings, p.shown):
	case min(p.width, p.height) < smallest:
		printLines(p.out, "", mappers.Subtract(standings, p.shown))
	default:
		p.draw(standings)
	}
	p.shown = standings
}

// draw puts the zones that are awaited first, because a large fleet does not fit the screen.
func (p *progress) draw(standings []fleet.Standing) {
	outstanding := fleet.Outstanding(standings)
	lines := []string{fmt.Sprintf("%d/%d zones have confirmed", len(standings)-len(outstanding), len(standings))}
	for _, standing := range slices.Concat(outstanding, mappers.Subtract(standings, outstanding)) {
		lines = append(lines, mappers.Clip("  "+printable(standing.String()), p.width-1))
	}
	lines = lines[:min(len(lines), p.height-2)]
	if p.drawn > 0 {
		fmt.Fprintf(p.out, "\x1b[%dA\x1b[J", p.drawn)
	}
	fmt.Fprintln(p.out, strings.Join(lines, "\n"))
	p.drawn = len(lines)
}
