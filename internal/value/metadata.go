package value

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// WithMetadata returns a copy of metadata in which key has that value, or is absent if the value is empty.
func WithMetadata(metadata arrow.Metadata, key, text string) arrow.Metadata {
	keys, values := slices.Clone(metadata.Keys()), slices.Clone(metadata.Values())
	if at := metadata.FindKey(key); at >= 0 {
		keys, values = slices.Delete(keys, at, at+1), slices.Delete(values, at, at+1)
	}
	if text != "" {
		keys, values = append(keys, key), append(values, text)
	}
	return arrow.NewMetadata(keys, values)
}
