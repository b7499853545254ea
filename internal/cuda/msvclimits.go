package cuda

import "cuenv/versions"

// MSVCRange bounds _MSC_VER for a toolkit. Both ends are inclusive; the zero range is unknown.
type MSVCRange struct{ Min, Max int }

// Accepts reports whether a compiler lies within the range.
func (r MSVCRange) Accepts(version int) bool { return r.Min <= version && version <= r.Max }

// MSVCFor returns the published range for a toolkit, for when its own header does not say.
func MSVCFor(cuda versions.Version) MSVCRange {
	for _, row := range []struct {
		from, to versions.Version
		accepts  MSVCRange
	}{
		{"9.0", "9.1", MSVCRange{1600, 1911}},
		{"10.1", "10.1", MSVCRange{1700, 1929}},
		{"11.2", "11.4", MSVCRange{1910, 1929}},
		{"11.8", "12.2", MSVCRange{1910, 1939}},
		{"12.4", "12.9", MSVCRange{1910, 1949}},
		{"13.0", "13.1", MSVCRange{1920, 1949}},
		{"13.2", "13.2", MSVCRange{1920, 1959}},
	} {
		if cuda.Compare(row.from) >= 0 && AtMost(cuda, row.to) {
			return row.accepts
		}
	}
	return MSVCRange{}
}

// VisualStudio names the release that a compiler came with.
func VisualStudio(mscVersion int) string {
	name := "2005"
	for _, row := range []struct {
		from int
		name string
	}{{1500, "2008"}, {1600, "2010"}, {1700, "2012"}, {1800, "2013"}, {1900, "2015"},
		{1910, "2017"}, {1920, "2019"}, {1930, "2022"}, {1950, "2026"}} {
		if mscVersion >= row.from {
			name = row.name
		}
	}
	return "Visual Studio " + name
}
