package runfile

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"cuenv/internal/cuda"
	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/source"
	"cuenv/internal/source/archive"
	"cuenv/internal/source/download"
	"cuenv/internal/source/vendorfile"
	"cuenv/internal/store"
)

// patchesFor returns a toolkit's patches, in order. A lock decides which it has.
func (s Source) patchesFor(r source.Request) (patches []download.File) {
	for _, l := range s.listed(r.Tool) {
		locked := slices.ContainsFunc(r.Locked, func(p store.Package) bool { return p.Name == l.Name() })
		if l.Kind == vendorfile.PatchKind && l.Version == r.Version && (r.Locked == nil || locked) {
			patches = append(patches, download.File{Name: l.Name(), URL: s.url(l), Checksum: l.Checksum})
		}
	}
	return patches
}

// measurePatches leaves out those that cannot be had. NVIDIA has withdrawn some, and the toolkit works without them.
func (s Source) measurePatches(ctx context.Context, r source.Request) (patches []download.File) {
	for _, f := range s.patchesFor(r) {
		if f, err := s.Client.Measure(ctx, f); err == nil {
			patches = append(patches, f)
		} else if ctx.Err() == nil {
			s.warnOfPatch(f, err)
		}
	}
	return patches
}

func (s Source) warnOfPatch(f download.File, err error) {
	s.Client.UI.Warn(fault.WithHint(fmt.Errorf("going on without the patch %s: %w", f.Name, err),
		"if you get that file, `cuenv install ./%s` adds it", f.Name))
}

// applyPatches lays each over the toolkit at dir, once all of it has been verified.
func (s Source) applyPatches(
	ctx context.Context, r source.Request, patches []download.File, dir string,
) (applied []store.Package, err error) {
	for n, f := range patches {
		var root string
		fetched, err := s.Client.Fetch(ctx, f.Name, []download.File{f}, func(_ int, stream io.Reader) error {
			contents, err := vendorfile.Unpack(ctx, vendorfile.Input{Reader: stream, Name: f.Name},
				dir+".patch-"+strconv.Itoa(n), s.Host, vendorfile.Want{Main: true})
			if err == nil && !contents.IsPatch() {
				return contents.NothingKnown()
			} else if err == nil {
				root, _, err = contents.ArrangePatch()
			}
			return err
		})
		if ctx.Err() != nil || fsutil.DiskFull(err) {
			return nil, cmp.Or(ctx.Err(), err)
		} else if err != nil {
			s.warnOfPatch(f, err)
			continue
		}
		if err := cmp.Or(archive.Overlay(dir, root), cuda.HomeAt(fsutil.Direct, dir).LinkNewestLibraries()); err != nil {
			return nil, err
		}
		applied = append(applied, store.Package{Name: f.Name, Version: string(r.Version), SHA256: fetched[0].SHA256, Size: fetched[0].Size})
	}
	return applied, nil
}
