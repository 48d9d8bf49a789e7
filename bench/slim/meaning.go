package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"scrimp/bench/internal/rig"
	"scrimp/internal/catalog"
	"scrimp/internal/rawjson"
	"scrimp/internal/slim"
)

// The check shares no code and no word list with the trimmer, and errs on the side of finding too much.
var kinds = []struct {
	name string
	find *regexp.Regexp
	// whole is set where the rest of the sentence has to stay too.
	whole bool
}{
	{"warnings", regexp.MustCompile(`(?i)⚠|\b(warn\w*|caution\w*|careful\w*|danger\w*|destructive|irrevers\w+|permanent\w*|undone|overwrit\w+|deprecated|unsafe|sensitive|important|critical|never|must|cannot|can't|do not|don't|should not|not recommended|avoid|will fail|only (if|when|use|works?|for))\b`), true},
	{"units", regexp.MustCompile(`(?i)\b\d*((milli|micro|nano)?seconds|ms|minutes|hours|days|weeks|months|(kilo|mega)?bytes|[kmg]i?b|pixels|px|meters|km|miles|degrees|percent(age)?|characters|chars|credits?)\b`), false},
	{"formats", regexp.MustCompile(`(?i)\b(iso[ -]?\d+|rfc ?\d+|yyyy[-/\w:]*|utc|unix|epoch|iana|base64|uuid|hex|regex|glob|cron|(comma|space)[- ]separated|markdown|json|yaml|csv|html|jql|[01]-(based|indexed)|absolute)\b`), false},
	{"limits", regexp.MustCompile(`(?i)\b(?:max(?:imum)?|min(?:imum)?|up to|at most|at least|limit(?:ed)?(?: to| of| is)?)[:= ]+(?P<fact>\d[\d,]*\d|\d)`), false},
}

var (
	sentenceEnd = regexp.MustCompile(`[.!?]\s+|\n`)
	word        = regexp.MustCompile(`[\pL\pN]+`)
	// idle are the words that a kept warning may lose, and the numbers of a list.
	idle = regexp.MustCompile(`^(a|an|the|optional|\d)$`)
	// codeBlock holds examples, whose words are data.
	codeBlock = regexp.MustCompile("(?s)```.*?```")
)

// judgeMeaning looks for each warning, unit, format and limit of a tool in what is listed for it.
func judgeMeaning(t *rig.Table, catalogs []*catalog.Catalog) {
	for _, kind := range kinds {
		found, lost := 0, map[string]bool{}
		for _, o := range []slim.Options{trimOnly, mergeSafe, mergeAll} {
			found = 0
			for _, c := range catalogs {
				listed := listedFor(slim.Apply(c.Tools, o))
				for _, tool := range c.Tools {
					for _, text := range textsOf(tool) {
						kept := keptWords(listed[tool.Name], text.parameter)
						for _, sentence := range sentenceEnd.Split(codeBlock.ReplaceAllString(text.text, ""), -1) {
							for _, match := range kind.find.FindAllStringSubmatch(sentence, -1) {
								fact := match[max(kind.find.SubexpIndex("fact"), 0)]
								if found++; kind.whole {
									fact = sentence
								}
								missing := slices.DeleteFunc(wordsOf(fact), func(w string) bool { return kept[w] || kind.whole && idle.MatchString(w) })
								if place := fmt.Sprintf("%s %s: %q", tool.ID(), text.parameter, sentence); len(missing) > 0 && !lost[place] {
									lost[place] = true
									fmt.Printf("lost of %s, with merge %q: %v in %s\n", kind.name, o.Merge, missing, place)
								}
							}
						}
					}
				}
			}
		}
		t.Judge(kind.name+" kept, all catalogs", fmt.Sprintf("%d of %d", found-len(lost), found), "all", len(lost) == 0)
	}
}

// listedFor maps each tool's name to the definition that stands for it.
func listedFor(listed []*catalog.Tool) map[string]*catalog.Tool {
	byName := map[string]*catalog.Tool{}
	for _, tool := range listed {
		byName[tool.Name] = tool
		for _, action := range slim.Actions(tool) {
			byName[action.Tool] = tool
		}
	}
	return byName
}

type placedText struct{ parameter, text string }

// textsOf returns a tool's description and those in each parameter, references followed.
func textsOf(tool *catalog.Tool) []placedText {
	texts := []placedText{{"", tool.Description}}
	root := rawjson.AsObject(tool.InputSchema)
	for _, p := range root.Object("properties") {
		visit(root, p.Value, map[string]bool{}, func(name string, v rawjson.Value) {
			if text, ok := rawjson.Unquote(v); ok && name == "description" {
				texts = append(texts, placedText{p.Name, text})
			}
		})
	}
	return texts
}

// keptWords returns the words of one parameter and of any that it refers to,
// or for the tool's description those of the whole definition.
func keptWords(tool *catalog.Tool, parameter string) map[string]bool {
	root := rawjson.AsObject(tool.InputSchema)
	kept := map[string]bool{}
	add := func(name string, v rawjson.Value) {
		text, ok := rawjson.Unquote(v)
		if !ok && v.Kind() != '{' {
			text = string(v)
		}
		for _, w := range wordsOf(name + " " + text) {
			kept[w] = true
		}
	}
	if parameter == "" {
		visit(root, tool.Definition(), map[string]bool{}, add)
		return kept
	}
	properties := root.Object("properties")
	add(parameter, nil)
	visit(root, properties.Get(parameter), map[string]bool{}, add)
	for _, other := range properties {
		if strings.Contains(string(properties.Get(parameter)), "See also "+other.Name+".") {
			visit(root, other.Value, map[string]bool{}, add)
		}
	}
	return kept
}

// visit calls see with each member inside v, and inside the definitions that it refers to.
func visit(root rawjson.Object, v rawjson.Value, followed map[string]bool, see func(name string, v rawjson.Value)) {
	for _, item := range rawjson.AsArray(v) {
		visit(root, item, followed, see)
	}
	for _, m := range rawjson.AsObject(v) {
		see(m.Name, m.Value)
		visit(root, m.Value, followed, see)
		if ref, _ := rawjson.Unquote(m.Value); m.Name == "$ref" && !followed[ref] {
			followed[ref] = true
			target := root.JSON()
			for _, step := range strings.Split(ref, "/")[1:] {
				target = rawjson.AsObject(target).Get(step)
			}
			visit(root, target, followed, see)
		}
	}
}

func wordsOf(text string) []string { return word.FindAllString(strings.ToLower(text), -1) }
