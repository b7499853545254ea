package cuda

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"cuenv/internal/fsutil"
	"cuenv/internal/host"
	"cuenv/versions"
)

const mathHeader = "math_functions.h"

// Finish makes the changes that every toolkit in the store gets. Doing it twice changes nothing.
func (h Home) Finish(version versions.Version) error {
	if runtime.GOOS != "windows" {
		if err := cmp.Or(h.leaveCondaLayout(), h.wrapNVCC(version), h.linkCUPTI(), h.launchNsys(), h.writePkgConfig(version),
			h.mendMathHeader(), h.shieldKernelTypes(version), h.shieldIntrinsics(version)); err != nil {
			return err
		}
	}
	if h.files.Exists(h.path("version.json")) {
		return nil
	}
	var file versionFile
	file.CUDA.Name, file.CUDA.Version = "CUDA SDK", string(version)
	return fsutil.WriteRecord(h.path("version.json"), file)
}

// mendMathHeader marks functions as non-throwing exactly where glibc does. The
// test is made at compile time, because a store outlives a system upgrade and
// serves several machines; on an older glibc the mark would itself be the clash.
func (h Home) mendMathHeader() error {
	path, original := h.header(mathHeader)
	text, guards := original, ""
	for _, clash := range MathClashes() {
		macro := fmt.Sprintf("__CUENV_NOTHROW_2_%d", clash.GlibcMinor)
		plain := regexp.MustCompile(`(?m)^(extern .*\s(?:` + strings.Join(clash.Functions, "|") + `)f?\((?:double|float) x\));`)
		if plain.MatchString(text) {
			text = plain.ReplaceAllString(text, "$1 "+macro+";")
			guards += fmt.Sprintf(nothrowGuard, macro, clash.GlibcMinor)
		}
	}
	if text == original {
		return nil
	}
	return fsutil.Replace(path, []byte(guards+text), 0o644)
}

const nothrowGuard = `/* Added by cuenv: glibc 2.%[2]d declares these functions too. */
#ifndef %[1]s
#if defined(__linux__) && !defined(__CUDACC_RTC__)
#include <features.h>
#endif
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= %[2]d && ` +
	`(__GLIBC_USE_ISOC23 || defined(__USE_GNU) || defined(__STDC_WANT_IEC_60559_FUNCS_EXT__))
#define %[1]s __THROW
#else
#define %[1]s
#endif
#endif
`

// Is32Bit reports whether the toolkit's nvcc is a 32-bit program.
func (h Home) Is32Bit() bool {
	return host.ProgramCPU(cmp.Or(h.files.Program(filepath.Join(h.Bin(), realNVCC)), h.NVCC())) == "386"
}
