// Command roundtrip installs into sample files of every client and uninstalls
// again, in each style and each saved form, and compares the bytes. It starts no server.
//
//	go run ./bench/roundtrip CONFIGS
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"

	"scrimp/bench/internal/rig"
	"scrimp/internal/edit"
)

// samples says where each file of CONFIGS goes, under a home folder on Linux. Some go to two places.
var samples = [][2]string{
	{"claude-code/claude.json", ".claude.json"},
	{"claude-code/project.mcp.json", "src/shop/.mcp.json"},
	{"claude-desktop/claude_desktop_config.json", ".config/Claude/claude_desktop_config.json"},
	{"codex/config.toml", ".codex/config.toml"},
	{"cursor/mcp.json", ".cursor/mcp.json"},
	{"cursor/mcp.json", "src/shop/.cursor/mcp.json"},
	{"gemini-cli/settings.json", ".gemini/settings.json"},
	{"opencode/opencode.jsonc", ".config/opencode/opencode.jsonc"},
	{"opencode/opencode.jsonc", "src/shop/opencode.jsonc"},
	{"vscode/mcp.json", ".config/Code/User/mcp.json"},
	{"vscode/mcp.json", "src/shop/.vscode/mcp.json"},
	{"windsurf/mcp_config.json", ".codeium/windsurf/mcp_config.json"},
	{"zed/settings.json", ".config/zed/settings.json"},
}

func forms(data []byte) map[string][]byte {
	crlf := bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	all := map[string][]byte{
		"as it is":      data,
		"CRLF":          crlf,
		"BOM":           append([]byte("\ufeff"), data...),
		"UTF-16":        rig.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(crlf)),
		"tabs":          bytes.ReplaceAll(data, []byte("  "), []byte("\t")),
		"no last break": bytes.TrimSpace(data),
	}
	if doc, err := edit.ParseJSONC("", data); err == nil {
		all["one line"] = doc.Get(nil)
	}
	return all
}

func main() {
	rig.Main(func(r *rig.Rig) {
		if flag.NArg() != 1 {
			rig.Check(errors.New("usage: roundtrip CONFIGS"))
		}
		trips, changed, restored := 0, 0, 0
		for _, sample := range samples {
			text := rig.Must(os.ReadFile(filepath.Join(flag.Arg(0), sample[0])))
			for form := range forms(text) {
				for _, style := range []string{"in-place", "gateway"} {
					u := r.NewUser()
					project := filepath.Dir(u.Write("src/shop/README", nil))
					original := forms(bytes.ReplaceAll(text, []byte("/home/user"), []byte(u.Home)))[form]
					path := u.Write(sample[1], original)
					sameAfter := func(args ...string) bool {
						cmd := u.Scrimp(append(args, "--yes", "--team")...)
						cmd.Dir = project
						rig.Output(cmd)
						return bytes.Equal(rig.Must(os.ReadFile(path)), original)
					}
					trips++
					if !sameAfter("install", "--no-check", "--style", style) {
						changed++
					}
					if sameAfter("uninstall") {
						restored++
					} else {
						fmt.Fprintf(os.Stderr, "%s, %s, %s: other bytes\n", sample[1], form, style)
					}
				}
			}
		}
		var table rig.Table
		table.AtLeast("Files that the install changed", "%.0f", float64(changed), float64(trips))
		table.AtLeast("The same bytes after the uninstall", "%.0f", float64(restored), float64(trips))
		if !table.Print() {
			rig.Check(errors.New("a target was missed"))
		}
	})
}
