package bridge

import (
	"bytes"
	"cmp"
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

// Message turns a prompt into the user's message, and stores its images.
// Only its text blocks count as typed.
func Message(agent *core.Agent, prompt []Block) (*event.Message, error) {
	var d draft
	for _, block := range prompt {
		if err := d.add(block); err != nil {
			return nil, err
		}
	}
	if d.endText(); len(d.images) == 0 && strings.TrimSpace(d.content.Text()) == "" {
		return nil, rpc.Invalid("the prompt is empty; give some text or an image")
	}
	candidates, err := agent.Attachments().AdmitAll(d.images)
	if err != nil {
		return nil, rpc.Invalid("%v", err)
	}
	for one := range slices.Chunk(candidates, 1) {
		blocks, err := agent.Attach(one)
		if err != nil {
			return nil, rpc.Invalid("%v", err)
		}
		at := slices.Index(d.content, nil)
		d.content = slices.Replace(d.content, at, at+1, blocks...)
	}
	return event.NewPrompt(d.typed.String(), slices.Concat(d.content, d.quoted)...), nil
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
