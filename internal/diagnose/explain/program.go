package explain

import (
	"cmp"
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cuenv/internal/cuda"
	"cuenv/internal/diagnose/binary"
	"cuenv/internal/fault"
	"cuenv/internal/host"
	"cuenv/versions"
)

// ProgramReport is what a program or shared library would do here.
type ProgramReport struct {
	Libraries []Library `json:"libraries"`
	Code      []string  `json:"code"`
	GPUs      []Verdict `json:"gpus"`
}

// Library is one of NVIDIA's that the file needs.
type Library struct {
	Name    string `json:"name"`
	Path    string `json:"path,omitempty"`
	Through string `json:"through,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// Verdict says whether the file's kernels run on one GPU.
type Verdict struct {
	GPU   string `json:"gpu"`
	Runs  bool   `json:"runs"`
	Cause string `json:"cause"`
	Fix   string `json:"fix,omitempty"`
}

// Program examines an ELF file under the environment that cuenv was started in.
func Program(path string, facts *Facts) (ProgramReport, error) {
	report := ProgramReport{Libraries: []Library{}, Code: []string{}, GPUs: []Verdict{}}
	f, err := elf.Open(path)
	if err != nil {
		return report, fault.WithHint(fmt.Errorf("%s is a damaged program: %w", path, err), "build it again")
	}
	defer f.Close()
	loader := binary.Loader{LibraryPath: facts.Inherited.List("LD_LIBRARY_PATH"), SystemDirs: facts.Host.LibraryDirs()}
	for _, l := range loader.CUDALibraries(path) {
		library := Library{Name: l.Name, Path: l.Path, Through: l.Through}
		if l.Path == "" {
			library.Problem = "not found"
			if answers, _ := Log(strings.NewReader(l.Name+": cannot open shared object file"), facts); len(answers) > 0 {
				library.Problem += ": " + answers[0].Fix
			}
		} else if filepath.Base(filepath.Dir(l.Path)) == "stubs" {
			library.Problem = "a stub, for linking only: take that directory off " + l.Through
		}
		report.Libraries = append(report.Libraries, library)
	}
	codes := binary.GPUCode(f)
	for _, c := range codes {
		if !slices.Contains(report.Code, c.String()) {
			report.Code = append(report.Code, c.String())
		}
	}
	for _, gpu := range facts.Fit.Usable() {
		if len(codes) == 0 || gpu.Capability == "" {
			continue
		}
		if v := judge(codes, gpu, facts); !slices.Contains(report.GPUs, v) {
			report.GPUs = append(report.GPUs, v)
		}
	}
	return report, nil
}

func judge(codes []binary.Code, gpu host.GPU, facts *Facts) Verdict {
	v := Verdict{GPU: fmt.Sprintf("%s (compute capability %s)", gpu, gpu.Capability)}
	own := binary.Code{Capability: gpu.Capability}
	one := facts.Fit
	one.GPUs = []host.GPU{gpu}
	v.Fix = fmt.Sprintf("rebuild with -arch=%s", own)

	// Only PTX tells which toolkit built the file.
	var builtWith versions.Version
	for _, c := range codes {
		builtWith = cmp.Or(builtWith, c.Needs)
	}
	driver := one.DriverFlaw(builtWith)
	code, held := binary.For(codes, gpu.Capability)
	switch {
	case driver.Level == cuda.Cannot:
		v.Cause, v.Fix = driver.Cause, driver.Fix+", and rebuild"
	case !held:
		v.Cause = "it holds no code for this GPU (error 209)"
	case code.PTX && one.DriverFlaw(code.Needs).Level != cuda.Runs:
		v.Cause = fmt.Sprintf("only its PTX suits this GPU; that is of CUDA %s, and driver %s compiles up to %s (error 222)",
			code.Needs, one.Driver, facts.DriverCUDA())
		v.Fix += fmt.Sprintf(", or after `cuenv use %s`", one.Suggested())
	case code.PTX:
		v.Runs, v.Fix, v.Cause = true, "", "the driver compiles its "+code.String()+" PTX at the first launch"
	default:
		v.Runs, v.Fix, v.Cause = true, "", "it holds machine code for "+code.String()
	}
	return v
}
