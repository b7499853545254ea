package ide

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cuenv/internal/fsutil"
	"cuenv/internal/infer"
)

// kernelSpec is Jupyter's kernel.json.
type kernelSpec struct {
	Argv        []string          `json:"argv"`
	DisplayName string            `json:"display_name"`
	Language    string            `json:"language"`
	Env         map[string]string `json:"env,omitempty"`
}

// jupyter registers a kernel that starts through cuenv, so it follows the project's file with no further step.
// Jupyter looks for kernels only in the user's own directories.
func (p Project) jupyter() []file {
	name := filepath.Base(p.Dir)
	spec := kernelSpec{DisplayName: "Python (cuenv: " + name + ")", Language: "python"}
	python, interpreter := infer.PythonInUse(p.Host, p.World.Getenv, p.Dir), "python3"
	if own := fsutil.Direct.FirstProgram([]string{filepath.Join(python.Prefix, "bin"), filepath.Join(python.Prefix, "Scripts"),
		python.Prefix},
		"python"); python.Prefix != "" {
		interpreter = cmp.Or(own, interpreter)
	}
	// With this set, the environment's own CUDA libraries are not shadowed. Jupyter would expand a "$".
	if escaped := strings.ReplaceAll(python.Prefix, "$", "$$"); fsutil.Direct.Exists(filepath.Join(python.Prefix, "pyvenv.cfg")) {
		spec.Env = map[string]string{"VIRTUAL_ENV": escaped}
	} else if fsutil.Direct.Exists(filepath.Join(python.Prefix, "conda-meta")) {
		spec.Env = map[string]string{"VIRTUAL_ENV": "", "CONDA_PREFIX": escaped}
	}
	spec.Argv = []string{p.Program, "exec", "--project", p.Dir, "--", interpreter, "-m", "ipykernel_launcher", "-f", "{connection_file}"}

	advice := fmt.Sprintf("choose the kernel %q", spec.DisplayName)
	if !hasPackage(python.SitePackages(), "ipykernel") {
		advice = "run `" + interpreter + " -m pip install ipykernel`, and " + advice
	}
	id := sha256.Sum256([]byte(p.Dir))
	plain := strings.ToLower(regexp.MustCompile(`[^A-Za-z0-9._-]+`).ReplaceAllString(name, "-"))
	return []file{{name: filepath.Join(p.jupyterData(), "kernels", fmt.Sprintf("%s-%s-%x", ownName, plain, id[:3]), "kernel.json"),
		advice: advice,
		merge: func(string) (string, error) {
			text, err := json.MarshalIndent(spec, "", "  ")
			return string(text) + "\n", err
		}}}
}

func hasPackage(sites []string, name string) bool {
	return slices.ContainsFunc(sites, func(site string) bool { return fsutil.Direct.Exists(filepath.Join(site, name)) })
}

func (p Project) jupyterData() string {
	getenv := p.World.Getenv
	if dir := getenv("JUPYTER_DATA_DIR"); dir != "" {
		dir, _ = filepath.Abs(dir) // Writing reports a working directory that has gone.
		return dir
	}
	if p.Host.IsWindows() {
		return filepath.Join(getenv("APPDATA"), "jupyter")
	}
	return filepath.Join(cmp.Or(getenv("XDG_DATA_HOME"), filepath.Join(p.UserHome, ".local", "share")), "jupyter")
}
