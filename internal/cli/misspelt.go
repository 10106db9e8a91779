package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// withLikelyFlags adds to the error for an unknown flag what may have been meant.
func withLikelyFlags(command *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	name := strings.ReplaceAll(unknown.GetSpecifiedName(), "_", "-")
	if (name == "left-on" || name == "right-on") && command.Flags().Lookup("on") != nil {
		return fmt.Errorf("%w: name both columns with --on LEFT=RIGHT", err)
	}
	var likely []string
	command.Flags().VisitAll(func(f *pflag.Flag) {
		const lettersPerSlip = 4
		isPart := strings.Contains("-"+f.Name+"-", "-"+name+"-")
		if !f.Hidden && (isPart || levenshtein.ComputeDistance(name, f.Name) <= min(2, len(name)/lettersPerSlip)) {
			likely = append(likely, "--"+f.Name)
		}
	})
	if likely == nil {
		return err
	}
	return fmt.Errorf("%w: did you mean %s?", err, strings.Join(likely, " or "))
}
