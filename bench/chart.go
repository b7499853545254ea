package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// drawChart shows the headline work in bash. The times span three orders of magnitude, so they are dots on a logarithmic axis.
func drawChart(list []comparison) string {
	const left, perDecade, row = 150.0, 130.0, 20
	x := func(ms float64) float64 { return left + perDecade*(math.Log10(max(ms, 0.1))+1) }
	var marks, grid strings.Builder
	y := 8
	for _, c := range list {
		if !slices.Contains([]string{"bash, idle prompt", "bash, switch", "shim"}, c.name) {
			continue
		}
		y += row + 6
		fmt.Fprintf(&marks, "<text x='12' y='%d' font-weight='bold'>%s</text>\n", y, c.name)
		for i, s := range c.sides {
			y += row
			colour, at := "#8b949e", x(s.took.Seconds()*1e3)
			if i == 0 {
				colour = "#1a7f37"
			}
			fmt.Fprintf(&marks, "<text x='24' y='%d'>%s</text><circle cx='%.0f' cy='%d' r='6' fill='%s'/><text x='%.0f' y='%d'>%s</text>\n",
				y, s.name, at, y-4, colour, at+11, y, duration(s.took))
		}
	}
	for _, ms := range []float64{0.1, 1, 10, 100} {
		fmt.Fprintf(&grid, "<path d='M%.0f 16V%d' stroke='#d0d7de'/><text x='%.0[1]f' y='%[3]d' text-anchor='middle'>%g ms</text>\n",
			x(ms), y+12, y+28, ms)
	}
	return fmt.Sprintf("<svg xmlns='http://www.w3.org/2000/svg' width='680' height='%d' font-family='sans-serif' font-size='13' "+
		"fill='#1f2328'>\n"+
		"<title>Time for each, on a logarithmic axis; less is better</title>\n<rect width='100%%' height='100%%' fill='#fff'/>\n%s%s</svg>\n",
		y+40, &grid, &marks)
}
