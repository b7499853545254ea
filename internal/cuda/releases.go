package cuda

import (
	"fmt"

	"cuenv/versions"
)

// Release holds what one CUDA series asks of a driver and a GPU. An empty field is unknown.
type Release struct {
	Series versions.Version
	// Linux and Windows are the oldest drivers that run all of it. A bare number is a branch.
	Linux, Windows versions.Version
	// OldestGPU and NewestGPU are compute capabilities.
	OldestGPU, NewestGPU versions.Version
}

// From 13.0 NVIDIA states no Windows number, so the branch stands in.
var releases = []Release{
	{"3.2", "", "", "1.0", "2.1"},
	{"4.0", "", "", "1.0", "2.1"},
	{"4.1", "", "", "1.0", "2.1"},
	{"4.2", "295.41", "", "1.0", "3.0"},
	{"5.0", "304.54", "", "1.0", "3.5"},
	{"5.5", "319.37", "", "1.0", "3.5"},
	{"6.0", "331.62", "", "1.0", "5.0"},
	{"6.5", "340.21", "", "1.1", "5.0"},
	{"7.0", "346.46", "347.62", "2.0", "5.2"},
	{"7.5", "352.31", "353.66", "2.0", "5.3"},
	{"8.0", "367.48", "369.30", "2.0", "6.2"},
	{"9.0", "384.81", "385.54", "3.0", "7.0"},
	{"9.1", "390.46", "391.29", "3.0", "7.0"},
	{"9.2", "396.26", "397.44", "3.0", "7.2"},
	{"10.0", "410.48", "411.31", "3.0", "7.5"},
	{"10.1", "418.39", "418.96", "3.0", "7.5"},
	{"10.2", "440.33", "441.22", "3.0", "7.5"},
	{"11.0", "450.51.5", "451.48", "3.5", "8.0"},
	{"11.1", "455.23", "456.38", "3.5", "8.6"},
	{"11.2", "460.27.3", "460.82", "3.5", "8.6"},
	{"11.3", "465.19.1", "465.89", "3.5", "8.6"},
	{"11.4", "470.42.1", "471.11", "3.5", "8.7"},
	{"11.5", "495.29.5", "496.4", "3.5", "8.7"},
	{"11.6", "510.39.1", "511.23", "3.5", "8.7"},
	{"11.7", "515.43.4", "516.1", "3.5", "8.7"},
	{"11.8", "520.61.5", "520.6", "3.5", "9.0"},
	{"12.0", "525.60.13", "527.41", "5.0", "9.0"},
	{"12.1", "530.30.2", "531.14", "5.0", "9.0"},
	{"12.2", "535.54.3", "536.25", "5.0", "9.0"},
	{"12.3", "545.23.6", "545.84", "5.0", "9.0"},
	{"12.4", "550.54.14", "551.61", "5.0", "9.0"},
	{"12.5", "555.42.2", "555.85", "5.0", "9.0"},
	{"12.6", "560.28.3", "560.76", "5.0", "9.0"},
	{"12.8", "570.26", "570.65", "5.0", "12.0"},
	{"12.9", "575.51.3", "576.2", "5.0", "12.1"},
	{"13.0", "580.65.6", "580", "7.5", "12.1"},
	{"13.1", "590.44.1", "590", "7.5", "12.1"},
	{"13.2", "595.45.4", "595", "7.5", "12.1"},
	{"13.3", "610.43.2", "610", "7.5", "12.1"},
	{"13.4", "615", "615", "7.5", "12.1"},
	{"13.5", "620", "620", "7.5", "12.1"},
}

// Releases lists the known series, oldest first.
func Releases() []Release { return releases }

// ReleaseOf returns what is known of a toolkit's series.
func ReleaseOf(cuda versions.Version) (Release, bool) {
	for _, r := range releases {
		if cuda.Matches(r.Series) {
			return r, true
		}
	}
	return Release{}, false
}

// driverOfUpdate returns the Linux driver of an update that needs a later one than its series, or "".
func driverOfUpdate(cuda versions.Version) versions.Version {
	return map[versions.Version]versions.Version{"8.0.61": "375.26", "9.2.148": "396.37"}[cuda.Truncate(3)]
}

// Driver returns the oldest driver that runs all of the release.
func (r Release) Driver(windows bool) versions.Version {
	if windows {
		return r.Windows
	}
	return r.Linux
}

// DriverWithoutPTX returns the oldest driver that runs the release's machine code, or "":
// from CUDA 11, any driver of the same major version does.
func (r Release) DriverWithoutPTX(windows bool) versions.Version {
	oldest := map[versions.Version][2]versions.Version{"11": {"450.80.2", "452.39"},
		"12": {"525.60.13", "527.41"}, "13": {"580", "580"}}[r.Series.Truncate(1)]
	if windows {
		return oldest[1]
	}
	return oldest[0]
}

// NewestFor returns the newest series that a driver runs all of, or "".
func NewestFor(driver versions.Version, windows bool) (series versions.Version) {
	for _, r := range releases {
		if r.Driver(windows) != "" && driver.Compare(r.Driver(windows)) >= 0 {
			series = r.Series
		}
	}
	return series
}

// SeriesOfPTX returns the first toolkit whose compiler writes a version of PTX, or "" before CUDA 9.
func SeriesOfPTX(major, minor int) versions.Version {
	switch {
	case major == 6:
		return []versions.Version{"9.0", "9.1", "9.2", "10.0", "10.1", "10.2"}[min(minor, 5)]
	case major == 8 && minor >= 6: // 12.6 has no version of its own.
		minor++
	case major < 6:
		return ""
	}
	return versions.Version(fmt.Sprintf("%d.%d", major+4, minor))
}
