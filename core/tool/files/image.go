package files

import (
	"context"
	"errors"
	"io"

	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/lookup"
)

type imageParams struct {
	Path string `json:"file_path"`
}

func (p imageParams) View(dir string) tool.View { return view(tool.KindRead, "View", dir, p.Path) }

func prepareImage(_ context.Context, call *tool.Call, p imageParams) (tool.Intent, error) {
	return lookup.Reading(call, p.Path), nil
}

func (f *Files) readImage(_ context.Context, call *tool.Call, p imageParams) (tool.Result, error) {
	if !call.SeesImages {
		return tool.Result{}, errBlind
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
	return f.showImage(t, file)
}

var errBlind = errors.New("this model does not take images")

func (f *Files) showImage(t target, file io.Reader) (tool.Result, error) {
	admitted, err := f.images.Admit(file, t.path, f.images.PerMessage)
	if err != nil {
		return tool.Result{}, t.fail("read", err)
	}
	images, err := f.images.Put(admitted)
	return tool.Result{Content: append(tool.Text(t.envelope("image", admitted.String())).Content, images...)}, err
}
