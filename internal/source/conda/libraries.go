package conda

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuenv/internal/fsutil"
	"cuenv/internal/hostcc"
	"cuenv/internal/source"
	"cuenv/versions"
)

// libraryRecipe is for a library that has a build for each CUDA. It is made of own, the first
// of which is asked for, and never of what the toolkit supplies, such as cuBLAS.
func libraryRecipe(own []string) recipe {
	return recipe{
		packages: own,
		releases: func(c catalogue, forCUDA versions.Version) []versions.Version {
			return c.buildsOf(own, forCUDA).versionsOf(own[0])
		},
		specs: func(c catalogue, r source.Request) (specs, components []string, err error) {
			specs = []string{own[0] + "==" + string(r.Version), seriesPackage + "=" + string(r.ForCUDA)}
			if r.ForCUDA.Compare("11") < 0 { // Its builds depend on this, and a mirror may have no cuda-version so old.
				specs[1] = oldRuntimePackage + "=" + string(r.ForCUDA)
			}
			builds := slices.DeleteFunc(c.buildsOf(own, r.ForCUDA), func(b record) bool { return b.Version != string(r.Version) })
			if len(builds) > 0 && r.Locked == nil { // Old builds name no cuda-version for the solver to go by.
				specs[0] += "=" + slices.MaxFunc(builds, func(a, b record) int { return a.BuildNumber - b.BuildNumber }).Build
			}
			return specs, nil, nil
		},
		keeps: func(name string) bool { return slices.Contains(own, name) || name == "libstdcxx" },
		shape: shapeLibrary,
	}
}

// buildsOf lists the builds of own[0] for a CUDA, or for any, leaving out those whose other parts a mirror lacks.
func (c catalogue) buildsOf(own []string, forCUDA versions.Version) catalogue {
	return slices.DeleteFunc(slices.Clone(c), func(r record) bool {
		return r.Name != own[0] || forCUDA != "" && !r.oldestCUDA().Matches(forCUDA) || slices.ContainsFunc(own[1:], func(part string) bool {
			_, needed := r.constraint(part)
			return needed && !slices.ContainsFunc(c, func(p record) bool { return p.Name == part && p.Version == r.Version })
		})
	})
}

// shapeLibrary leaves nothing in lib but the library itself, since that goes on LD_LIBRARY_PATH.
func shapeLibrary(dir string, linked []record) error {
	if err := hostcc.SetRuntimeAside(fsutil.Direct, dir, slices.DeleteFunc(fsutil.Direct.Glob(dir, "lib/lib*.so"), func(path string) bool {
		return strings.HasPrefix(filepath.Base(path), "libstdc++")
	})); err != nil {
		return err
	}
	for _, p := range linked {
		for _, name := range p.Files {
			if p.Name == "libstdcxx" && strings.HasPrefix(name, "lib/") {
				if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
					return err
				}
			}
		}
	}
	return fsutil.LinkIfAbsent("lib", filepath.Join(dir, "lib64"))
}
