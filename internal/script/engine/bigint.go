package engine

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"scrimp/internal/rawjson"
	"scrimp/internal/shape"
)

// hasBigInt reports whether JSON text holds an integer that must become a
// BigInt. Without one, JSON.parse needs no reviver and is many times faster.
func hasBigInt(text string) bool {
	dec := jsontext.NewDecoder(bytes.NewBufferString(text), rawjson.Lenient)
	for {
		token, err := dec.ReadToken()
		if err != nil {
			return false
		}
		if token.Kind() == '0' && shape.IsBigInt([]byte(token.String())) {
			return true
		}
	}
}

// masked is a script in which each run of digits that a double would change is
// replaced by a name of the same length. Where esbuild finds such a name in
// code, it was an integer literal and becomes a BigInt. Elsewhere, as in a
// string, restore puts the digits back.
type masked struct {
	code     string
	literals map[string]string // each name's BigInt literal
}

func maskBigLiterals(code string) masked {
	m := masked{literals: map[string]string{}}
	var out strings.Builder
	for code != "" {
		end := strings.IndexFunc(code, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`_$.\`, r)
		})
		if end < 0 {
			end = len(code)
		}
		word := code[:max(end, 1)]
		code = code[len(word):]
		if losesDigits(word) {
			name := fmt.Sprintf("_big%0*d_", len(word)-5, len(m.literals))
			m.literals[name], word = word+"n", name
		}
		out.WriteString(word)
	}
	m.code = out.String()
	return m
}

func losesDigits(word string) bool {
	if len(word) < 16 || word[0] == '0' || strings.Trim(word, "0123456789") != "" {
		return false
	}
	f, _ := strconv.ParseFloat(word, 64)
	return strconv.FormatFloat(f, 'f', -1, 64) != word
}

func (m masked) restore(text string) string {
	var pairs []string
	for name, literal := range m.literals {
		pairs = append(pairs, name, strings.TrimSuffix(literal, "n"))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
