package conda

import (
	"os"
	"regexp"
	"strings"

	"cuenv/internal/fsutil"
	"cuenv/internal/host"
	"cuenv/internal/hostcc"
	"cuenv/internal/source"
	"cuenv/versions"
)

// sysrootGlibc predates every change to glibc's headers that an nvcc chokes on.
const sysrootGlibc = "2.17"

func gccRecipe(subdir string, h host.Host) recipe {
	compilerPackage := "gxx_impl_" + subdir
	return recipe{
		packages: []string{compilerPackage},
		first:    "7.5", // Earlier builds have another layout, and no sysroot package.
		releases: func(c catalogue, _ versions.Version) []versions.Version { return c.versionsOf(compilerPackage) },
		specs: func(_ catalogue, r source.Request) (specs, components []string, err error) {
			return []string{compilerPackage + "==" + string(r.Version), "sysroot_" + subdir + "=" + sysrootGlibc}, nil, nil
		},
		licence: source.GCCLicence,
		shape:   func(dir string, linked []record) error { return shapeGCC(dir, linked, h) },
	}
}

func shapeGCC(dir string, linked []record, h host.Host) error {
	// gcc searches its own lib first, so the libraries that its linker needs would win over the system's.
	for _, p := range linked {
		if p.Name == "zstd" || p.Name == "zlib" || p.Name == "libzlib" {
			if err := keepForRunning(dir, p); err != nil {
				return err
			}
		}
	}
	return mendSpecs(dir, h)
}

// mendSpecs teaches gcc the system's library directories, and removes the rpath to the
// prefix's whole lib, through which a program linked with -lz would load conda's zlib.
// Old builds have that in link_libgcc, which the drivers replace.
func mendSpecs(dir string, h host.Host) error {
	rpath := regexp.MustCompile(`%\{!static:-rpath .*?/lib\}`)
	for _, path := range fsutil.Glob(dir, "lib/gcc/*/*/specs") {
		specs, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		mended := strings.TrimRight(rpath.ReplaceAllString(string(specs), ""), "\n") + "\n\n" + hostcc.StartfileSpec(h.Multiarch())
		if err := fsutil.Replace(path, []byte(mended), 0o644); err != nil {
			return err
		}
	}
	return nil
}
