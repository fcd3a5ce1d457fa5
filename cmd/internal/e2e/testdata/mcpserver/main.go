// Command mcpserver is the tests' MCP server, as a program.
package main

import "github.com/deepseek/deepseek/core/feature/mcp/mcptest"

func main() { mcptest.Serve() }
