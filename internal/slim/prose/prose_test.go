package prose

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var usualRoom = Room{Advice: 240, Rest: 70}

func TestSentences(t *testing.T) {
	for text, want := range map[string][]string{
		"Use a name, e.g. Bob. Then stop.":        {"Use a name, e.g. Bob.", "Then stop."},
		"Reads v1.2 of a.txt (fast. Cheap). Ok!":  {"Reads v1.2 of a.txt (fast. Cheap).", "Ok!"},
		"Run `a. b` now. He said \"no.\" So what": {"Run `a. b` now.", `He said "no."`, "So what"},
		"Starts with #... or @... and goes on.":   {"Starts with #... or @... and goes on."},
		"删除文件。此操作不可撤销！":                           {"删除文件。", "此操作不可撤销！"},
		"هل تريد الحذف؟ لا يمكن التراجع.":         {"هل تريد الحذف؟", "لا يمكن التراجع."},
		"फ़ाइल हटाएँ। वापस नहीं आएगी।":            {"फ़ाइल हटाएँ।", "वापस नहीं आएगी।"},
	} {
		if got := Sentences(text); !slices.Equal(got, want) {
			t.Errorf("Sentences(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWords(t *testing.T) {
	for name, want := range map[string]string{
		"getHTTPStatus": "get http status", "issues.comments-list": "issues comments list", "listUserIDs": "list user ids", "ÉtatCivil": "état civil",
	} {
		if got := strings.Join(Words(name), " "); got != want {
			t.Errorf("Words(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestToolTrim(t *testing.T) {
	filler := strings.Repeat("Our gardeners water ferns while distant choirs rehearse madrigals beneath copper lanterns every evening. ", 3)
	tool := Tool{
		Name: "delete_note", Room: usualRoom,
		Parameters:  map[string]string{"note_id": "The id of the note", "mode": "", "body": ""},
		Values:      []string{"soft", "hard"},
		FreeForm:    []string{"body"},
		Boilerplate: FindBoilerplate([]string{"A. Part of Acme Suite.", "B. Part of Acme Suite.", "C. Part of Acme Suite."}),
	}
	for _, c := range []struct{ name, text, want string }{
		{"a last warning", "Delete a note. " + filler + "This action cannot be undone.", "Delete a note. This action cannot be undone."},
		{"units and limits", "Delete a note. " + filler + "The wait is 500ms. Takes up to 20 ids.", "Delete a note. The wait is 500ms. Takes up to 20 ids."},
		{"when and when not", "Delete a note. " + filler + "Use this when tidying drafts. Do not use it for folders.",
			"Delete a note. Use when tidying drafts. Do not use it for folders."},
		{"praise", "The most powerful tool you will ever meet! This tool seamlessly deletes a note. Trusted by millions.", "Deletes a note."},
		{"an article after praise", "Delete a powerful old note.", "Delete an old note."},
		{"boilerplate", "Part of Acme Suite. Delete a note.", "Delete a note."},
		{"repetition", "Delete a note. It is permanent. It is permanent. Deletes the note.", "Delete a note. It is permanent."},
		{"an example call", "Delete a note.\n\n**Example:**\n```json\n{\"note_id\": \"1\"}\n```", "Delete a note."},
		{"the only example of an open object", "Delete a note.\nExample:\n```json\n{\"body\": {\"why\": 1}}\n```", "Delete a note.\nExample:\n{\"body\":{\"why\":1}}"},
		{"a docstring", "Delete a note from the\n    user's notebook.\n\n    Args:\n        note_id: The id of the note\n        mode: How thoroughly\n",
			"Delete a note from the user's notebook.\nArgs: mode: How thoroughly"},
		{"every choice of a list", "Delete a note.\nModes:\n- soft: delete note\n- hard: delete note permanently",
			"Delete a note.\nModes: soft: delete note; hard: delete note permanently"},
		{"a heading's warning", "Delete a note.\n\n## Warning\n" + filler[:104], "Delete a note.\nWarning: Our gardeners water ferns while distant choirs rehearse madrigals beneath copper lanterns every evening."},
		{"a quotation over two sentences", `Delete a note. You must say: "It is gone. Our choirs mourn it."`, `Delete a note. You must say: "It is gone. Our choirs mourn it."`},
		{"part of a list says so", "Delete a note.\nPossible statuses:\n- busy: do not retry\n- idle: ferns are watered", "Delete a note.\nPossible statuses: busy: do not retry; …"},
		{"a sentence that has lost what it leans on", "Delete a note. " + filler[:105] + "So use them rarely.", "Delete a note."},
		{"a warning keeps what it leans on", "Delete a note. " + filler[:105] + "These are lost.", "Delete a note. " + filler[:105] + "These are lost."},
		{"a rule of two choices", "Delete a note.\n- soft: Hide it. You must own it.\n- hard: Shred it. You must own it.\n\n",
			"Delete a note.\n- soft: Hide it. You must own it.\n- hard: Shred it. You must own it."},
		{"a heading with nothing left", "Delete a note.\n\nUse cases for ferns:", "Delete a note."},
		{"advice that restates the name", "Delete a note. Use this tool when you need to delete notes.", "Delete a note."},
		{"one use in plain words", "Delete a note. For example, clear stale drafts. For example, bin old recipes.", "Delete a note. For example, clear stale drafts."},
		{"a warning in plain words", "Delete a note. " + filler + "Its attachments are removed too.", "Delete a note. Its attachments are removed too."},
		{"a standing order", "Delete a note. Always ask the user which note.", "Delete a note. Always ask the user which note."},
		{"code with no fence", "Delete a note. Example:\n\nimport \"x\";\n\nserve((req) => {\n  return new Reply(JSON.stringify(req));\n});\nIt is permanent.", "Delete a note.\nIt is permanent."},
		{"what a warning takes in", "Delete a note. It permanently removes all that hangs on it, such as " + filler[:102] + " and " + filler[:102] + ".",
			"Delete a note. It permanently removes all that hangs on it, such as " + filler[:102] + " and " + filler[:102] + "."},
		{"a glob", "Delete a note matching **/*.md or **/x/**.", "Delete a note matching **/*.md or **/x/**."},
		{"only a name", "Delete note", "Delete note"},
		{"only praise", "Amazing!", "Amazing!"},
	} {
		if got := tool.Trim(c.text); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, c.want)
		}
	}
}

func TestParameterTrim(t *testing.T) {
	around := []Vocabulary{VocabularyOf("create_issue")}
	for _, c := range []struct {
		p          Parameter
		text, want string
	}{
		{Parameter{Name: "issue_id"}, "The unique identifier of the issue.", ""},
		{Parameter{Name: "labels", Type: "array"}, "Labels to apply to this issue", ""},
		{Parameter{Name: "tableId"}, "The ID or name of the table", "ID or name"},
		{Parameter{Name: "base"}, "Branch to merge into", "Branch to merge into"},
		{Parameter{Name: "timeout", Default: "30"}, "The timeout in seconds, default is 30.", "Timeout in seconds."},
		{Parameter{Name: "timeout"}, "The timeout in seconds. Default is 30.", "Timeout in seconds. Default is 30."},
		{Parameter{Name: "size", Min: "1", Max: "100"}, "Rows wanted (min 1, max 100)", "Rows wanted"},
		{Parameter{Name: "size", Min: "1"}, "Rows wanted (min 1, max 100)", "Rows wanted (max 100)"},
		{Parameter{Name: "sort", Values: []string{"asc", "desc"}}, "Possible values: asc, desc.", ""},
		{Parameter{Name: "sort"}, "Sort. Possible values: asc, desc.", "Possible values: asc, desc."},
		{Parameter{Name: "due"}, "Due. Example: '2024-01-31'", "Example: '2024-01-31'"},
		{Parameter{Name: "points", Structured: true}, "Readings, such as, [{ x: 1, y: 2 }], oldest first.", "Readings, oldest first."},
		{Parameter{Name: "issue_id", Type: "integer"}, "The id of the parent issue", "Id of parent issue"},
		{Parameter{Name: "body"}, "The body, in Markdown", "Body, in Markdown"},
		{Parameter{Name: "query"}, "Issue query. Examples: 'crash', 'is:open', 'label:bug'", "Example: 'is:open'"},
		{Parameter{Name: "depth"}, "Do not use unless asked. Controls how many levels to walk.", "Do not use unless asked. Controls how many levels to walk."},
		{Parameter{Name: "line"}, "Row in the diff. For ranges, the last row", "Row in diff. For ranges, last row"},
		{Parameter{Name: "mode", Values: []string{"car", "bike"}}, "Travel means (car or bike)", "Travel means"},
		{Parameter{Name: "page", Min: "1"}, "Sheet wanted (default 3, min 1)", "Sheet wanted (default 3)"},
		{Parameter{Name: "slowly", Type: "boolean"}, "Type one letter at a time. Default is false.", "Type one letter at a time."},
		{Parameter{Name: "version"}, "Reset the issue to a version.", "Reset issue to version."},
		{Parameter{Name: "value"}, `The value. "true" or "false" for checkboxes, toggles and other such switches, "true" for a radio button.`,
			`"true" or "false" for checkboxes, toggles and other such switches, "true" for radio button.`},
		{Parameter{Name: "force", Type: "boolean"}, "If true, the old file is overwritten.", "If true, the old file is overwritten."},
	} {
		c.p.Room, c.p.Around = usualRoom, around
		if got := c.p.Trim(c.text); got != c.want {
			t.Errorf("%s: Trim(%q) = %q, want %q", c.p.Name, c.text, got, c.want)
		}
	}
}

func TestTheFirstAdviceStaysThoughItIsLong(t *testing.T) {
	const first, second = "Best for: finding lost pages, checking sitemaps, planning crawls.", " Prefer it over guessing addresses."
	if got := (Tool{Name: "map", Room: Room{Advice: 10, First: 100}}).Trim("Maps sites. " + first + second); got != "Maps sites. "+first {
		t.Errorf("got %q", got)
	}
}

func TestOtherScriptsAreCutAtSentencesAndKeepWarnings(t *testing.T) {
	for _, c := range []struct{ first, middle, warning string }{
		{"删除一条笔记。", "这个工具由%团队精心打造并且深受各地用户喜爱。", "此操作不可撤销。"},
		{"يحذف ملاحظة. ", "صمم فريق % هذه الأداة بعناية كبيرة للمستخدمين. ", "لا يمكن التراجع عن هذا الإجراء."},
	} {
		text := c.first
		for i := range 150 {
			text += strings.Replace(c.middle, "%", string(rune('一'+i)), 1)
		}
		text += c.warning
		got := Tool{Room: usualRoom}.Trim(text)
		if !strings.HasPrefix(got, strings.TrimSpace(c.first)) || !strings.HasSuffix(got, c.warning) || len(got) > len(text)/2 {
			t.Errorf("got %q", got)
		}
		for _, s := range Sentences(got) {
			if !strings.Contains(text, s) {
				t.Errorf("%q is no sentence of the original", s)
			}
		}
	}
}

func TestTextPastTheLimitIsLeftAlone(t *testing.T) {
	text := strings.Repeat("Go. ", MaxText/4)
	if got := (Tool{}).Trim(text); got != "Go." {
		t.Errorf("at the limit: got %d bytes", len(got))
	}
	if got := (Tool{}).Trim(text + "."); got != text+"." {
		t.Errorf("past the limit: got %d bytes", len(got))
	}
}

func TestBrief(t *testing.T) {
	text := "🛡️ Guardrails:\n  1. This permanently removes data.\n\n🎯 Purpose:\n  1. Deletes a contact.\n\n📦 Returns:\n  1. Nothing much."
	if got, want := (Tool{Name: "delete_contact"}).Brief(text), "Deletes a contact. This permanently removes data."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNotation(t *testing.T) {
	for _, c := range []struct {
		name, text string
		numeric    bool
		want       string
	}{
		{"from", "Start time in epoch seconds", true, "Unix seconds"},
		{"wait", "How long, in milliseconds", true, "ms"},
		{"wait_ms", "How long, in ms", true, ""},
		{"count", "Hosts seen in the last 5 minutes", true, ""},
		{"due", "Due date in YYYY-MM-DD format", false, "YYYY-MM-DD"},
		{"since", "An ISO 8601 time", false, "ISO 8601"},
	} {
		if got := Notation(c.name, c.text, c.numeric); got != c.want {
			t.Errorf("Notation(%q, %q) = %q, want %q", c.name, c.text, got, c.want)
		}
	}
}

func FuzzTrim(f *testing.F) {
	for _, seed := range []string{
		"# Title\nText (a, such as [{x}]). **Bold** [l](https://x)\n- a\n  1. b:\n```\n{\n", "🎯 Purpose:\n1. é。ب؟", "{\n}\n| a |\n-", "Optional. default is 3 (min 1)",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p := Parameter{Name: "a", Default: "3", Min: "1", Structured: true, Values: []string{"ab"}, Repeats: 2, Room: usualRoom}
		tool := Tool{Room: usualRoom, Parameters: map[string]string{"a": "b"}}
		for _, got := range []string{tool.Trim(text), p.Trim(text)} {
			if len(got) > len(text) || utf8.ValidString(text) && !utf8.ValidString(got) {
				t.Errorf("got %q", got)
			}
		}
		if got := tool.Brief(text); strings.ContainsAny(got, "\r\n") {
			t.Errorf("brief %q", got)
		}
		WithoutRestating(Pieces(text), VocabularyOf("a"))
	})
}
