package conda

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"cuenv/internal/cache"
	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/source/download"
	"cuenv/internal/ui"
)

const pollInterval = 150 * time.Millisecond

// showProgress feeds bar until stop is called. micromamba reports nothing in
// JSON mode, so this watches the packages grow in its cache.
func showProgress(ctx context.Context, caches []string, packages []record, bar ui.Bar) (stop func()) {
	if !bar.Visible() {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var polling sync.WaitGroup
	polling.Go(func() {
		for ctx.Err() == nil {
			var done int64
			dirs := packageDirs(caches)
			for _, p := range packages {
				done += cachedBytes(dirs, p)
			}
			bar.Set(done)
			time.Sleep(pollInterval)
		}
	})
	return func() { cancel(); polling.Wait() }
}

// requireCached keeps an offline install offline: micromamba's own flag covers only the index.
func requireCached(caches []string, packages []record) error {
	dirs := packageDirs(caches)
	for _, p := range packages {
		if cachedBytes(dirs, p) != p.Size {
			return fault.WithHint(fmt.Errorf("%s is not in the cache", p.Filename), download.OfflineHint)
		}
	}
	return nil
}

// anyUnpacked reports whether a cache holds the files of one of the packages, and not only its archive.
func anyUnpacked(caches []string, packages []record) bool {
	for _, dir := range packageDirs(caches) {
		for _, p := range packages {
			if fsutil.Direct.Exists(filepath.Join(dir, p.Name+"-"+p.Version+"-"+p.Build)) {
				return true
			}
		}
	}
	return false
}

func packageDirs(caches []string) (dirs []string) {
	for _, cache := range caches { // Newer releases file packages under scheme, host, channel and platform.
		dirs = append(append(dirs, cache), fsutil.Direct.Glob(cache, "http*/*/"+Name+"/*")...)
	}
	return dirs
}

func cachedBytes(dirs []string, p record) (size int64) {
	for _, dir := range dirs {
		if info, err := os.Stat(filepath.Join(dir, p.Filename)); err == nil {
			size = max(size, info.Size())
		}
	}
	return size
}

// isOthersCache reports whether a package cache is one that micromamba could link from, and that cuenv did not make.
func (m micromamba) isOthersCache(dir string) bool {
	own := cache.Dir(m.config.Cache)
	return fsutil.Direct.Exists(dir) && (!fsutil.Within(fsutil.Real(own.Conda()), fsutil.Real(dir)) || !own.OwnsConda())
}
