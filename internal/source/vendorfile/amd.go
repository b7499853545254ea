package vendorfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
)

const amdLicence = "APPSDK-EULA-linux.txt"

// HasAMDSDK reports whether the installer was AMD's APP SDK.
func (c *Contents) HasAMDSDK() bool { return fsutil.Direct.Exists(c.path(mainDir, amdLicence)) }

// ArrangeAMDSDK does what AMD's script would, but inside the tree, and returns the licence's text.
func (c *Contents) ArrangeAMDSDK() (licence string, err error) {
	cpu := c.host.AMDDirectory()
	lib := c.path(mainDir, "lib", cpu)
	drivers := fsutil.Direct.Glob(lib, "sdk/libamdocl[36][24].so")
	if len(drivers) != 1 {
		return "", fault.WithHint(fmt.Errorf("it is for another CPU: it has no OpenCL for %s", c.host.CPU()),
			"get the installer for this machine")
	}
	for _, library := range fsutil.Direct.Glob(lib, "sdk/lib*") {
		name := filepath.Base(library)
		if err := fsutil.LinkIfAbsent(filepath.Join("sdk", name), filepath.Join(lib, name)); err != nil {
			return "", err
		}
	}
	if err := fsutil.LinkIfAbsent("libOpenCL.so.1", filepath.Join(lib, "libOpenCL.so")); err != nil {
		return "", err
	}
	for _, clinfo := range fsutil.Direct.Glob(c.Main(), "bin/*/clinfo") {
		if err := os.Chmod(clinfo, 0o755); err != nil {
			return "", err
		}
	}
	// A bare name, found through LD_LIBRARY_PATH, so that the tree can move.
	driver := filepath.Base(drivers[0])
	icd := strings.TrimSuffix(strings.TrimPrefix(driver, "lib"), ".so") + ".icd"
	if err := fsutil.Replace(c.path(mainDir, "etc/OpenCL/vendors", icd), []byte(driver+"\n"), 0o666); err != nil {
		return "", err
	}
	text, err := os.ReadFile(c.path(mainDir, amdLicence))
	return string(text), err
}
