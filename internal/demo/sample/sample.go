// Package sample is the MCP servers of the demo. They are invented, and written
// the way that many real ones are: five wordy tools for each kind of record.
// Their records are generated, the same on every run, and kept in memory.
package sample

import (
	_ "embed"
	"strconv"
	"strings"
)

//go:embed samples.txt
var outline string

// Server is one sample server.
type Server struct {
	Name           string
	product, about string
	kinds          []*kind
}

// kind is one kind of record, such as an issue.
type kind struct {
	name   string
	count  int
	fields []field
}

type field struct{ name, holds, description string }

// Servers returns the samples.
func Servers() []*Server {
	var servers []*Server
	var last *kind
	for line := range strings.Lines(outline) {
		parts := strings.Split(strings.TrimSpace(line), " | ")
		switch {
		case strings.HasPrefix(line, "#"):
		case strings.HasPrefix(line, "    "):
			last.fields = append(last.fields, field{parts[0], parts[1], parts[2]})
		case strings.HasPrefix(line, "  "):
			name, count, _ := strings.Cut(parts[0], " ")
			last = &kind{name: name}
			last.count, _ = strconv.Atoi(count)
			s := servers[len(servers)-1]
			s.kinds = append(s.kinds, last)
		default:
			servers = append(servers, &Server{Name: parts[0], product: parts[1], about: parts[2]})
		}
	}
	return servers
}

func (k *kind) plural() string {
	if stem, ok := strings.CutSuffix(k.name, "y"); ok {
		return stem + "ies"
	}
	return k.name + "s"
}

// choices returns the values of a field that has a fixed set.
func (f field) choices() []string {
	if !strings.Contains(f.holds, ",") {
		return nil
	}
	return strings.Split(f.holds, ",")
}
