package host

import (
	"path/filepath"
	"regexp"
	"slices"

	"cuenv/versions"
)

// PythonInUse is an activated virtualenv, or else the project's own environment, or else ActivePython,
// or else the installation of the first python3 on PATH, with the user's own packages.
// The project's goes before conda's only if it has a framework, since conda's base is often active.
func (h Host) PythonInUse(getenv func(string) string, project string) Python {
	python := h.ActivePython(getenv)
	if own := h.ProjectPythons(project); getenv("VIRTUAL_ENV") == "" && len(own) > 0 {
		if at := slices.IndexFunc(own, func(p Python) bool { return len(p.Frameworks()) > 0 }); at >= 0 || python.Prefix == "" {
			return own[max(at, 0)]
		}
	}
	if prefix := h.pythonOnPath(getenv); python.Prefix == "" && prefix != "" {
		return Python{Prefix: prefix, files: h.Files,
			sitePackages: slices.Concat(h.Files.Glob(getenv("HOME"), ".local/lib/python*/site-packages"),
				h.Files.Glob(prefix, "local/lib/python*/*-packages"), h.Files.Glob(prefix, "lib/python*/*-packages"))}
	}
	return python
}

// Framework is a Python package that was built for some CUDA.
type Framework struct {
	Name string
	// CUDA is a series or a major version, or empty for a build without CUDA.
	CUDA versions.Version
}

// Torch is PyTorch's Name.
const Torch = "PyTorch"

// Frameworks reads PyTorch, CuPy and JAX from their files, and imports nothing.
func (p Python) Frameworks() (found []Framework) {
	add := func(name string, pattern, text string) {
		if slices.ContainsFunc(found, func(f Framework) bool { return f.Name == name }) {
			return
		}
		f := Framework{Name: name}
		if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
			f.CUDA, _ = versions.ParseVersion(match[1])
		}
		found = append(found, f)
	}
	for _, site := range p.sitePackages {
		if text, err := p.files.ReadText(filepath.Join(site, "torch/version.py")); err == nil {
			add(Torch, `(?m)^cuda\b[^=\n]*=\s*['"]([\d.]+)`, text)
		}
		for _, info := range p.files.Glob(site, "cupy_cuda*.dist-info") {
			add("CuPy", `^cupy_cuda(\d\d)`, filepath.Base(info))
		}
		for _, info := range p.files.Glob(site, "jax_cuda*_plugin-*.dist-info") {
			add("JAX", `^jax_cuda(\d+)`, filepath.Base(info))
		}
	}
	return found
}

// TorchCUDA returns the CUDA that PyTorch was built with, and whether there is a PyTorch.
func (p Python) TorchCUDA() (versions.Version, bool) {
	for _, framework := range p.Frameworks() {
		if framework.Name == Torch {
			return framework.CUDA, true
		}
	}
	return "", false
}
