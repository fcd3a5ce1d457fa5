package main

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
)

const summary = "A coding agent for DeepSeek's models"

var (
	//go:embed python/deepseek_dsh/__init__.py
	ownModule string
	//go:embed python/deepseek_harness_runtime/__init__.py
	standInModule string
)

// A wheel is a Python package for one platform.
type wheel struct {
	name, version, summary string // the name has underscores, as in a file's
	platform               platform
	files                  []file
}

// ownWheel has pip put the programs themselves on the PATH, with no Python in front of them.
func ownWheel(v version, p platform, built programs) archive {
	const name = "deepseek_dsh"
	files := slices.Concat(
		module(name, ownModule),
		inFolder(name+"-"+v.python+".data/scripts", built.deepseek, built.alias))
	return wheel{name, v.python, summary, p, files}.archive()
}

// standInWheel satisfies the pin of one version of Harness's Python client, and pip prefers it
// for its local label. It holds the program, so that no index is asked for a package of ours.
func standInWheel(sdk string, v version, p platform, built programs) archive {
	const name = "deepseek_harness_runtime"
	const about = "Not DeepSeek's runtime: a local stand-in that starts deepseek"
	files := slices.Concat(module(name, standInModule), inFolder(name, built.deepseek))
	return wheel{name + "_bin", sdk + "+deepseek." + label(v.python), about, p, files}.archive()
}

func module(name, source string) []file {
	return inFolder(name, textFile("__init__.py", source), textFile("py.typed", ""))
}

func (w wheel) archive() archive {
	info := w.name + "-" + w.version + ".dist-info/"
	metadata := fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\nSummary: %s\nRequires-Python: >=3.9\n",
		strings.ReplaceAll(w.name, "_", "-"), w.version, w.summary)
	var format strings.Builder
	format.WriteString("Wheel-Version: 1.0\nGenerator: deepseek-release\nRoot-Is-Purelib: false\n")
	for tag := range strings.SplitSeq(w.platform.wheelTags, ".") {
		fmt.Fprintf(&format, "Tag: py3-none-%s\n", tag)
	}
	files := append(slices.Clip(w.files), textFile(info+"METADATA", metadata), textFile(info+"WHEEL", format.String()))

	var record strings.Builder
	for _, f := range files {
		sum := sha256.Sum256(f.content)
		fmt.Fprintf(&record, "%s,sha256=%s,%d\n", f.path, base64.RawURLEncoding.EncodeToString(sum[:]), len(f.content))
	}
	files = append(files, textFile(info+"RECORD", record.String()+info+"RECORD,,\n"))
	return archive{w.name + "-" + w.version + "-py3-none-" + w.platform.wheelTags + ".whl", files}
}
