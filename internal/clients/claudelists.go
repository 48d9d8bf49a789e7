package clients

import (
	"slices"
	"strings"

	"scrimp/internal/config"
	"scrimp/internal/rawjson"
)

// claudeLists applies deniedMcpServers and allowedMcpServers, whose items name
// a server by serverName, serverCommand or serverUrl. Under an allow list no
// entry may move, since scrimp's own command is not on it.
func claudeLists(r *reading) {
	var denied, allowed []rawjson.Value
	limited := false
	for _, path := range claudeSettings(r, claudeTrusts(r)) {
		doc := r.document(path)
		denied, allowed = append(denied, doc.Array("deniedMcpServers")...), append(allowed, doc.Array("allowedMcpServers")...)
		limited = limited || doc.Get("allowedMcpServers").Kind() == '['
	}
	r.switchOff("listed in deniedMcpServers", func(e *Entry) bool {
		return e.listedIn(denied, "serverName") || e.listedIn(denied, e.addressKey())
	})
	if !limited {
		return
	}
	r.switchOff("not listed in allowedMcpServers", func(e *Entry) bool {
		// A name counts only while no item names a command, or a URL.
		key := e.addressKey()
		if !slices.ContainsFunc(allowed, func(item rawjson.Value) bool { return rawjson.AsObject(item).Has(key) }) {
			return !e.listedIn(allowed, "serverName")
		}
		// Claude Code compares after it has filled in the variables.
		return !e.listedIn(allowed, key) && !strings.Contains(strings.Join(e.commandLine(), " ")+e.Raw.Text("url"), "${")
	})
	for _, e := range r.Entries {
		e.Fixed = "allowedMcpServers lists the servers that may run"
	}
}

func (e *Entry) addressKey() string {
	if e.Raw.Has("url") {
		return "serverUrl"
	}
	return "serverCommand"
}

func (e *Entry) commandLine() []string {
	return append([]string{e.Raw.Text("command")}, stringsAt(e.Raw, "args")...)
}

// listedIn reports whether an item of a list names the entry by that key.
func (e *Entry) listedIn(list []rawjson.Value, key string) bool {
	return slices.ContainsFunc(list, func(raw rawjson.Value) bool {
		switch item := rawjson.AsObject(raw); {
		case !item.Has(key):
			return false
		case key == "serverName":
			return item.Text(key) == e.clientName()
		case key == "serverUrl":
			return config.Match(item.Text(key), e.Raw.Text("url"))
		default:
			return slices.Equal(stringsAt(item, key), e.commandLine())
		}
	})
}
