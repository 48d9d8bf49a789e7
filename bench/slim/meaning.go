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
	sentenceEnd = regexp.MustCompile(`[.!?]\**\s+|\n`)
	word        = regexp.MustCompile(`\pL+|\pN+`)
	// idle are the words that a kept warning may lose, and the numbers of a list.
	idle = regexp.MustCompile(`^(a|an|the|optional|\d)$`)
	// data is where such words are no facts: in example code, addresses and file
	// names, and in "JSON object", which the type says.
	data = regexp.MustCompile("(?s)```.*?```|https?://[^\\s)]+|\\.(json|html|yaml|csv)\\b|JSON object")
)

// fact is one thing that a text says, and the words that have to stay of it.
type fact struct {
	kind     int
	tool     *catalog.Tool
	place    placedText
	sentence string
	words    []string
}

// judgeMeaning looks for each warning, unit, format and limit of a tool in what is listed for it.
func judgeMeaning(t *rig.Table, catalogs []*catalog.Catalog) {
	found, lost := make([]int, len(kinds)), make([]int, len(kinds))
	for _, c := range catalogs {
		facts := factsOf(c)
		for _, f := range facts {
			found[f.kind]++
		}
		for _, o := range []slim.Options{trimOnly, mergeSafe, mergeAll} {
			listed, kept := listedFor(slim.Apply(c.Tools, o)), map[[2]string]map[string]bool{}
			facts = slices.DeleteFunc(facts, func(f fact) bool {
				tool := listed[f.tool.Name]
				where := [2]string{tool.Name, f.place.parameter}
				if kept[where] == nil {
					kept[where] = keptWords(tool, f.place.parameter)
				}
				missing := slices.DeleteFunc(slices.Clone(f.words), func(w string) bool { return kept[where][w] })
				if len(missing) > 0 {
					lost[f.kind]++
					fmt.Printf("lost with merge %q: %v of %s %s: %q\n", o.Merge, missing, f.tool.ID(), f.place.parameter, f.sentence)
				}
				return len(missing) > 0
			})
		}
	}
	for i, kind := range kinds {
		t.Judge(kind.name+" kept, all catalogs", fmt.Sprintf("%d of %d", found[i]-lost[i], found[i]), "all", lost[i] == 0)
	}
}

func factsOf(c *catalog.Catalog) []fact {
	var facts []fact
	for _, tool := range c.Tools {
		for _, place := range textsOf(tool) {
			for _, sentence := range sentenceEnd.Split(data.ReplaceAllString(place.text, ""), -1) {
				for i, kind := range kinds {
					for _, match := range kind.find.FindAllStringSubmatch(sentence, -1) {
						words := wordsOf(match[max(kind.find.SubexpIndex("fact"), 0)])
						if kind.whole {
							words = slices.DeleteFunc(wordsOf(sentence), idle.MatchString)
						}
						facts = append(facts, fact{i, tool, place, sentence, words})
					}
				}
			}
		}
	}
	return facts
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
		text := strings.ReplaceAll(string(properties.Get(parameter)), "?:", ":")
		if strings.Contains(text, "See also "+other.Name+".") || strings.Contains(text, other.Name+": as the parameter") {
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
