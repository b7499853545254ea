package runfile

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"cuenv/internal/cuda"
	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/host"
	"cuenv/internal/source"
	"cuenv/internal/source/archive"
	"cuenv/internal/source/oldgcc"
	"cuenv/internal/source/vendorfile"
	"cuenv/internal/store"
	"cuenv/internal/tools"
	"cuenv/internal/ui"
	"cuenv/versions"
)

// Importer reads the user's own files.
type Importer struct {
	Host host.Host
	UI   *ui.UI
	GCC  oldgcc.Source
}

// Import unpacks one file into the new directory dir.
func (im Importer) Import(ctx context.Context, path, dir string) ([]source.Unpacked, error) {
	var contents *vendorfile.Contents
	file, err := im.read(ctx, path, func(r io.Reader) (err error) {
		contents, err = vendorfile.Unpack(ctx, vendorfile.Input{Reader: r, Name: filepath.Base(path), Path: path},
			dir, im.Host, vendorfile.Want{Main: true, Samples: true})
		return err
	})
	if err != nil {
		return nil, err
	}
	trees, err := im.identify(ctx, contents, file)
	if err != nil {
		return nil, err
	}
	for _, tree := range trees {
		if tree.Version == "" {
			return nil, fault.WithHint(fmt.Errorf("it holds %s, but does not say which version", tree.Tool),
				"put the version into the file's name, as its vendor does")
		}
	}
	return trees, nil
}

// read streams a file to unpack, and returns its record for the receipt.
func (im Importer) read(ctx context.Context, path string, unpack func(io.Reader) error) (store.Package, error) {
	file := store.Package{Name: filepath.Base(path)}
	f, err := os.Open(path)
	if err != nil {
		return file, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return file, err
	}
	im.UI.Say("unpacking %s (%s) ...", file.Name, ui.Size(info.Size()))
	bar := im.UI.Bar(file.Name, info.Size())
	defer bar.Close()
	sum := sha256.New()
	stream := io.TeeReader(archive.Interruptible(ctx, f), io.MultiWriter(sum, bar.Writer()))
	if err = unpack(stream); err == nil {
		_, err = io.Copy(io.Discard, stream)
	}
	file.SHA256, file.Size = fmt.Sprintf("%x", sum.Sum(nil)), info.Size()
	if published := vendorfile.PublishedSHA256(file.Name); err == nil && published != "" && published != file.SHA256 {
		bar.Clear()
		im.UI.Warn(fmt.Errorf("%s is whole, but is not the file that its vendor published under that name (SHA-256 %s)", file.Name, published))
	}
	return file, err
}

// unpacked describes a tree that lies at dir.
func unpacked(tool string, version versions.Version, dir, licence string, packages ...store.Package) source.Unpacked {
	return source.Unpacked{Tool: tool, Version: version, Plan: source.Plan{
		Whole: true, Licence: licence, Packages: packages,
		Fetch: func(_ context.Context, to, _ string) ([]store.Package, error) {
			return packages, archive.Move(dir, to)
		},
	}}
}

func (im Importer) identify(ctx context.Context, c *vendorfile.Contents, file store.Package) (trees []source.Unpacked, err error) {
	add := func(tool string, version versions.Version, dir, licence string) *source.Unpacked {
		file.Version = string(version)
		trees = append(trees, unpacked(tool, version, dir, licence, file))
		return &trees[len(trees)-1]
	}
	version := c.Version(versions.Latest)
	switch gcc, gccVersion := oldgcc.Find(c.Main()); {
	case c.HasToolkit():
		err = c.ArrangeToolkit()
		version = c.ToolkitVersion()
		add("cuda", version, c.Main(), tools.For(tools.Toolkit).Licence)
	case c.HasTools():
		tree := add("cuda", version, c.Main(), tools.For(tools.Toolkit).Licence)
		tree.Adds, tree.Version = true, version.Truncate(2)
	case c.IsPatch():
		var dir string
		dir, version, err = c.ArrangePatch()
		tree := add("cuda", version, dir, tools.For(tools.Toolkit).Licence)
		tree.Adds, tree.AddsHint = true, "run `cuenv install "+string(version)+"` first, or name the toolkit's installer in the same command"
		tree.Settle = func(dir string) error { return cuda.HomeAt(fsutil.Direct, dir).LinkNewestLibraries() }
	case c.HasCuDNN():
		var cudnn vendorfile.CuDNN
		cudnn, err = c.ArrangeCuDNN()
		add("cudnn", cudnn.Version, cudnn.Root, tools.Named("cudnn").Licence).ForCUDA = cudnn.ForCUDA
	case c.HasLibrary():
		var libraries []vendorfile.Library
		if libraries, err = c.ArrangeLibraries(); err != nil {
			return nil, err
		}
		for _, l := range libraries {
			add(l.Tool.Name, l.Version, l.Root, l.Tool.Licence).ForCUDA = l.ForCUDA
		}
	case c.HasAMDSDK():
		add("amd-app-sdk", version, c.Main(), "the licence in its installer").Terms, err = c.ArrangeAMDSDK()
	case gcc != "":
		tree := add("gcc", gccVersion, gcc, tools.For(tools.HostCompiler).Licence)
		if err = im.Host.CheckProgram(filepath.Join(gcc, "bin/gcc")); err == nil {
			tree.Plan, err = im.GCC.WithSysroot(ctx, source.Request{Version: gccVersion}, tree.Plan)
		}
	}
	if samples := c.SamplesRoot(); samples != "" {
		add("cuda-sdk", version, samples, tools.For(tools.Toolkit).Licence)
	}
	if len(trees) == 0 {
		return nil, c.NothingKnown()
	}
	return trees, err
}
