package value

import "github.com/apache/arrow-go/v18/arrow"

// The keys of a field's metadata that name its extension type, and describe it.
const (
	ExtensionKey     = "ARROW:extension:name"
	ExtensionDataKey = "ARROW:extension:metadata"
)

// WithMetadata returns a copy of metadata in which key has that value, or is absent if the value is empty.
func WithMetadata(metadata arrow.Metadata, key, text string) arrow.Metadata {
	var keys, values []string
	for i, other := range metadata.Keys() {
		if other != key {
			keys, values = append(keys, other), append(values, metadata.Values()[i])
		}
	}
	if text != "" {
		keys, values = append(keys, key), append(values, text)
	}
	return arrow.NewMetadata(keys, values)
}
