package page

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// This file reads JSON that is already known to be valid, several times faster
// than a parser that checks it. Text that is cut short ends a value early.

// view returns bytes that will not change as a string, without copying them.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// bytesOf is the reverse of view. The bytes must not be changed.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// stringEnd returns the offset after the string that opens at an offset.
func stringEnd(data string, at int) int {
	for at++; at < len(data); at++ {
		n := strings.IndexByte(data[at:], '"')
		if n < 0 {
			break
		}
		at += n
		before := at - 1
		for data[before] == '\\' {
			before--
		}
		if (at-before)%2 == 1 {
			return at + 1
		}
	}
	return len(data)
}

// valueEnd returns the offset after the value that starts at an offset.
func valueEnd(data string, at int) int {
	for depth := 0; at < len(data); {
		switch data[at] {
		case '"':
			if at = stringEnd(data, at); depth == 0 {
				return at
			}
			continue
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth <= 0 {
				return at + depth + 1 // the bracket belongs to a container, not to a scalar
			}
		case ',', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return at
			}
		}
		at++
	}
	return len(data)
}

func isSpace(b byte) bool { return b == ' ' || b == '\n' || b == '\t' || b == '\r' }

func isContainer(value string) bool { return value != "" && (value[0] == '{' || value[0] == '[') }

// items yields what is directly inside a container: each value, with its
// quoted name in an object. Any other value has none.
func items(value string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		at := 1
		next := func() string {
			for at < len(value) && (isSpace(value[at]) || value[at] == ',' || value[at] == ':') {
				at++
			}
			start := at
			at = valueEnd(value, at)
			return value[start:at]
		}
		for isContainer(value) {
			name, item := "", next()
			if value[0] == '{' {
				name, item = item, next()
			}
			if item == "" || !yield(name, item) {
				return
			}
		}
	}
}

// compact drops the white space between tokens, and writes characters beyond
// ASCII as themselves, where an escape costs several tokens. Everything else
// keeps its spelling. It copies only if something changes.
func compact(data string) string {
	var out []byte
	copied := 0
	drop := func(from, to int) {
		if out == nil {
			out = make([]byte, 0, len(data))
		}
		out, copied = append(out, data[copied:from]...), to
	}
	escaped := strings.Contains(data, `\u`)
	for at := 0; at < len(data); {
		start := at
		switch at++; {
		case isSpace(data[start]):
			for at < len(data) && isSpace(data[at]) {
				at++
			}
			drop(start, at)
		case data[start] == '"':
			at = stringEnd(data, start)
			for i := start; escaped && i < at; {
				n := strings.IndexByte(data[i:at], '\\')
				if n < 0 {
					break
				}
				r, size := unescapeOne(data[i+n : at])
				if r >= '\u00a0' && r != utf8.RuneError && r != '\u2028' && r != '\u2029' {
					drop(i+n, i+n+size)
					out = utf8.AppendRune(out, r)
				}
				i += n + size
			}
		}
	}
	if out == nil {
		return data
	}
	return view(append(out, data[copied:]...))
}

// unquote returns the text of a JSON string, and "" for any other value.
func unquote(value string) string {
	if len(value) < 2 || value[0] != '"' {
		return ""
	}
	text, _ := unescape(value[1:len(value)-1], len(value))
	return text
}

// unescape decodes the inside of a JSON string until it has limit bytes of
// text, and returns how much of the input that took.
func unescape(escaped string, limit int) (text string, used int) {
	limit = min(limit, len(escaped))
	if !strings.Contains(escaped[:limit], `\`) {
		return escaped[:limit], limit
	}
	out := make([]byte, 0, limit+utf8.UTFMax)
	for used < len(escaped) && len(out) < limit {
		if escaped[used] == '\\' {
			r, size := unescapeOne(escaped[used:])
			out, used = utf8.AppendRune(out, r), used+size
			continue
		}
		plain := escaped[used:min(len(escaped), used+limit-len(out))]
		if n := strings.IndexByte(plain, '\\'); n >= 0 {
			plain = plain[:n]
		}
		out, used = append(out, plain...), used+len(plain)
	}
	return view(out), used
}

// unescapeOne decodes the escape that s starts with. Half a surrogate pair is U+FFFD.
func unescapeOne(s string) (r rune, size int) {
	if len(s) < 2 {
		return utf8.RuneError, 1
	}
	switch s[1] {
	case 'n':
		return '\n', 2
	case 'r':
		return '\r', 2
	case 't':
		return '\t', 2
	case 'b':
		return '\b', 2
	case 'f':
		return '\f', 2
	case 'u':
		if r = codeUnit(s); !utf16.IsSurrogate(r) {
			return r, min(6, len(s))
		}
		if r = utf16.DecodeRune(r, codeUnit(s[6:])); r != utf8.RuneError {
			return r, 12
		}
		return r, 6
	}
	return rune(s[1]), 2
}

// codeUnit decodes the \uXXXX that s starts with, or returns U+FFFD.
func codeUnit(s string) rune {
	if len(s) >= 6 && s[:2] == `\u` {
		if n, err := strconv.ParseUint(s[2:6], 16, 16); err == nil {
			return rune(n)
		}
	}
	return utf8.RuneError
}
