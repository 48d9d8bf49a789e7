package upstream

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// throughCmd is cmd.exe reading a line once: a caret escapes the next character.
// It reports whether a character that cmd.exe acts on was left bare.
func throughCmd(line string) (_ string, bare bool) {
	escaped := regexp.MustCompile(`(?s)\^(.)`)
	return escaped.ReplaceAllString(line, "$1"), strings.ContainsAny(escaped.ReplaceAllString(line, ""), `&|<>%!"^`)
}

// splitArguments is how a Windows C runtime parses a command line.
func splitArguments(line string) (args []string) {
	word, quoted, backslashes := "", false, 0
	for _, r := range line + " " {
		switch {
		case r == '\\':
			backslashes++
			continue
		case r == '"':
			word += strings.Repeat(`\`, backslashes/2) + strings.Repeat(`"`, backslashes%2)
			quoted = quoted != (backslashes%2 == 0)
		case r == ' ' && !quoted:
			args, word = append(args, word+strings.Repeat(`\`, backslashes)), ""
		default:
			word += strings.Repeat(`\`, backslashes) + string(r)
		}
		backslashes = 0
	}
	return args
}

// This holds the quoting to a model of Windows, and runs on any system.
func FuzzABatchFileGetsItsArgumentsUnchanged(f *testing.F) {
	f.Add("a b", "x=1&y=2")
	f.Add("", `%PATH% "quoted\" ^!`)
	f.Add(`C:\dir\`, `\\"|`)
	f.Fuzz(func(t *testing.T, a, b string) {
		a, b = strings.ToValidUTF8(a, ""), strings.ToValidUTF8(b, "")
		line, ok := strings.CutPrefix(batchLine(`C:\My Tools\run.cmd`, []string{a, b}), `/d /s /c "C:\My^ Tools\run.cmd `)
		once, bare := throughCmd(strings.TrimSuffix(line, `"`))
		twice, bareAgain := throughCmd(once)
		if got := splitArguments(twice); !ok || bare || bareAgain || !slices.Equal(got, []string{a, b}) {
			t.Fatalf("%s arrives as %q", line, got)
		}
	})
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	for entry, want := range map[string]string{
		`{"command":"no-such-program"}`:             `command "no-such-program" was not found on PATH`,
		`{"command":"./no-such-program"}`:           "check the path",
		`{"command":"go","cwd":"no-such-folder"}`:   "its cwd no-such-folder is not a folder",
		`{"command":"go","envFile":"no-such-file"}`: "its envFile cannot be read",
		`{"command":"${NEVER_SET}/server"}`:         "(not set: NEVER_SET)",
		`{"command":"no-such-program --stdio now"}`: `the rest in "args"`,
	} {
		says(t, serverIn(t, t.TempDir(), entry), want)
	}
}

func TestSlowStartsSpaceOutTheNextOnes(t *testing.T) {
	for starting, want := range map[int]time.Duration{1: time.Second, startsAtOnce: time.Second, startsAtOnce + 1: 4 * time.Second, 1000: 64 * time.Second} {
		if got := slotHold(starting); got != want {
			t.Errorf("with %d starting, a slot is held for %v", starting, got)
		}
	}
}
