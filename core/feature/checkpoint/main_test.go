//go:build unix

package checkpoint_test

import (
	"testing"

	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/feature/checkpoint"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestMain(m *testing.M) { coretest.Main(m) }

var (
	bash  = llmtest.Bash
	read  = llmtest.Read
	write = llmtest.Write
)

// newRig keeps checkpoints as is usual, but for any change.
func newRig(t *testing.T, change func(*checkpoint.Config)) *coretest.Rig {
	r := coretest.New(t, coretest.Shell, coretest.Files)
	config := checkpoint.DefaultConfig(r.DSHHome)
	if change != nil {
		change(&config)
	}
	r.Mount(checkpoint.Feature(config))
	return r
}
