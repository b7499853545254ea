package cuda

import "cuenv/versions"

// LastCuDNNFor returns the last series of cuDNN that was built for a series of CUDA 10, or "" for any other.
// Later builds that are named for CUDA 10 are for 10.2 alone.
func LastCuDNNFor(cuda versions.Version) versions.Version {
	return map[versions.Version]versions.Version{"10.0": "7.6", "10.1": "8.0"}[cuda]
}

// BuildOf returns the part of a toolkit's version that libraries are built for. Before CUDA 11 each series had its own.
func BuildOf(cuda versions.Version) versions.Version {
	if cuda.Compare("11") < 0 {
		return cuda.Truncate(2)
	}
	return cuda.Truncate(1)
}

// BuildNamed returns the build that NVIDIA means by a CUDA version in an archive's name.
func BuildNamed(cuda versions.Version) versions.Version {
	if cuda == "10" {
		return "10.2"
	}
	return BuildOf(cuda)
}
