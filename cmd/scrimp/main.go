// Command scrimp stands between an MCP client and its servers, and gives the
// model its context back.
package main

import (
	"os"

	"scrimp/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
