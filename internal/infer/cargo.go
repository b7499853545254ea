package infer

import (
	"fmt"
	"strconv"
	"strings"
)

var (
	cargoTable   = lazily(`^\s*\[([^\]]*)\]`)
	cargoFeature = lazily(`^(?:[\w-]+/)?cuda-(\d\d)0(\d)0$`)
	cargoCrate   = lazily(`^\s*([\w-]+)\s*=\s*\{`)
)

// readCargo takes the features that a crate's dependencies are built with. One such as cuda-12040 selects bindings for that release.
func (f *file) readCargo(text string) error {
	if err := checkTOML(f.name, text); err != nil {
		return err
	}
	var table, crate string
	numbered(text, func(n int, line string) {
		line = uncomment(line)
		if m := cargoTable().FindStringSubmatch(line); m != nil {
			table, crate = m[1], m[1][strings.LastIndex(m[1], ".")+1:]
		} else if m := cargoCrate().FindStringSubmatch(line); m != nil {
			crate = m[1]
		}
		if !strings.Contains(table, "dependencies") && (table != "features" || !strings.HasPrefix(line, "default")) {
			return
		}
		for _, quoted := range quotedText().FindAllStringSubmatch(line, -1) {
			feature := quoted[1] + quoted[2]
			if m := cargoFeature().FindStringSubmatch(feature); m != nil {
				major, _ := strconv.Atoi(m[1])
				e, series := f.at(n, "has the feature %s", feature), m[1]+"."+m[2]
				f.wish(e, series, Container)
				f.bound(e, seriesOf(fmt.Sprintf(">=%s,<%d", series, major+1)), always)
			} else if strings.HasPrefix(crate, "cu") {
				f.link(n, feature, always)
			}
		}
	})
	return nil
}
