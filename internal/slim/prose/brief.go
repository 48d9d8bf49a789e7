package prose

import (
	"slices"
	"strings"
	"unicode/utf8"

	"scrimp/internal/safetext"
)

// The sizes of a brief, in characters.
const (
	// briefRoom is what further sentences may fill it up to.
	briefRoom = 110
	// longestSentence is where one is cut, for want of a stop.
	longestSentence = 300
	// mostWarnings is what warnings may fill it up to.
	mostWarnings = 700
)

// Brief returns one line on a tool: what it does, the harm that it can do,
// and as much of the trimmed text after that as is short.
func (t Tool) Brief(text string) string {
	t.Room = Room{Advice: briefRoom, Rest: briefRoom}
	e := t.editor()
	blocks := e.read(text)
	if e.lead == nil {
		return ""
	}
	var brief []string
	length := 0
	add := func(s *sentence, room int) bool {
		text := safetext.Cut(safetext.Line(s.text), longestSentence)
		n := utf8.RuneCountInString(text)
		if length+n <= room {
			brief, length = append(brief, text), length+n
			return true
		}
		return false
	}
	add(e.lead, longestSentence)
	walk(blocks, func(b *block) {
		at := slices.Index(b.sentences, e.lead)
		follows := at >= 0
		for i, s := range b.sentences {
			switch {
			case !s.kept || b.code || i == at || strings.HasSuffix(s.text, ":"):
			case s.cues&danger != 0:
				add(s, mostWarnings)
			case follows && i > at:
				follows = add(s, briefRoom)
			}
		}
	})
	return Join(brief)
}

// The units and formats that Notation finds, as its words and as what it says.
const (
	units = `milliseconds=ms, millis=ms, ms, microseconds, nanoseconds, seconds, minutes, hours, days, bytes, kb=KB, mb=MB, gb=GB,
		pixels=px, px, meters, metres, kilometers=km, km, miles, degrees, celsius=°C, percent, cents`
	formats = `iso 8601=ISO 8601, iso8601=ISO 8601, rfc 3339=RFC 3339, rfc3339=RFC 3339, iana=IANA, e 164=E.164, base64,
		comma separated=comma-separated, json string=JSON, cron, regex, regular expression=regex, glob, absolute path`
)

var dateLayout = pattern(`\b(?:YYYY|DD|MM)[-/](?:MM|DD)(?:[-/](?:DD|YYYY))?(?:[T ]HH:[mM]{2}(?::[sS]{2})?Z?)?`)

// Notation returns the unit of a number or the format of a string, in a word
// or two, if its description gives one and its name does not.
func Notation(name, text string, numeric bool) string {
	list := formats
	if numeric {
		list = units
	} else if strings.Contains(text, "YYYY") && dateLayout().MatchString(text) && !strings.Contains(text, "8601") {
		return dateLayout().FindString(text)
	}
	key := " " + fingerprint(text) + " "
	label, first := "", len(key)
	for entry := range strings.SplitSeq(list, ",") {
		words, short, ok := strings.Cut(strings.TrimSpace(entry), "=")
		if !ok {
			short = words
		}
		// After a number, as in "defaults to 5 minutes", a unit need not be the parameter's.
		if at := strings.Index(key, " "+words+" "); at >= 0 && at < first && (at == 0 || !numeric || key[at-1] > '9') {
			label, first = short, at
		}
	}
	if numeric && (strings.Contains(key, " epoch ") || strings.Contains(key, " unix ") || strings.Contains(key, " posix ")) {
		label = strings.TrimSpace("Unix " + label)
	}
	if Restates(label, VocabularyOf(name)) {
		return ""
	}
	return label
}
