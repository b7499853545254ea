package gcctree

import (
	"os"
	"regexp"
	"strings"

	"cuenv/internal/fsutil"
	"cuenv/internal/host"
)

// MendSpecs teaches conda-forge's gcc the system's library directories, and removes the rpath to the
// prefix's whole lib, through which a program linked with -lz would load conda's zlib.
// Old builds have that in link_libgcc, which the drivers replace.
func MendSpecs(dir string, h host.Host) error {
	rpath := regexp.MustCompile(`%\{!static:-rpath .*?/lib\}`)
	for _, path := range fsutil.Direct.Glob(dir, "lib/gcc/*/*/specs") {
		specs, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		mended := strings.TrimRight(rpath.ReplaceAllString(string(specs), ""), "\n") + "\n\n" + StartfileSpec(h.Multiarch())
		if err := fsutil.Replace(path, []byte(mended), 0o644); err != nil {
			return err
		}
	}
	return nil
}
