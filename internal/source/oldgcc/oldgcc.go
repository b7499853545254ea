// Package oldgcc installs the compilers that are older than conda-forge's, from
// Compiler Explorer's archives, each with a glibc that the toolkits of its time can read.
package oldgcc

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"cuenv/internal/fsutil"
	"cuenv/internal/host"
	"cuenv/internal/hostcc/gcctree"
	"cuenv/internal/source"
	"cuenv/internal/source/download"
	"cuenv/internal/store"
	"cuenv/internal/tools"
	"cuenv/versions"
)

// Name is this source's name.
const Name = "compiler-explorer"

// releases leaves out 4.7.1, 4.7.2 and 4.9.4, which have trouble linking, where a sibling serves.
var releases = []versions.Version{"4.4.7", "4.5.3", "4.6.4", "4.7.4", "4.8.5", "4.9.3", "5.3.0", "5.4.0", "5.5.0", "6.4.0"}

// Source is Compiler Explorer's storage, or a mirror of it.
type Source struct {
	Mirror string
	Client *download.Client
	Host   host.Host
	// Support plans a glibc and a linker, which unpack to TRIPLE/sysroot and TRIPLE/bin.
	Support func(ctx context.Context, glibc string, locked []store.Package) (source.Plan, error)
}

// Name implements source.Source.
func (s Source) Name() string { return Name }

// Releases implements source.Source.
func (s Source) Releases(_ context.Context, spec source.Query) ([]versions.Version, error) {
	if !source.Lists(Name, spec.Tool) || s.Host.Platform() != "linux-x86_64" {
		return nil, source.ErrNotCarried
	}
	return source.Listing(releases, spec.Spec)
}

// Plan implements source.Source.
func (s Source) Plan(ctx context.Context, r source.Request) (source.Plan, error) {
	name := "gcc-" + string(r.Version) + ".tar.xz"
	f, err := s.Client.Measure(ctx, download.File{Name: name, URL: s.Mirror + "/" + name})
	if err != nil {
		return source.Plan{}, err
	}
	return s.WithSysroot(ctx, r, source.PlanTree(s.Client, f, r.Version, tools.For(tools.HostCompiler).Licence))
}

// Find returns the gcc installation in an unpacked archive, at its top or one directory down, or "".
func Find(dir string) (root string, version versions.Version) {
	for _, driver := range slices.Concat(fsutil.Direct.Glob(dir, "bin/g++"), fsutil.Direct.Glob(dir, "*/bin/g++")) {
		root = filepath.Dir(filepath.Dir(driver))
		for _, own := range fsutil.Direct.Glob(root, "lib*/gcc/*/*") {
			if version, err := versions.ParseVersion(filepath.Base(own)); err == nil {
				return root, version
			}
		}
	}
	return "", ""
}

// WithSysroot extends a plan that unpacks a plain gcc installation into one for a whole tree of cuenv's.
func (s Source) WithSysroot(ctx context.Context, r source.Request, plan source.Plan) (source.Plan, error) {
	version, glibc := r.Version, "2.17"
	if version.Compare("4.7") < 0 { // These serve CUDA 3.2 to 5.0.
		glibc = "2.12"
	}
	support, err := s.Support(ctx, glibc, r.Locked)
	if err != nil {
		return plan, fmt.Errorf("gcc %s needs glibc %s: %w", version, glibc, err)
	}
	unpack := plan.Fetch
	plan.Size, plan.Packages = plan.Size+support.Size, append(plan.Packages, support.Packages...)
	plan.Fetch = func(ctx context.Context, dir, final string) ([]store.Package, error) {
		own, err := unpack(ctx, dir, final)
		if err != nil {
			return nil, err
		}
		more, err := support.Fetch(ctx, filepath.Join(dir, gcctree.SupportDir), filepath.Join(final, gcctree.SupportDir))
		return append(own, more...), err
	}
	return plan, nil
}
