package conda

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"cuenv/internal/files"
	"cuenv/internal/ui"
)

const pollInterval = 150 * time.Millisecond

// showProgress feeds bar until stop is called. micromamba reports nothing in
// JSON mode, so this watches the packages grow in its cache.
func (m micromamba) showProgress(ctx context.Context, packages []record, bar ui.Bar) (stop func()) {
	if !bar.Visible() {
		return func() {}
	}
	info, _ := m.runOnce(ctx, "info") // Without it the bar only stands still.
	ctx, cancel := context.WithCancel(ctx)
	var polling sync.WaitGroup
	polling.Go(func() {
		for ctx.Err() == nil {
			bar.Set(cachedBytes(info.PackageCaches, packages))
			time.Sleep(pollInterval)
		}
	})
	return func() { cancel(); polling.Wait() }
}

func cachedBytes(caches []string, packages []record) (total int64) {
	var dirs []string
	for _, cache := range caches { // Newer releases file packages under scheme, host, channel and platform.
		dirs = append(append(dirs, cache), files.Glob(cache, "http*/*/"+Name+"/*")...)
	}
	for _, p := range packages {
		for _, dir := range dirs {
			if info, err := os.Stat(filepath.Join(dir, p.Filename)); err == nil {
				total += info.Size()
				break
			}
		}
	}
	return total
}
