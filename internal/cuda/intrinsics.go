package cuda

import (
	"fmt"
	"runtime"
	"strings"

	"cuenv/internal/fsutil"
	"cuenv/versions"
)

// Header is a file that stands before one of the host compiler's, and then includes that.
type Header struct{ Name, Text string }

// gcc knows these functions without a declaration, and accepts one. nvcc's front end has its own list, which lacks them.
const builtinsHeader = `/* Added by cuenv: this nvcc does not know all the built-in functions that gcc's header calls. */
#pragma GCC system_header
#if defined(__NVCC__) && defined(__x86_64__) && !defined(__clang__) && %s
extern "C" {
%s}
#endif
#include_next <%s>
`

// IntrinsicsHeaders returns what a release needs to compile <immintrin.h>. gcc 11.5, 12.4 and 13.3 began to call two
// functions that nvcc knows from 12.6. And nvcc 12.2 to 12.6 knows nine others only by the names that gcc 13 gave them.
func (h Home) IntrinsicsHeaders(version versions.Version) (headers []Header) {
	if runtime.GOOS != "linux" || version.Compare("11.4") < 0 || version.Compare("12.8") >= 0 || !h.files.Exists(h.path("bin/cudafe++")) {
		return nil
	}
	add := func(name, condition, declarations string) {
		headers = append(headers, Header{name, fmt.Sprintf(builtinsHeader, condition, declarations, name)})
	}
	if version.Compare("12.6") < 0 {
		add("amxtileintrin.h", "__GNUC__ >= 11", "void __builtin_ia32_ldtilecfg(const void *);\nvoid __builtin_ia32_sttilecfg(void *);\n")
	}
	if version.Compare("12.2") >= 0 {
		add("avx512bf16vlintrin.h", "__GNUC__ == 12", bfloatConversions(8)+bfloatConversions(16))
		add("avx512bf16intrin.h", "__GNUC__ == 12", bfloatConversions(32))
	}
	return headers
}

// bfloatConversions declares the three functions that make so many 16-bit floats of two vectors.
func bfloatConversions(count int) string {
	mask := map[int]string{8: "unsigned char", 16: "unsigned short", 32: "unsigned int"}[count]
	return strings.NewReplacer("OUT", fmt.Sprintf("__v%dhi", count), "IN", fmt.Sprintf("__v%dsf", count/2), "MASK", mask,
		"NAME", fmt.Sprintf("__builtin_ia32_cvtne2ps2bf16_v%dhi", count),
	).Replace("OUT NAME(IN, IN);\nOUT NAME_mask(IN, IN, OUT, MASK);\nOUT NAME_maskz(IN, IN, MASK);\n")
}

func (h Home) shieldIntrinsics(version versions.Version) error {
	for _, header := range h.IntrinsicsHeaders(version) {
		if err := fsutil.Replace(h.path("include/"+header.Name), []byte(header.Text), 0o666); err != nil {
			return err
		}
	}
	return nil
}
