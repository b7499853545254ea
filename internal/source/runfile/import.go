package runfile

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"cuenv/internal/archive"
	"cuenv/internal/fault"
	"cuenv/internal/host"
	"cuenv/internal/installer"
	"cuenv/internal/receipt"
	"cuenv/internal/source"
	"cuenv/internal/source/oldgcc"
	"cuenv/internal/ui"
	"cuenv/versions"
)

// Importer reads the user's own files.
type Importer struct {
	Host host.Host
	UI   *ui.UI
	GCC  oldgcc.Source
}

// Import implements source.Importer.
func (im Importer) Import(ctx context.Context, path, dir string) ([]source.Unpacked, error) {
	contents, file, err := im.unpack(ctx, path, dir)
	if err != nil {
		return nil, err
	}
	trees, err := im.identify(ctx, contents, file)
	if err != nil {
		return nil, err
	}
	for _, tree := range trees {
		if tree.Version == "" {
			return nil, fault.WithHint(fmt.Errorf("it holds %s, but does not say which version", tree.Tool), "put the version into the file's name, as its vendor does")
		}
	}
	return trees, nil
}

func (im Importer) unpack(ctx context.Context, path, dir string) (*installer.Contents, receipt.Package, error) {
	file := receipt.Package{Name: filepath.Base(path)}
	f, err := os.Open(path)
	if err != nil {
		return nil, file, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, file, err
	}
	bar := im.UI.Bar(file.Name, info.Size())
	defer bar.Close()
	sum := sha256.New()
	stream := io.TeeReader(archive.Interruptible(ctx, f), io.MultiWriter(sum, bar.Writer()))
	contents, err := installer.Unpack(stream, file.Name, dir, im.Host, installer.Want{Main: true, Samples: true})
	if err == nil {
		_, err = io.Copy(io.Discard, stream)
	}
	file.SHA256, file.Size = fmt.Sprintf("%x", sum.Sum(nil)), info.Size()
	if published := installer.PublishedSHA256(file.Name); err == nil && published != "" && published != file.SHA256 {
		bar.Clear()
		im.UI.Warn(fmt.Errorf("%s is whole, but is not the file that its vendor published under that name (SHA-256 %s)", file.Name, published))
	}
	return contents, file, err
}

func (im Importer) identify(ctx context.Context, c *installer.Contents, file receipt.Package) (trees []source.Unpacked, err error) {
	add := func(tool string, version versions.Version, dir, licence string) *source.Unpacked {
		file.Version = string(version)
		packages := []receipt.Package{file}
		trees = append(trees, source.Unpacked{Tool: tool, Version: version, Plan: source.Plan{
			Whole: true, Licence: licence,
			Fetch: func(_ context.Context, to, _ string) ([]receipt.Package, error) {
				return packages, archive.Move(dir, to)
			},
		}})
		return &trees[len(trees)-1]
	}
	version := c.Version(versions.Latest)
	switch gcc, gccVersion := oldgcc.Find(c.Main()); {
	case c.HasToolkit():
		err = c.ArrangeToolkit()
		version = c.ToolkitVersion()
		add("cuda", version, c.Main(), source.NVIDIALicence)
	case c.HasTools():
		add("cuda", version, c.Main(), source.NVIDIALicence).Adds = true
	case c.HasAMDSDK():
		add("amd-app-sdk", version, c.Main(), "the licence in its installer").Terms, err = c.ArrangeAMDSDK()
	case gcc != "":
		tree := add("gcc", gccVersion, gcc, source.GCCLicence)
		if err = im.Host.CheckProgram(filepath.Join(gcc, "bin/gcc")); err == nil {
			tree.Plan, err = im.GCC.WithSysroot(ctx, source.Request{Version: gccVersion}, tree.Plan)
		}
	}
	if samples := c.SamplesRoot(); samples != "" {
		add("cuda-sdk", version, samples, source.NVIDIALicence)
	}
	if len(trees) == 0 {
		return nil, c.NothingKnown()
	}
	return trees, err
}
