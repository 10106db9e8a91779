// Tenon joins CSV, Parquet and other tables. Run "tenon --help" for its manual.
package main

import (
	"os"

	"github.com/tenon/tenon/internal/cli"
)

func main() { os.Exit(cli.Main()) }
