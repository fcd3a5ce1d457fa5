//go:build unix

// These tests cover the tools that the model calls, through exec.
package tools_test

import (
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestMain(m *testing.M) { e2e.Main(m) }

type args = llmtest.Args

var (
	say   = llmtest.Say
	use   = llmtest.Use
	call  = llmtest.Tool
	bash  = llmtest.Bash
	read  = llmtest.Read
	write = llmtest.Write
	edit  = llmtest.Edit
)
