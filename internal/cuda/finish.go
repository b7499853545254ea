package cuda

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"cuenv/internal/fsutil"
	"cuenv/internal/host"
	"cuenv/versions"
)

// GCCVariable holds the directory of a gcc that serves nvcc alone. Installed
// toolkits name it in their bin/nvcc, so it can never be renamed.
const GCCVariable = "CUENV_NVCC_GCC_DIR"

// ReadsCCBIN reports whether a release's nvcc is known to take its compiler from NVCC_CCBIN.
func ReadsCCBIN(version versions.Version) bool { return version.Compare("12.6") >= 0 }

const mathHeader = "math_functions.h"

// Finish makes the changes that every toolkit in the store gets. Doing it twice changes nothing.
func (h Home) Finish(version versions.Version) error {
	if err := h.admitGCC(version); err != nil {
		return err
	}
	if err := cmp.Or(h.mendMathHeader(), h.shieldKernelTypes(version)); err != nil {
		return err
	}
	if h.files.Exists(h.path("version.json")) {
		return nil
	}
	var file versionFile
	file.CUDA.Name, file.CUDA.Version = "CUDA SDK", string(version)
	return fsutil.WriteRecord(h.path("version.json"), file)
}

const realNVCC = "nvcc.real"

const nvccScript = `#!/bin/sh
self=$0
[ ! -L "$self" ] || self=$(readlink -f -- "$self")
[ -z "${` + GCCVariable + `-}" ] || PATH=$` + GCCVariable + `:$PATH
exec "${self%nvcc}` + realNVCC + `" "$@"
`

// admitGCC lets GCCVariable lead the PATH of an nvcc that has no NVCC_CCBIN.
// Unlike -ccbin, that lets the caller choose another compiler. A line in nvcc.profile will not do:
// nvcc asks PATH's gcc for its version before reading that, and then parses as that gcc would.
func (h Home) admitGCC(version versions.Version) error {
	moved := filepath.Join(h.Bin(), realNVCC)
	if ReadsCCBIN(version) || runtime.GOOS == "windows" || !h.files.IsProgram(h.NVCC()) {
		return nil
	}
	if script, _ := h.files.ReadText(h.NVCC()); strings.Contains(script, realNVCC) { // A patch may have put a new nvcc in its place.
		return nil
	}
	if err := os.Rename(h.NVCC(), moved); err != nil {
		return err
	}
	return fsutil.Replace(h.NVCC(), []byte(nvccScript), 0o777)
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
	if text == original || runtime.GOOS == "windows" {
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
