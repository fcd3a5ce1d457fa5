//go:build unix

package e2e

import (
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestMain(m *testing.M) { Main(m) }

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
