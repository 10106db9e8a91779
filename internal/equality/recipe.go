package equality

import "github.com/tenon/tenon/internal/value"

// A Recipe says what a Reader does, for an engine that does it in its own way.
type Recipe struct {
	// Steps are applied to text, and if that leaves it empty it may be missing.
	Steps          Normalization
	EmptyIsMissing bool
	// Cast then takes the value to the type that both sides share.
	Cast value.Cast
}

// Recipe returns the steps of Read.
func (r Reader) Recipe() Recipe {
	return Recipe{r.normalizer.steps, r.normalizer.emptyIsMissing, r.cast}
}
