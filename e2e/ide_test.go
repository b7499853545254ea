package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"cuenv/internal/fsutil"
	"cuenv/internal/store"
	"cuenv/internal/testkit"
)

// editorFiles are users' own, each with a setting and a comment to keep.
var editorFiles = map[string]string{
	".vscode/c_cpp_properties.json": "{\r\n\t// my comment\r\n\t\"configurations\": [\r\n\t\t{\"name\": \"mine\"}, // last\r\n\t],\r\n" +
		"\t\"version\": 4\r\n}",
	".vscode/settings.json": "\ufeff{\n    \"files.associations\": {\"*.cuh\": \"mine\"} // my comment\n}\n// the end",
	".clangd":               "# my comment\nCompileFlags:\n  Add: [-Dmine]",
	"CMakeUserPresets.json": `{"version": 2, /* my comment */ "configurePresets": [{"name": "cuenv", "environment": {"A": "mine"}}]}`,
	"Directory.Build.props": "<Project>\r\n  <!-- my comment -->\r\n" +
		"  <PropertyGroup Condition=\"'$(A)' == ''\"><B>mine</B></PropertyGroup>\r\n</Project>",
	"cuenv.vsprops": "<?xml version=\"1.0\" encoding=\"Windows-1252\"?>\n" +
		"<VisualStudioPropertySheet><!-- my comment --><Tool Name=\"VCLinkerTool\" " +
		"AdditionalLibraryDirectories=\"mine\"/></VisualStudioPropertySheet>",
	"usertype.dat": "mine\r\nmy comment\r\ndim3",
}

const allEditors = "ide vscode clangd cmake vs --legacy"

func TestEditorSettingsMergeAndFollowASwitch(t *testing.T) {
	for name, existing := range map[string]map[string]string{"new files": nil, "existing files": editorFiles} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t).in("a")
			a, b := u.twoProjects()
			u.cuenv("use gcc@12")
			for name, text := range existing {
				u.write("a/"+name, text)
			}
			before := u.tree(u.dir)
			printed := u.cuenv(allEditors + " --print").stdout
			testkit.Equal(t, u.tree(u.dir), before)

			u.in("a/src").cuenv(allEditors)
			written := u.tree(u.dir)
			testkit.Equal(t, strings.Count(u.cuenv(allEditors).stderr, "is up to date"), len(editorFiles))
			testkit.Equal(t, u.tree(u.dir), written)
			testkit.Contains(t, printed, u.read("a/CMakeUserPresets.json"))
			testkit.Contains(t, u.read("a/CMakeUserPresets.json"), "build/cuda-12.4.1_gcc-12.2.0", `"CUDAHOSTCXX"`, a+`/bin:`, `:$penv{PATH}"`)

			u.cuenv("use 13.0 gcc@system")
			u.cuenv(allEditors)
			for name := range editorFiles {
				text := u.read("a/" + name)
				testkit.Lacks(t, text, a, "CUDAHOSTCXX")
				if name != "usertype.dat" && name != ".vscode/settings.json" {
					testkit.Contains(t, text, b)
				}
				if existing != nil {
					testkit.Contains(t, text, "mine", "my comment")
					testkit.Equal(t, strings.Count(text, "\n") == strings.Count(text, "\r\n"), strings.Contains(existing[name], "\r\n"))
					testkit.Equal(t, strings.HasPrefix(text, "\ufeff"), strings.HasPrefix(existing[name], "\ufeff"))
				} else if strings.HasSuffix(name, ".json") {
					testkit.Equal(t, json.Valid([]byte(text)), true)
				}
			}
			testkit.Contains(t, u.read("a/.vscode/settings.json"), `"*.cu": "cuda-cpp"`)
			testkit.Equal(t, strings.Count(u.read("a/usertype.dat"), "dim3"), 1)
		})
	}
}

func TestAnEditorsFileThatCannotBeReadIsLeftAlone(t *testing.T) {
	u := newUser(t).in("a")
	u.refused(1, "ide vscode", "none is selected")
	u.twoProjects()
	u.refused(2, "ide emacs", "emacs")
	for _, c := range []struct{ name, text, cause string }{
		{".vscode/settings.json", "{\n\"a\": }", "line 2"},
		{".vscode/c_cpp_properties.json", `{"configurations": {}}`, "configurations is not a list"},
		{"CMakeUserPresets.json", "[]", "it is not an object"},
		{".clangd", "a: [\n", "yaml"},
		{"Directory.Build.props", "<Project><A></Project>", "XML"},
		{"Directory.Build.props", "<Other/>", "no Project element"},
	} {
		u.write("a/"+c.name, c.text)
		before := u.tree(u.dir)
		u.refused(1, allEditors, "left "+u.path("a/"+c.name)+" alone", c.cause)
		testkit.Equal(t, u.tree(u.dir), before)
		u.run("rm", c.name)
	}
}

func TestVisualStudioGetsTheRulesAndTheSDK(t *testing.T) {
	u := newUser(t).in("a")
	u.env["CUENV_ROOT"] = u.path("R&D;$(x)")
	a, _ := u.twoProjects()
	rules := "/extras/visual_studio_integration/MSBuildExtensions/CUDA 12.4"
	sdk := u.store().Dir("cuda-sdk", "4.2")
	for _, path := range []string{a + rules + ".props", a + rules + ".targets", a + rules + ".Version.props", a + "/lib/x64/cudart.lib",
		sdk + "/C/common/inc/cutil.h", sdk + "/C/common/lib/x", sdk + "/C/common/Cuda.rules"} {
		testkit.Write(t, path, "")
	}
	testkit.Must(t, store.WriteReceipt(sdk, store.Receipt{Tool: "cuda-sdk", Version: "4.2"}, nil))
	u.cuenv("use cuda-sdk@4.2")
	u.cuenv("ide vs")
	testkit.Equal(t, fsutil.Direct.Exists(u.path("a/cuenv.vsprops")), false)
	props, escaped := u.read("a/Directory.Build.props"), strings.NewReplacer("&", "&amp;", ";", "%3B", "$", "%24").Replace
	testkit.Contains(t, props, "<CudaToolkitCustomDir>"+escaped(a)+"/<",
		escaped(a)+rules+".props</ForceImportAfterCppProps>", escaped(a)+rules+".targets<",
		escaped(sdk)+"/C/common/inc;%(AdditionalIncludeDirectories)", escaped(a)+`/lib\$(Platform);`+escaped(sdk)+`/C/common/lib\$(Platform)`)
	testkit.Lacks(t, props, "Version.props")
	u.write("a/old.vcproj", "")
	testkit.Contains(t, u.cuenv("ide vs").stderr, "cuenv.vsprops", sdk+"/C/common/Cuda.rules", "usertype.dat")
}

func TestRealClangdAndCMakeWithNoHook(t *testing.T) {
	u := newRealUser(t).project()
	u.withSystemGCC()
	u.provide("clangd")
	u.write("CMakeLists.txt", strings.Replace(cmakeWithLanguage, "../", "", 1))
	u.write("launch.cu", "__global__ void k(float *x) { x[threadIdx.x] = blockDim.x; __syncthreads(); }\nint main() { float *x; "+
		"cudaMalloc(&x, 4); k<<<1, 1>>>(x); }\n")
	check := func() result { return u.try("clangd", "--check=launch.cu", "--check-lines=1") }
	u.cuenv("use 12.4 gcc@11 --profile minimal")
	testkit.Lacks(t, check().stderr, " 0 errors")
	u.cuenv("ide clangd cmake")
	testkit.Contains(t, check().stderr, " 0 errors")

	const build = "cmake --preset cuenv -DCMAKE_EXPORT_COMPILE_COMMANDS=ON >&2 && cmake --build --preset cuenv >&2 && "
	testkit.Equal(t, u.run("sh", "-c", build+"build/cuda-12.4*/program").stdout, "nvcc 12.4, gcc 11\n")
	u.run("sh", "-c", "cat build/*/compile_commands.json >compile_commands.json")
	u.write("kernel.cu", u.read("launch.cu"))
	testkit.Contains(t, u.try("clangd", "--check=kernel.cu", "--check-lines=1").stderr, "Compile command from CDB", " 0 errors")

	u.project().cuenv("use 13.0 gcc@system")
	u.cuenv("ide cmake")
	testkit.Contains(t, u.run("sh", "-c", build+"build/cuda-13.0*/program").stdout, "nvcc 13.0")
}

func TestRealClangdFindsACMakeProjectsOwnHeaders(t *testing.T) {
	u := newRealUser(t)
	u.withSystemGCC()
	u.provide("clangd", "cmake")
	u.cuenv("install 12.4 --profile minimal")
	for name, steps := range map[string]string{
		"preset": "cuenv ide clangd cmake && cmake --preset cuenv",
		"own":    "cuenv exec -- cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON && cuenv ide clangd",
	} {
		u.write(name+"/CMakeLists.txt", strings.Replace(cmakeWithLanguage, "../", "", 1)+
			"target_include_directories(program PRIVATE \"my headers\")\n"+
			"target_compile_options(program PRIVATE -G -DWIDTH=4 --expt-relaxed-constexpr -Xptxas=-v)\n")
		u.write(name+"/my headers/own.h", "constexpr int width = WIDTH;\n")
		u.write(name+"/kernel.cu", "#include <own.h>\n__global__ void k(int *x) { x[threadIdx.x] = width; }\n")
		u.in(name).run("sh", "-c", "cuenv use 12.4 && "+steps)
		testkit.Contains(t, u.in(name).try("clangd", "--check=kernel.cu", "--check-lines=1").stderr, "Compile command from CDB", " 0 errors")
	}
}
