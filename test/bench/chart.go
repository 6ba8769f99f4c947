package main

import (
	"fmt"
	"html"
)

// chart draws each row's ratio to its floor as a bar, and its goal as a mark.
func chart(rows []row) []byte {
	const left, width, line, top = 530.0, 300.0, 22, 34
	longest := 1.0
	for _, r := range rows {
		longest = max(longest, r.Goal, r.Value/r.Floor)
	}
	x := func(ratio float64) float64 { return left + width*ratio/longest }
	height := top + line*len(rows) + 8
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="900" height="%d" font-family="sans-serif" font-size="12">
<rect width="100%%" height="100%%" fill="white"/>
<text x="%.0f" y="18">time ÷ floor (dashed: the floor; black: the goal)</text>
`, height, left)
	for i, r := range rows {
		y, ratio := top+line*i, r.Value/r.Floor
		svg = fmt.Appendf(svg, `<text x="%.0f" y="%d" text-anchor="end">%s</text>`, left-8, y+12, html.EscapeString(r.Name))
		svg = fmt.Appendf(svg, `<rect x="%.0f" y="%d" width="%.1f" height="15" fill="%s"/>`, left, y, x(ratio)-left, map[bool]string{false: "#4c8fd0", true: "#d9822b"}[r.missed()])
		svg = fmt.Appendf(svg, `<rect x="%.1f" y="%d" width="2" height="19"/>`, x(r.Goal), y-2)
		svg = fmt.Appendf(svg, "<text x=\"%.1f\" y=\"%d\">%.2f×</text>\n", x(max(ratio, r.Goal))+8, y+12, ratio)
	}
	return fmt.Appendf(svg, "<path d=\"M%.1f %d V%d\" stroke=\"#555\" stroke-dasharray=\"3\"/>\n</svg>\n", x(1), top-6, height)
}
