package gcctree

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"cuenv/internal/fsutil"
)

// forgetBuildSystem removes what a plain gcc assumed of the glibc that it was built on.
func forgetBuildSystem(home string) error {
	// Edited copies of that system's headers, such as features.h, which would be read in place of the real ones.
	for _, header := range fsutil.Direct.Glob(home, "lib*/gcc/*/*/include-fixed/*") {
		if !slices.Contains([]string{"limits.h", "syslimits.h", "README"}, filepath.Base(header)) {
			if err := os.RemoveAll(header); err != nil {
				return err
			}
		}
	}
	for _, config := range fsutil.Direct.Glob(home, "include/c++/*/*/bits/c++config.h") {
		if err := expectObsoleteMath(config); err != nil {
			return err
		}
	}
	return nil
}

// expectObsoleteMath has <cmath> allow for the int isinf(double) and isnan(double) of glibc before
// 2.23, which clash with its own. The libstdc++ that has these settings then tests glibc's version itself.
func expectObsoleteMath(config string) error {
	original, err := os.ReadFile(config)
	if err != nil {
		return err
	}
	text := original
	for _, macro := range []string{"_GLIBCXX_HAVE_OBSOLETE_ISINF", "_GLIBCXX_HAVE_OBSOLETE_ISNAN"} {
		text = bytes.ReplaceAll(text, []byte("/* #undef "+macro+" */"), []byte("#define "+macro+" 1"))
	}
	if bytes.Equal(text, original) {
		return nil
	}
	return fsutil.Replace(config, text, 0o666)
}
