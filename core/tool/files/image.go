package files

import (
	"context"
	"errors"
	"fmt"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
)

type imageParams struct {
	Path string `json:"file_path"`
}

func (p imageParams) View(dir string) tool.View { return view(tool.KindRead, "View", dir, p.Path) }

func (f *Files) readImage(_ context.Context, call *tool.Call, p imageParams) (tool.Result, error) {
	if !call.Sighted {
		return tool.Result{}, errors.New("this model does not take images")
	}
	t, err := locate(call, p.Path)
	if err != nil {
		return tool.Result{}, err
	}
	file, _, err := call.Scope.Open(t.resolved)
	if err != nil {
		return tool.Result{}, t.fail("read", err)
	}
	defer file.Close()
	admitted, err := f.images.Admit(file, t.path)
	if err != nil {
		return tool.Result{}, t.fail("read", err)
	}
	image, err := f.images.Put(admitted)
	summary := fmt.Sprintf("%s image, %dx%d px, %d bytes", admitted.MediaType, admitted.Width, admitted.Height, admitted.Bytes)
	return tool.Result{Content: event.Blocks{event.Text{Text: t.envelope("image", summary)}, image}}, err
}
