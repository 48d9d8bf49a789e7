package prose

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// cue is a set of things that a sentence's words show it to be.
type cue uint16

const (
	danger   cue = 1 << iota // harm that a call can do
	rule                     // what must or must not be done, or a limit
	bound                    // a limit, if a number comes with it
	measure                  // a unit or an exact format
	notation                 // a format that is worth naming once, such as JSON
	advice                   // when to use the tool, or how
	praise
	example
	pointer // to documentation elsewhere

	vital = danger | rule | measure
)

// longestPhrase is the most words in a phrase of the lexicon.
const longestPhrase = 4

var lexicon = sync.OnceValue(func() map[string]cue {
	table := map[string]cue{}
	for c, phrases := range map[cue]string{
		danger: `warning, warnings, warn, caution, careful, carefully, beware, danger, dangerous, destructive, destroys, unsafe,
			irreversible, irreversibly, irrevocable, irrevocably, undone, undo, unrecoverable, be recovered, be restored, be reversed,
			permanent, permanently, forever, for good, overwrite, overwrites, overwritten, overwriting, data loss, be lost, are lost, is lost,
			wipes, erases, also deletes, also removes, be deleted, be removed, deprecated, billed, billable, incurs, charges, charged,
			real money, side effect, side effects, guardrails, risk, risky, sensitive, nonrecoverable, non recoverable, not recoverable,
			not reversible, be reverted, no way back, no going back, irreparable, irretrievably, cascade, cascades, destroyed, erased, wiped,
			purged, discards, discarded, lose, loses, publicly visible, visible to everyone, locked out, outage,
			advertencia, cuidado, aviso, deshacer, desfazer, desfeita, irreversível, permanentemente, atenção, atención, attention,
			avertissement, irréversible, définitivement, achtung, warnung, vorsicht, rückgängig, unwiderruflich, dauerhaft, attenzione`,
		rule: `must, mustn, never, do not, don t, does not, doesn t, will not, won t, cannot, can t, should not, shouldn t, not be, avoid,
			not recommended, not suitable, not supported, unsupported, not for, instead, only when, only if, only use, only works,
			only available, only applies, available only, applies only, only be, required when, required if, required for, required unless,
			is required, are required, both required, requires, mandatory, important, critical, mutually exclusive, exactly one,
			limitation, limitations, limited to, limit of, limit is, rate limit, at most, at least, exceed, exceeds, capped, quota,
			truncated, truncates, expires, rejected, will fail, replaces, confirm, for confirmation, explicit confirmation, without confirmation, requires confirmation, confidential, case sensitive, costs,
			allowed values, valid values, possible values, supported values, one of, options are, can be any,
			restricted, restrictions, read only for, precedence, deletes, removes, are deleted, is deleted, are removed, is removed,
			notifies, be notified, are notified, fee, fees, consumes, no longer, only supports, affects only, only affects, not allowed,
			to remove all, to delete all, to clear all, always ask, ask the user, call this first, tool first, first before, before calling, before using,
			no se, nunca, debe, não, deve, pas, jamais, doit, nicht, kein, keine, nie, muss, nur`,
		bound: `max, maximum, min, minimum, up to, or fewer, or less, more than, less than, between, limit, limits, range, credit, credits`,
		measure: `ms, millisecond, milliseconds, microseconds, nanoseconds, sec, secs, seconds, per second, minute, minutes, hour, hours,
			days, weeks, months, years, byte, bytes, kb, mb, gb, tb, kib, mib, gib, kilobytes, megabytes, gigabytes, px, pixel, pixels, dpi,
			meter, meters, metres, km, kilometers, kilometres, miles, cm, mm, inches, feet, kg, kilograms, grams, pounds, liters, litres,
			degrees, radians, celsius, fahrenheit, hz, percent, percentage, cents, dollars, usd, eur, characters, chars, units,
			iso, iso8601, rfc, rfc3339, utc, epoch, unix, posix, iana, yyyy, hh, e 164, bcp, base64, uuid, guid, hex, rgb, rgba, utf, mime,
			cron, regex, regular expression, glob, semver, comma, commas, separated, delimited, encoded, escaped, lowercase, uppercase,
			0 based, 1 based, zero based, 0 indexed, 1 indexed, absolute, relative to, in format, the format, these formats, format is,
			formatted, of the form`,
		notation: `json, yaml, xml, csv, html, markdown, sql, jql, timestamp, timestamps, timezone, tokens, format, syntax`,
		advice: `use this, use it, use when, use for, use after, use before, use to, use the, to use, call this, best for, best used,
			useful when, useful for, helpful for, ideal for, use cases, falls back, prefer, preferred, guidance, tips, prerequisites, mistakes, always, only, not, unless, except, should, required,
			require, needs to, need to, make sure, either, ignored, default, defaults, omit, omitted, inclusive, exclusive`,
		praise: `powerful, amazing, awesome, incredible, incredibly, revolutionary, ultimate, blazing, blazingly, lightning, seamless, seamlessly,
			effortless, effortlessly, world class, best in class, industry leading, cutting edge, state of the art, enterprise grade,
			award winning, game changing, game changer, next generation, unparalleled, unmatched, unrivaled, supercharge, supercharges,
			unleash, delightful, magical, trusted by, loved by, you ll love, will love, fastest, most reliable, most advanced, easiest,
			easy to use, with ease, feel free, productivity, empowers, empowering,
			intuitive, elegant, exceptional, innovative, groundbreaking, remarkable, outstanding, fantastic, wonderful, stunning, premier,
			streamline your, transform your, boost your, unlock the, our customers, millions of users, thousands of teams, like never before,
			next level, one stop, go to solution, hassle free, battle tested, highly rated, most popular, simply the best`,
		example: `example, examples, e g, for instance, sample, error responses, key features, benefits`,
		pointer: `for more details, for more information, for more info, learn more, read more, see the docs, see the documentation`,
	} {
		for phrase := range strings.SplitSeq(phrases, ",") {
			table[strings.TrimSpace(phrase)] |= c
		}
	}
	return table
})

// Warnings and negations in scripts whose words are not set apart, or take affixes.
const (
	foreignDangers = "⚠ 🚨 ❗ 警告 注意 危险 危險 永久 不可 无法 無法 撤销 元に戻 取り消 完全に削除 경고 주의 영구 되돌 " +
		"تحذير تنبيه التراجع نهائي خطر אזהרה вниман предупрежд осторожн необратим безвозвратн навсегда चेतावनी คำเตือน"
	foreignRules = "必须 必須 不能 不要 请勿 禁止 最多 单位 格式 単位 形式 ません 秒 반드시 없습 마세요 형식 단위 " +
		"يجب يمكن فقط صيغة تنسيق ثاني ثوان нельзя должен должн только формат секунд"
)

// cuesOf reads a sentence's cues from its words.
func cuesOf(text string) cue {
	var found cue
	key, table := fingerprint(text), lexicon()
	var starts []int // of the last few words
	at := 0
	for word := range strings.SplitSeq(key, " ") {
		if starts = append(starts, at); len(starts) > longestPhrase {
			starts = starts[1:]
		}
		at += len(word) + 1
		for _, start := range starts {
			found |= table[key[start:at-1]]
		}
		// A unit can hang on its number, as in 500ms.
		found |= table[strings.TrimLeftFunc(word, unicode.IsDigit)] & measure
	}
	if found&bound != 0 && strings.ContainsFunc(text, unicode.IsDigit) {
		found |= rule
	}
	if strings.Contains(text, " NOT ") || strings.Contains(text, "ONLY ") || strings.Contains(text, "ALWAYS ") || strings.HasPrefix(text, "Always ") {
		found |= rule
	}
	if strings.Contains(strings.ToLower(text), "format:") {
		found |= measure
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		lower := strings.ToLower(text)
		holds := func(mark string) bool { return strings.Contains(lower, mark) }
		if slices.ContainsFunc(strings.Fields(foreignDangers), holds) {
			found |= danger
		}
		if slices.ContainsFunc(strings.Fields(foreignRules), holds) {
			found |= rule
		}
	}
	return found
}

func wordSet(list string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(list) {
			set[word] = true
		}
		return set
	})
}

// fillers are the words that say nothing about a tool or a parameter.
var fillers = wordSet(`a an the of to for in on at by with and as is are be been being it its s this that these those which you your
	will can may use used using tool parameter param argument value values specific specified specify specifies given provided
	whether set sets optional optionally unique existing perform performs containing representing associated about
	information details detailed data available possible allowed valid options option following supported one`)

// commonplaces are the words that add nothing to a parameter's name, though they can to a tool's.
var commonplaces = sync.OnceValue(func() Vocabulary {
	return VocabularyOf(`filter pagination configuration setting criteria collection text string object array list field
		content command operation request response result item apply include get create update search query additional custom`)
})

// qualifiers tell one parameter from its like, even where the tool's description has the word too.
var qualifiers = sync.OnceValue(func() Vocabulary {
	return VocabularyOf("parent child source target destination old original previous next first last start end natural syntax yaml xml csv html markdown sql jql")
})

// synonyms maps words to the stem of another that means the same here.
var synonyms = sync.OnceValue(func() map[string]string {
	table := map[string]string{}
	for group := range strings.SplitSeq(`id ids identifier identifiers, repo repos repository repositories, max maximum, min minimum,
		org orgs organization organizations, dir directory directories, config configuration configurations, num number, url urls,
		get gets retrieve retrieves retrieved fetch fetches return returns returned, creat create creates created creating new`, ",") {
		words := strings.Fields(group)
		for _, word := range words {
			table[word] = words[0]
		}
	}
	return table
})
