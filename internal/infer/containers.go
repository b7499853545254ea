package infer

import (
	"os"
	"strings"

	"cuenv/versions"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
)

var (
	cudaImage = lazily(`\bcuda(?:gl)?:(\d+\.\d+)|\w/[\w.-]+:[\w.-]*?cuda-?(\d+\.\d+)|` +
		`\bcuda-(?:toolkit|nvcc|compiler|minimal-build)-(\d+-\d+)|\bmodule (?:load|add) .*?(?i:cuda)/(\d+\.\d+)`)
	cudnnImage   = lazily(`:[\w.-]*-cudnn(\d)`)
	dockerValue  = lazily(`^\s*(?i:ARG|ENV)\s+(\w+)[= ]\s*["']?([^"'\s]*)`)
	installs     = lazily(`\b(pip3?|conda|mamba|micromamba|uv)\b.*\b(install|create|add)\b`)
	versionKey   = lazily(`(?i)^cuda([-_]?(toolkit|ver|version|toolkit[-_]version))?s?$`)
	jsonPair     = lazily(`"([\w-]+)"\s*:\s*"([^"]*)"`)
	plainVersion = lazily(`^(\d+\.\d+(\.\d+)?|cu\d{3})$`)
)

// readCommandLine takes the images and the packages that a line names.
func (f *file) readCommandLine(n int, line string, installing bool) {
	if m := cudaImage().FindStringSubmatch(line); m != nil {
		version := strings.ReplaceAll(strings.Join(m[1:], ""), "-", ".")
		e := f.at(n, "builds with %s", version)
		f.wish(e, version, Container)
		if cudnn := cudnnImage().FindStringSubmatch(line); cudnn != nil {
			f.Releases = append(f.Releases, Use{Evidence: e, Name: "cudnn", Version: versions.Version(cudnn[1]), forCUDA: seriesOf(version)})
		}
	}
	if installing {
		for word := range strings.FieldsSeq(line) {
			f.readRequirement(n, strings.Trim(word, `"'`), Container)
		}
	}
}

// readCommands reads lines of shell, the first of which has the given number.
func (f *file) readCommands(first int, text string, expand func(line string) string) {
	installing := false
	numbered(text, func(n int, line string) {
		line = expand(uncomment(line))
		installing = installing || installs().MatchString(line)
		f.readCommandLine(first+n-1, line, installing)
		installing = installing && strings.HasSuffix(strings.TrimSpace(line), `\`)
	})
}

func (f *file) readDockerfile(text string) error {
	const longest = 200
	values := map[string]string{}
	f.readCommands(1, text, func(line string) string {
		line = os.Expand(line, func(reference string) string {
			name, fallback, _ := strings.Cut(reference, ":-")
			if values[name] == "" {
				return fallback
			}
			return values[name]
		})
		if m := dockerValue().FindStringSubmatch(line); m != nil && len(m[2]) < longest {
			values[m[1]] = m[2]
		}
		return line
	})
	return nil
}

func (f *file) readKeyed(line int, key, value string) {
	if versionKey().MatchString(key) && plainVersion().MatchString(value) {
		f.wish(f.at(line, "builds with %s", seriesOf(value)), value, Container)
	}
}

func (f *file) readWorkflow(text string) error {
	root, err := parseYAML(text)
	if !strings.Contains(strings.ToLower(text), "cu") {
		return err
	}
	eachScalar(root, "", func(key string, value *yaml.Node) {
		first := value.Line
		if value.Style == yaml.LiteralStyle || value.Style == yaml.FoldedStyle {
			first++
		}
		f.readKeyed(value.Line, key, value.Value)
		f.readCommands(first, value.Value, strings.TrimSpace)
	})
	return err
}

func (f *file) readDevContainer(text string) error {
	if len(text) > maxParsed {
		return nil
	}
	plain, err := hujson.Standardize([]byte(text)) // Comments become spaces, so lines keep their numbers.
	numbered(string(plain), func(n int, line string) {
		for _, m := range jsonPair().FindAllStringSubmatch(line, -1) {
			f.readKeyed(n, m[1], m[2])
			f.readCommands(n, m[2], strings.TrimSpace)
		}
	})
	return err
}
