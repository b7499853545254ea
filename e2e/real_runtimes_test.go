package e2e

import (
	"os"
	"strings"
	"testing"

	"cuenv/internal/fsutil"
	"cuenv/internal/testkit"
)

const loader = `#include <dlfcn.h>
#include <iostream>
int main() { std::cout << (dlopen("./module.so", RTLD_NOW) ? "loaded" : dlerror()); }
`

func TestRealTheNewerLibstdcxxLinksAndLoads(t *testing.T) {
	u := newRealUser(t)
	u.withSystemGCC()
	u.provide("grep")
	system := fsutil.Real(strings.TrimSpace(u.run("g++", "-print-file-name=libstdc++.so.6").stdout))
	library := u.system("usr/lib64/libstdc++.so.6")
	testkit.Symlink(t, system, library)
	u.write("module.cpp", "#include <iostream>\nvoid hello() { std::cout << 1; }\n")
	u.write("loader.cpp", loader)
	u.run("g++", "loader.cpp", "-o", "loader")
	u.cuenv("install gcc@14")
	testkit.Equal(t, u.sh("gcc@14", "g++ -shared -fPIC module.cpp -o module.so && ./loader"), "loaded")
	testkit.Contains(t, u.run("./loader").stdout, "GLIBCXX_3.4.32")

	// Now the system has overtaken the compiler's.
	newer := u.system("usr/lib64/libstdc++.so.6.0.99")
	testkit.Must(t, fsutil.Copy(fsutil.Real(u.store().Dir("gcc", "")+"/"+u.names(u.store().Dir("gcc", ""))+"/lib/libstdc++.so.6"), newer))
	testkit.Must(t, os.Remove(library))
	testkit.Symlink(t, newer, library)
	testkit.Equal(t, u.environ("gcc@14")["LD_LIBRARY_PATH"], "")
	for _, script := range []string{"g++ loader.cpp -Wl,--trace | grep 'libstdc++.so$'", "ldd a.out | grep libstdc++"} {
		_, path, _ := strings.Cut(u.sh("gcc@14", script), "/")
		path, _, _ = strings.Cut(path, " (")
		testkit.Equal(t, fsutil.Real("/"+path), newer)
	}
}
