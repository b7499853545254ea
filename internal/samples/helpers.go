package samples

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/shellinit"
)

// helpers are the libraries that a lone sample of the GPU Computing SDK links against without building.
var helpers = []struct {
	name, makefile string
	// essential ones serve every sample; the others serve only some, and may need OpenGL's or OpenCL's headers.
	essential bool
}{
	{"shrUtils", "shared/Makefile", true},
	{"cutil", "C/common/Makefile", true},
	{"paramgl", "C/common/Makefile_paramgl", false},
	{"rendercheckgl", "C/common/Makefile_rendercheckgl", false},
	{"cutil for CUDALibraries", "CUDALibraries/common/Makefile", false},
	{"paramgl for CUDALibraries", "CUDALibraries/common/Makefile_paramgl", false},
	{"rendercheckgl for CUDALibraries", "CUDALibraries/common/Makefile_rendercheckgl", false},
	{"UtilNPP", "CUDALibraries/common/UtilNPP/Makefile", false},
	{"oclUtils", "OpenCL/common/Makefile", false},
}

// BuildHelpers builds the helper libraries that the sample at chosen, or "." for all, may use in the copy at dir. It says how each went.
func BuildHelpers(ctx context.Context, dir, chosen string, env shellinit.Environ, say func(format string, args ...any)) error {
	for _, h := range helpers {
		makefile := filepath.Join(dir, h.makefile)
		part, _, _ := strings.Cut(h.makefile, "/")
		if !fsutil.Direct.Exists(makefile) || !h.essential && part != "C" && chosen != "." && !strings.HasPrefix(chosen, part+"/") {
			continue
		}
		program := fsutil.Direct.FirstProgram(env.List("PATH"), "make")
		if program == "" {
			return fault.WithHint(errors.New("make is not on PATH, so the helper libraries were not built"),
				"install make, then run it in %s", dir)
		}
		cmd := exec.CommandContext(ctx, program, "-f", filepath.Base(makefile))
		cmd.Dir, cmd.Env = filepath.Dir(makefile), env.Pairs()
		switch output, err := cmd.CombinedOutput(); {
		case err == nil:
			say("built %s", h.name)
		case h.essential:
			return fault.WithHint(fmt.Errorf("the samples are copied, but %s did not build:\n%s", h.name, strings.TrimSpace(string(output))),
				"once that is mended, run make in %s", cmd.Dir)
		default:
			say("%s did not build, which matters only to samples that use it; `make -f %s` in %s shows why",
				h.name, filepath.Base(makefile), cmd.Dir)
		}
	}
	return nil
}
