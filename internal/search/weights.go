package search

// The weights of keyword search.
const (
	saturation = 1.6 // BM25's k1

	serverWeight    = 3.0
	nameWeight      = 1.5
	summaryWeight   = 1.5
	detailWeight    = 0.4
	paramWeight     = 0.5
	choiceWeight    = 0.6
	paramTextWeight = 0.25

	nameLengthEffect  = 0.3 // BM25's b, for each kind of field
	textLengthEffect  = 0.6
	paramLengthEffect = 0.6

	synonymWeight     = 0.6  // of a word's synonym, against the word itself
	relatedWeight     = 0.35 // of a looser relative
	nearWeight        = 0.5  // of a word that an unknown one begins, or is a slip from
	hintWeight        = 1.2  // of the words that a value such as a path stands for
	translationWeight = 0.9  // of the English for a word of another language
	fillerWeight      = 0.15 // of words such as "the" and "please"

	coverageWeight = 0.3 // the gain of a tool whose whole name is in the query

	habitWeight = 0.1 // the most that past use adds
	habitCalls  = 3   // the calls that earn half of it
)

// The weights of fusion.
const (
	meaningWeight   = 1.25 // of one deviation of nearness, in keyword score
	faintShare      = 0.25 // how much the first deviation counts
	smallTalkWeight = 0.8
)
