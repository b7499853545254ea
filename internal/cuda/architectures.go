package cuda

import (
	"slices"
	"strings"

	"cuenv/versions"
)

// architectures gives the first and the last series whose nvcc builds for each, oldest first. The lists have holes: 12.8 has
// 120, and not 103.
var architectures = []struct {
	names       string
	first, last versions.Version
}{
	{"10", "1.0", "6.0"}, {"11 12 13", "1.0", "6.5"}, {"20 21", "3.0", "8.0"},
	{"30", "4.2", "10.2"}, {"32", "6.0", "10.2"}, {"35", "5.0", "11.8"}, {"37", "6.5", "11.8"},
	{"50", "6.0", "12.9"}, {"52", "7.0", "12.9"}, {"53", "7.5", "12.9"}, {"60 61 62", "8.0", "12.9"},
	{"70", "9.0", "12.9"}, {"72", "9.2", "12.9"}, {"75", "10.0", ""},
	{"80", "11.0", ""}, {"86", "11.1", ""}, {"87", "11.4", ""}, {"88", "13.0", ""}, {"89 90", "11.8", ""}, {"90a", "12.0", ""},
	{"100 100a", "12.8", ""}, {"100f", "12.9", ""}, {"101 101a", "12.8", "12.9"}, {"101f", "12.9", "12.9"},
	{"103 103a 103f", "12.9", ""}, {"107 107a 107f", "13.4", ""}, {"110 110a 110f", "13.0", ""},
	{"120 120a", "12.8", ""}, {"120f 121 121a 121f", "12.9", ""},
}

const newestCapability versions.Version = "12.1"

// ReleasesOf returns the first and the last series that build for an architecture. Last is "" while
// it is still supported, and both are for one that the table does not have.
func ReleasesOf(arch versions.Arch) (first, last versions.Version) {
	for _, row := range architectures {
		if slices.Contains(strings.Fields(row.names), string(arch)) {
			return row.first, row.last
		}
	}
	return "", ""
}

// Builds reports whether a toolkit's nvcc takes an architecture. One that is newer than the table is given the benefit of the doubt.
func Builds(cuda versions.Version, arch versions.Arch) bool {
	first, last := ReleasesOf(arch)
	if first == "" {
		return arch == versions.Native || arch.Capability().Compare(newestCapability) > 0 || !AtMost(cuda, newestKnown)
	}
	return cuda.Compare(first) >= 0 && AtMost(cuda, last)
}

// Unbuilt returns the first of list that a toolkit does not build for, or "".
func Unbuilt(cuda versions.Version, list []versions.Arch) versions.Arch {
	for _, arch := range list {
		if !Builds(cuda, arch) {
			return arch
		}
	}
	return ""
}

// Supporting says which releases build for an architecture, as in "cuda 9.0 to 12.9".
func Supporting(arch versions.Arch) string {
	switch first, last := ReleasesOf(arch); {
	case first == "":
		return "no release that cuenv knows"
	case last == "":
		return "cuda " + string(first) + " and later"
	case first == last:
		return "cuda " + string(first)
	default:
		return "cuda " + string(first) + " to " + string(last)
	}
}

// ArchitecturesOf lists all that a toolkit builds for, oldest first.
func ArchitecturesOf(cuda versions.Version) (list []versions.Arch) {
	for _, row := range architectures {
		if cuda.Compare(row.first) >= 0 && AtMost(cuda, row.last) {
			for name := range strings.FieldsSeq(row.names) {
				list = append(list, versions.Arch(name))
			}
		}
	}
	return list
}

// ArchOf returns the name that a toolkit has for a GPU's own architecture. Thor's changed with CUDA 13.
func ArchOf(cuda, capability versions.Version) versions.Arch {
	arch := versions.Arch(strings.ReplaceAll(string(capability), ".", ""))
	switch {
	case arch == "110" && Builds(cuda, "101"):
		return "101"
	case arch == "101" && Builds(cuda, "110"):
		return "110"
	}
	return arch
}

// integrated are the architectures of Jetsons and their kind, whose machine code runs on no other GPU.
var integrated = []versions.Arch{"32", "53", "62", "72", "87", "88", "101", "110"}

// BestArch returns what a toolkit should build for a GPU: its own architecture, or else the newest
// older one, whose PTX the driver compiles. It is "" for a GPU that is too old.
func BestArch(cuda, capability versions.Version) (best versions.Arch) {
	if own := ArchOf(cuda, capability); !AtMost(cuda, newestKnown) && capability.Compare(newestCapability) > 0 {
		return own
	} else if slices.Contains(ArchitecturesOf(cuda), own) {
		return own
	}
	for _, arch := range ArchitecturesOf(cuda) {
		if arch.Variant() == "" && !slices.Contains(integrated, arch) && arch.Capability().Compare(capability) < 0 {
			best = arch
		}
	}
	return best
}

// CommonArchitectures returns few that between them run on every card that a toolkit supports, from Volta on where it has that.
func CommonArchitectures(cuda versions.Version) []versions.Arch {
	list := []versions.Arch{"70", "75", "80", "86", "90", "100", "120"}
	if cuda.Compare("11") < 0 {
		list = []versions.Arch{"35", "50", "60", "70", "75"}
	}
	return slices.DeleteFunc(list, func(arch versions.Arch) bool { return !Builds(cuda, arch) })
}

// ArchNames returns a text such as "sm_80, sm_90a".
func ArchNames(list []versions.Arch) string {
	names := make([]string, len(list))
	for n, arch := range list {
		names[n] = "sm_" + string(arch)
	}
	return strings.Join(names, ", ")
}
