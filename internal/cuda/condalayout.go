package cuda

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cuenv/internal/fsutil"
	"cuenv/internal/host"
)

// supportDir holds what conda-forge's builds of the debugger and the profiler depend on, where no build looks.
const supportDir = "support"

// leaveCondaLayout makes a tree from conda-forge look like NVIDIA's. Every path that a build directory may hold stays.
func (h Home) leaveCondaLayout() error {
	return cmp.Or(h.rootProfile(), h.clearLib())
}

// condaTop makes the target's directory the toolkit's root, and build tools believe it.
const condaTop = "$(_HERE_)/../$(_TARGET_DIR_)"

func (h Home) rootProfile() error {
	path := filepath.Join(h.Bin(), "nvcc.profile")
	text, _ := h.files.ReadText(path) // The libraries alone have none.
	if !strings.Contains(text, condaTop) {
		return nil
	}
	text = strings.NewReplacer(condaTop, "$(_HERE_)/..",
		"$(TOP)/include", "$(TOP)/$(_TARGET_DIR_)/include", "-L$(TOP)/lib", "-L$(TOP)/$(_TARGET_DIR_)/lib").Replace(text)
	text = regexp.MustCompile(`(?m)^PATH\s.*$`).ReplaceAllLiteralString(text, "PATH            += $(TOP)/nvvm/bin:$(_HERE_):")
	return fsutil.Replace(path, []byte(text), 0o666)
}

// clearLib leaves only CUDA's libraries in lib. CMake finds them there, and puts the directory on each
// program's run path, so conda's own libstdc++, zlib and the rest would replace the system's.
func (h Home) clearLib() error {
	lib := h.path("lib")
	if !slices.ContainsFunc(h.files.Glob(lib, "libcudart.so*"), h.leadsToTarget) {
		return nil
	}
	var moves []string
	for _, path := range h.files.Glob(lib, "lib*") {
		if name := filepath.Base(path); !h.leadsToTarget(path) && !nvidiasName(name) {
			moves = append(moves, "lib/"+name)
		}
	}
	if err := h.moveToSupport(moves, false); err != nil {
		return err
	}
	if err := h.moveToSupport(h.dependents(), true); err != nil {
		return err
	}
	// One directory by both names, so that a build tool which knows one of them for stubs knows the other.
	stubs := filepath.Join(lib, "stubs")
	if !h.files.Exists(stubs) || h.files.LinkTarget(stubs) != "" {
		return nil
	}
	return cmp.Or(os.RemoveAll(stubs), os.Symlink("../lib64/stubs", stubs))
}

func (h Home) leadsToTarget(link string) bool {
	return strings.HasPrefix(h.files.LinkTarget(link), "../targets/")
}

// nvidiasName spares a library such as cuDNN that the user has copied in.
func nvidiasName(name string) bool {
	return regexp.MustCompile(`^lib(cu[^rp]|nv|nccl)`).MatchString(name)
}

// dependents lists what loads conda's libraries from a lib beside it. The compiler needs only what NVIDIA's own does.
func (h Home) dependents() (names []string) {
	for _, path := range slices.Concat(h.files.Glob(h.Dir, "nsight-compute*"), h.files.Glob(h.Dir, "bin/cuda-gdb*")) {
		name, _ := fsutil.Below(h.Dir, path)
		if h.files.LinkTarget(path) == "" && (!strings.HasPrefix(name, "bin/") || host.ProgramCPU(path) != "") {
			names = append(names, name)
		}
	}
	return names
}

func (h Home) moveToSupport(names []string, leaveLink bool) error {
	for _, name := range names {
		from, to := h.path(name), filepath.Join(h.Dir, supportDir, name)
		back, err := filepath.Rel(filepath.Dir(from), to)
		if err := cmp.Or(err, os.MkdirAll(filepath.Dir(to), 0o777), os.RemoveAll(to), os.Rename(from, to)); err != nil {
			return err
		}
		if !leaveLink {
			continue
		}
		err = os.Symlink(back, from)
		for _, shared := range []string{"share", "targets"} { // These programs look for both beside their own directory.
			err = cmp.Or(err, fsutil.LinkIfAbsent("../"+shared, filepath.Join(h.Dir, supportDir, shared)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
