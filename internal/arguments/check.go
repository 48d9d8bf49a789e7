// Package arguments checks a call's arguments against the tool's own schema,
// and repairs the slips that the schema makes unambiguous.
//
// The server has the last word, so doubt lets a call through: a schema that
// does not compile, a "format", and a check that takes too long all count as
// passed. Valid arguments come back as the same bytes. No reference is fetched.
package arguments

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"scrimp/internal/rawjson"
	"scrimp/internal/safetext"
)

const (
	// checkTime bounds one check. References can make a small schema take for ever.
	checkTime   = time.Second
	patternTime = 200 * time.Millisecond
	maxProblems = 6
)

// Checker checks the arguments of one tool. It is safe for concurrent use.
type Checker struct {
	schema *jsonschema.Schema

	mu    sync.Mutex
	clock clock
}

// Compile prepares a schema. With an error, the checker passes everything.
func Compile(schema rawjson.Value) (*Checker, error) {
	c := &Checker{}
	if rawjson.IsNull(schema) {
		return c, nil
	}
	var err error
	if c.schema, err = c.compile(schema); err != nil && rawjson.AsObject(schema).Has("$schema") {
		// The dialect may be unknown, or not the one that the schema is written in.
		c.schema, _ = c.compile(rawjson.AsObject(schema).Without("$schema").JSON())
	}
	if c.schema == nil {
		draft7 := rawjson.Quote(jsonschema.Draft7.String())
		c.schema, _ = c.compile(rawjson.AsObject(schema).With("$schema", draft7).JSON())
	}
	if c.schema == nil || schema.Kind() != '{' {
		return &Checker{}, fmt.Errorf("its inputSchema is no valid JSON Schema: %s", strings.Join(problems(err), "; "))
	}
	return c, nil
}

func (c *Checker) compile(schema rawjson.Value) (compiled *jsonschema.Schema, err error) {
	defer func() {
		if recover() != nil {
			compiled, err = nil, errors.New("it cannot be compiled")
		}
	}()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the default one reads files
	compiler.UseRegexpEngine(func(source string) (jsonschema.Regexp, error) { return c.clock.pattern(source), nil })
	for name := range strings.FieldsSeq("date date-time time duration email hostname ipv4 ipv6 uri uri-reference iri iri-reference uri-template uuid json-pointer relative-json-pointer period semver") {
		compiler.RegisterFormat(&jsonschema.Format{Name: name, Validate: func(any) error { return nil }})
	}
	if err := errors.Join(compiler.AddResource("urn:any", true), compiler.AddResource("https://tool.invalid/schema", document)); err != nil {
		return nil, err
	}
	// The library cannot be interrupted, but it runs an extension at each subschema.
	compiler.RegisterVocabulary(&jsonschema.Vocabulary{
		URL:     "urn:clock",
		Schema:  compiler.MustCompile("urn:any"),
		Compile: func(*jsonschema.CompilerContext, map[string]any) (jsonschema.SchemaExt, error) { return &c.clock, nil },
	})
	compiler.AssertVocabs()
	return compiler.Compile("https://tool.invalid/schema")
}

// Check returns the arguments to send, or what is wrong with them. Absent
// arguments stay absent.
func (c *Checker) Check(args rawjson.Value) (rawjson.Value, error) {
	if args.Kind() == 'n' {
		args = nil
	}
	if decoded := decodeString(args); decoded.Kind() == '{' {
		args = decoded
	}
	if args != nil && args.Kind() != '{' {
		return nil, errors.New("the arguments must be a JSON object")
	}
	fault := c.validate(args)
	for range maxRepairs {
		if fault == nil {
			return args, nil
		}
		repaired := repair(args, fault)
		if repaired == nil {
			break
		}
		args, fault = repaired, c.validate(repaired)
	}
	if fault == nil {
		return args, nil
	}
	return nil, errors.New(strings.Join(problems(fault), "; "))
}

func (c *Checker) validate(args rawjson.Value) (fault *jsonschema.ValidationError) {
	if c.schema == nil {
		return nil
	}
	var value any = map[string]any{}
	if args != nil {
		value, _ = jsonschema.UnmarshalJSON(bytes.NewReader(args)) // it has been parsed before
	}
	if hasHugeNumber(value) {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	defer func() { _ = recover() }() // out of time, or a number in the schema that the library cannot hold
	c.clock = clock{began: time.Now()}
	fault, _ = errors.AsType[*jsonschema.ValidationError](c.schema.Validate(value))
	if fault != nil && slices.ContainsFunc(leaves(fault), isCycle) { // the schema's fault, and not the call's
		return nil
	}
	return fault
}

func isCycle(fault *jsonschema.ValidationError) bool {
	_, ok := fault.ErrorKind.(*kind.RefCycle)
	return ok
}

// hasHugeNumber finds a number such as 1e999999. The library would work out
// all of its digits, where the clock cannot stop it.
func hasHugeNumber(value any) bool {
	switch value := value.(type) {
	case json.Number:
		exponent := strings.IndexAny(string(value), "eE")
		return len(value) > 1000 || exponent >= 0 && len(value)-exponent > len("e+308")
	case []any:
		return slices.ContainsFunc(value, hasHugeNumber)
	case map[string]any:
		for _, member := range value {
			if hasHugeNumber(member) {
				return true
			}
		}
	}
	return false
}

// clock ends a check that has run out of time, by a panic.
type clock struct {
	began time.Time
	steps int
}

func (c *clock) Validate(*jsonschema.ValidatorContext, any) {
	if c.steps++; c.steps%256 == 0 {
		c.look()
	}
}

func (c *clock) look() {
	if time.Since(c.began) > checkTime {
		panic("the check is out of time")
	}
}

// pattern is a regular expression in JavaScript's dialect, compiled at its first use.
type pattern struct {
	source   string
	clock    *clock
	compiled func() (*regexp2.Regexp, error)
}

func (c *clock) pattern(source string) pattern {
	return pattern{source, c, sync.OnceValues(func() (*regexp2.Regexp, error) {
		re, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
		if err == nil {
			re.MatchTimeout = patternTime
		}
		return re, err
	})}
}

func (p pattern) String() string { return p.source }

func (p pattern) MatchString(s string) bool {
	p.clock.look()
	re, err := p.compiled()
	if err != nil {
		return true
	}
	matched, err := re.MatchString(s)
	return matched || err != nil
}

// leaves returns the faults that have no causes of their own.
func leaves(fault *jsonschema.ValidationError) []*jsonschema.ValidationError {
	if len(fault.Causes) == 0 {
		return []*jsonschema.ValidationError{fault}
	}
	var all []*jsonschema.ValidationError
	for _, cause := range fault.Causes {
		all = append(all, leaves(cause)...)
	}
	return all
}

// problems says what is wrong, in a stable order.
func problems(err error) []string {
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		err = invalid.Err
	}
	fault, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return []string{"it is no object, or a $ref in it leads nowhere"}
	}
	var lines []string
	english := message.NewPrinter(language.English)
	for _, leaf := range leaves(fault) {
		line := safetext.Cut(leaf.ErrorKind.LocalizedString(english), 300)
		if len(leaf.InstanceLocation) > 0 {
			line = safetext.Cut(strings.Join(leaf.InstanceLocation, "."), 100) + ": " + line
		}
		lines = append(lines, safetext.Line(line))
	}
	slices.Sort(lines)
	if lines = slices.Compact(lines); len(lines) > maxProblems {
		lines = append(lines[:maxProblems], fmt.Sprintf("and %d more", len(lines)-maxProblems))
	}
	return lines
}
