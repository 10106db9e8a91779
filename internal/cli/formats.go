package cli

import "github.com/tenon/tenon"

// optionalFormats are those that the library leaves out unless asked.
func optionalFormats() []tenon.Format {
	return []tenon.Format{}
}
