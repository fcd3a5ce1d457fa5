package shell

import (
	"errors"
	"io"
)

// OpenConsole fails, as only Unix has consoles.
func OpenConsole(io.Writer) (*Console, error) { return nil, errors.ErrUnsupported }

// Resize does nothing here.
func (*Console) Resize(int, int) {}

func (*Console) end() {}
