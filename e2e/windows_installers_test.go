package e2e

import (
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"cuenv/internal/testkit"
	"cuenv/internal/testkit/pack"
)

// packedBy has a real program pack some files into the file called out, and returns that.
func (w windows) packedBy(contents pack.Files, program string, args ...string) string {
	dir := w.TempDir()
	for name, text := range contents {
		testkit.Write(w, dir+"/"+name, text)
	}
	cmd := exec.Command(testkit.Program(w, program), args...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		w.Fatalf("%v\n%s", err, output)
	}
	return testkit.Read(w, dir+"/out.packed")
}

// exe returns a 7z archive behind a launcher that is longer than a megabyte and holds the archive's magic, as NVIDIA's does.
func (w windows) exe(contents pack.Files, method ...string) string {
	launcher := w.nvcc + "7z\xbc\xaf\x27\x1c" + strings.Repeat("\x00", 2<<20)
	return launcher + w.packedBy(contents, "7z", append([]string{"a", "-t7z", "out.packed", "."}, method...)...)
}

// msi returns an installer that would put the files below the root of a disk.
func (w windows) msi(contents pack.Files) string {
	var components []string
	var describe func(dir string) string
	describe = func(dir string) (xml string) {
		var children []string
		for _, name := range slices.Sorted(maps.Keys(contents)) {
			rest, inside := strings.CutPrefix(name, dir)
			if child, _, deeper := strings.Cut(rest, "/"); inside && deeper && !slices.Contains(children, child) {
				children = append(children, child)
				xml += fmt.Sprintf(`<Directory Id="d%x" Name=%q>%s</Directory>`,
					crc32.ChecksumIEEE([]byte(dir+child)), child, describe(dir+child+"/"))
			} else if inside && !deeper {
				id := fmt.Sprint("f", len(components))
				components = append(components, `<ComponentRef Id="`+id+`"/>`)
				xml += fmt.Sprintf(`<Component Id=%[1]q Guid="*"><File Id=%[1]q Name=%[2]q Source=%[3]q KeyPath="yes"/></Component>`,
					id, path.Base(name), name)
			}
		}
		return xml
	}
	directories := describe("")
	source := `<Wix xmlns="http://schemas.microsoft.com/wix/2006/wi"><Product Id="*" Name="CUDA" Language="1033"
 Version="1.0.0" Manufacturer="none" UpgradeCode="11111111-2222-3333-4444-555555555555">
<Package InstallerVersion="200" Compressed="yes"/><Media Id="1" Cabinet="Data1.cab" EmbedCab="yes"/>
<Directory Id="TARGETDIR" Name="SourceDir">` + directories + `</Directory>
<Feature Id="all" Level="1">` + strings.Join(components, "") + `</Feature></Product></Wix>`
	return w.packedBy(contents.With(pack.Files{"p.wxs": source}), "wixl", "-o", "out.packed", "p.wxs")
}

func TestWindowsInstallersUnderWine(t *testing.T) {
	slow(t, "Wine")
	w := newWindowsUser(t)
	w.env["CUENV_SOURCE"], w.env["CUENV_NVIDIA_MIRROR"] = "nvidia", "file:///C:/mirror"
	stored := func(version string) string { return w.path("My Data/cuenv/versions/cuda/" + version) }
	header := func(cudart int) string { return fmt.Sprintf("#define CUDART_VERSION %d\r\n", cudart) }
	const props = "extras/visual_studio_integration/MSBuildExtensions/CUDA 1.0.props"
	setup := pack.Files{"setup.exe": w.nvcc, "Display.Driver/bin/nvlddmkm.sys": "", "EULA.txt": "terms"}
	nine := setup.With(pack.Files{
		"compiler/bin/nvcc.exe": w.nvcc, "compiler/nvvm/bin/cicc.exe": "", "compiler/compiler.nvi": "",
		"cudart/include/cuda_runtime_api.h": header(9000),
		"cublas/bin/cublas64_90.dll":        "first", "cudart/lib/x64/cudart.lib": "", "CUDAVisualStudioIntegration/" + props: "",
	})
	old := pack.Files{"bin/nvcc.exe": w.nvcc, "include/cuda_runtime_api.h": header(3020),
		"lib/x64/cudart.lib": "", "lib/Win32/cudart.lib": "32"}.
		Under("Program Files/NVIDIA GPU Computing Toolkit/CUDA/v3.2").
		With(pack.Files{"VS/VC/VCProjectDefaults/NvCudaRuntimeApi.v3.2.rules": ""})

	w.step("bad", func(w windows) {
		exe, msi := w.exe(nine, "-m0=Copy"), w.msi(old)
		cabinet := strings.Index(msi, "MSCF")
		for name, c := range map[string][2]string{
			"cut.exe":     {exe[:len(exe)-40], "it is truncated"},
			"damaged.exe": {strings.Replace(exe, "first", "worst", 1), "wrong checksum"},
			"program.exe": {w.nvcc, "no 7z archive"},
			"network.exe": {w.exe(setup), "an installer that fetches its parts"},
			"cut.msi":     {msi[:len(msi)/2], "it is damaged"},
			"damaged.msi": {msi[:cabinet+2000] + "damage" + msi[cabinet+2006:], "it is damaged"},
			"other.msi":   {w.msi(pack.Files{"Game/game.exe": "x"}), "holds no toolkit"},
			"linux.run":   {oldToolkit("5.5.22", "", "lib64").Runfile("CUDA"), "for another system"},
		} {
			w.write("bad/"+name, c[0])
			r := w.try(`C:\bin\cuenv.exe`, "install", name)
			testkit.Equal(w, r.status, 1)
			testkit.Contains(w, r.stderr, c[1], "hint:")
		}
		testkit.Equal(w, w.tree(w.path("My Data")), "")

		linux := newUser(w.T)
		linux.refused(1, "install "+w.path("bad/network.exe"), "it is for Windows")
		linux.refused(1, "install "+w.path("bad/other.msi"), "it is for Windows")
	})
	w.step("msi", func(w windows) {
		w.write("mirror/compute/cuda/3_2_prod/toolkit/cudatoolkit_3.2.16_win_64.msi", w.msi(old))
		w.cuenv("use", "3.2")
		testkit.Equal(w, w.names(stored("3.2.16")), ".cuenv bin extras include lib version.json")
		testkit.Equal(w, testkit.Read(w, stored("3.2.16")+"/lib/Win32/cudart.lib"), "32")
		testkit.Contains(w, w.cuenv("exec", "--", "nvcc", "env").stdout, `CUDA_PATH_V3_2=C:\My Data\cuenv\versions\cuda\3.2.16\`)
		testkit.Contains(w, w.cuenv("ide", "vs").stderr, `3.2.16\extras\visual_studio_integration\rules\NvCudaRuntimeApi.v3.2.rules`)
	})
	w.step("exe", func(w windows) {
		w.write("exe/cuda_9.0.176_win10-exe", w.exe(nine, "-m0=BCJ2", "-m1=LZMA", "-m2=LZMA", "-m3=LZMA", "-mb0:1", "-mb0s1:2", "-mb0s2:3"))
		w.write("exe/cuda_9.0.176.1_windows.exe", w.exe(pack.Files{"cublas/bin/cublas64_90.dll": "patched"}))
		w.cuenv("install", "cuda_9.0.176_win10-exe", "cuda_9.0.176.1_windows.exe")
		testkit.Equal(w, w.names(stored("9.0.176")), ".cuenv EULA.txt bin extras include lib nvvm version.json")
		testkit.Equal(w, w.names(stored("9.0.176")+"/bin"), "cublas64_90.dll nvcc.exe")
		testkit.Equal(w, testkit.Read(w, stored("9.0.176")+"/bin/cublas64_90.dll"), "patched")

		w.write("mirror/compute/cuda/11.0.2/local_installers/cuda_11.0.2_451.48_win10.exe", w.exe(setup.With(pack.Files{
			"cuda_nvcc/nvcc/bin/nvcc.exe": w.nvcc, "cuda_cudart/cudart/include/cuda_runtime_api.h": header(11000),
			"libnvvm/nvvm/nvvm/bin/cicc.exe":            "",
			"nsight_compute/nsight_compute/bin/ncu.exe": "", "visual_studio_integration/CUDAVisualStudioIntegration/" + props: "",
		})))
		w.cuenv("use", "11.0.2")
		testkit.Equal(w, w.names(stored("11.0.2")+"/bin")+" "+w.names(stored("11.0.2")+"/nvvm/bin"), "nvcc.exe cicc.exe")
		w.cuenv("ide", "vs")
		testkit.Contains(w, w.read("exe/Directory.Build.props"), strings.ReplaceAll("11.0.2/"+props, "/", `\`))
	})
	w.step("cuDNN", func(w windows) {
		const name = "cudnn-9.0-windows10-x64-v7.0.5.zip"
		w.write("cuDNN/"+name, pack.Files{"include/cudnn.h": "#define CUDNN_MAJOR 7\r\n#define CUDNN_PATCHLEVEL 5\r\n",
			"bin/cudnn64_7.dll": ""}.Under("cuda").Zip())
		testkit.Contains(w, w.cuenv("install", name).stderr, "cudnn 7.0.5 for cuda 9.0 is installed")
	})
	left, err := os.ReadDir(w.path("My Data/cuenv/staging"))
	testkit.Must(t, err)
	testkit.Equal(t, len(left), 0)
}
