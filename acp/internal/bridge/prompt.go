package bridge

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/acp/rpc"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/session/attachment"
)

// A Block is a part of a prompt, as either protocol writes it. It is decoded
// here rather than by ACP's library, which would read each image six times.
type Block struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Data     []byte `json:"data"`
	Name     string `json:"name"`
	URI      string `json:"uri"`
	Resource struct {
		URI      string `json:"uri"`
		MimeType string `json:"mimeType"`
		Text     string `json:"text"`
		Blob     []byte `json:"blob"`
	} `json:"resource"`
}

// A draft is a message whose images have yet to be admitted.
type draft struct {
	content event.Blocks // nil where an image goes
	images  []attachment.Source
	quoted  event.Blocks
	typed   strings.Builder
	line    strings.Builder // the text that is still open, since a link stands within a sentence
	linked  bool            // it ends with one
}

// Input turns a prompt into a session's input. Only its text blocks count as typed.
func Input(engine *core.Engine, prompt []Block) (core.Input, error) {
	var d draft
	for _, block := range prompt {
		if err := d.add(block); err != nil {
			return core.Input{}, err
		}
	}
	d.endText()
	if len(d.images) == 0 && strings.TrimSpace(d.content.Text()) == "" {
		return core.Input{}, rpc.Invalid("the prompt is empty; give some text or an image")
	}
	admitted, err := engine.Attachments.AdmitAll(d.images)
	if err != nil {
		return core.Input{}, rpc.Invalid("%v", err)
	}
	for _, image := range admitted {
		d.content[slices.Index(d.content, nil)] = core.Picture{Candidate: image}
	}
	return core.Input{Content: slices.Concat(d.content, d.quoted), Typed: d.typed.String()}, nil
}

// Send sends the session an input, and queues the updates that this causes at once.
func (f *Feed) Send(ctx context.Context, in core.Input) (core.Receipt, error) {
	defer f.Flush()
	receipt, err := f.Session.Send(ctx, in)
	if _, ok := errors.AsType[core.PictureError](err); ok {
		err = rpc.Invalid("%v", err)
	}
	return receipt, err
}

func (d *draft) add(block Block) error {
	switch resource, place := block.Resource, locate(cmp.Or(block.Resource.URI, block.URI)); {
	case block.Type == "text":
		if !d.linked {
			d.endText()
		}
		d.typed.WriteString(block.Text)
		d.line.WriteString(block.Text)
		d.linked = false
	case block.Type == "image":
		d.addImage(cmp.Or(block.Name, place, "image"), block.Data)
	case block.Type != "resource" && block.Type != "resource_link":
		return rpc.Invalid("a prompt cannot hold a block of type %q; send text or an image", block.Type)
	case place == "":
		return rpc.Invalid("a %s needs its uri", block.Type)
	case resource.Blob != nil && strings.HasPrefix(resource.MimeType, "image/") && resource.MimeType != "image/svg+xml":
		d.addImage(place, resource.Blob)
	default:
		fmt.Fprintf(&d.line, "[%s](%s)", cmp.Or(block.Name, filepath.Base(place)), place)
		if d.linked = true; block.Type == "resource" {
			d.quoted = append(d.quoted, quote(place, resource.Text, resource.Blob))
		}
	}
	return nil
}

func (d *draft) endText() {
	if d.line.Len() > 0 {
		d.content = append(d.content, event.Text{Text: d.line.String()})
		d.line.Reset()
	}
}

func (d *draft) addImage(name string, data []byte) {
	d.endText()
	d.content = append(d.content, nil)
	d.images = append(d.images, attachment.Source{Name: name, Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }})
}

// locate returns the path of a file's URI, which the tools can use, and any other as it is.
func locate(uri string) string {
	path, isFile := fspath.FromURL(uri)
	if !isFile {
		return uri
	}
	if _, fragment, found := strings.Cut(uri, "#"); found && fragment != "" {
		path += "#" + fragment
	}
	return path
}

// quote sets an embedded resource apart from the user's words.
func quote(place, content string, blob []byte) event.Text {
	if blob != nil {
		content, _ = text.Read(bytes.NewReader(blob), len(blob)*2) // Memory cannot fail to be read.
		if strings.ContainsRune(content, 0) {
			content = fmt.Sprintf("(%s of binary data, left out)", text.Size(len(blob)))
		}
	}
	const closing = "</attached>"
	return event.Text{Text: fmt.Sprintf("\n<attached from=%q>\n%s\n%s", place, strings.ReplaceAll(content, closing, `<\/attached>`), closing)}
}
