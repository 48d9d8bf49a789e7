// Package slim makes tool definitions small, with no model and the same way
// on every run.
//
// Signature and Hit write a tool as a typed line to call it from. Apply trims
// one server's definitions and merges its families of tools, and Resolve turns
// a call of a merged tool back into the call of a real one.
//
// Nothing here takes part in validation, which always uses the original
// schema. A trimmed schema accepts exactly the inputs that its original does,
// and a merged one accepts at least those of its members. A schema that is
// recursive, broken or nested deeper than MaxDepth is left as it came.
package slim

import (
	"slices"

	"scrimp/internal/catalog"
	"scrimp/internal/config"
	"scrimp/internal/rawjson"
)

// Options are one server's settings. The zero value changes nothing.
type Options struct {
	Trim  bool
	Merge config.MergeMode
	// Descriptions are the user's own texts, by tool name. They are never trimmed.
	Descriptions map[string]string
}

// OptionsOf returns the settings that a server has in the config.
func OptionsOf(s *config.Server) Options {
	return Options{Trim: s.Trim, Merge: s.Merge, Descriptions: s.Descriptions}
}

// Apply returns the definitions to list for one server's tools, in their
// order. The caller leaves out denied tools, so that no merged tool offers one.
func Apply(tools []*catalog.Tool, o Options) []*catalog.Tool {
	return o.merge(tools, o.reword(tools, listedAllowance))
}

// merge folds the families among the reworded tools, if the options say so.
func (o Options) merge(tools, listed []*catalog.Tool) []*catalog.Tool {
	if o.Merge != config.MergeSafe && o.Merge != config.MergeAll {
		return listed
	}
	return mergeAll(listed, o.reword(tools, actionAllowance), o)
}

// reword trims the tools if the options say so, and puts in the user's own texts.
func (o Options) reword(tools []*catalog.Tool, room allowance) []*catalog.Tool {
	out := slices.Clone(tools)
	if o.Trim {
		out = trimAll(tools, room)
	}
	for i, t := range out {
		if text, ok := o.Descriptions[t.Name]; ok {
			out[i] = rebuilt(t, t.Fields.With("description", rawjson.Quote(text)))
		}
	}
	return out
}

// rebuilt returns t with other fields. It stays read-only if the user's word made it so.
func rebuilt(t *catalog.Tool, fields rawjson.Object) *catalog.Tool {
	out := catalog.NewTool(t.Server, fields)
	out.ReadOnly = t.ReadOnly
	return out
}
