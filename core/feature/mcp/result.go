package mcp

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/session/attachment"
	"github.com/deepseek/deepseek/core/tool"
)

// A reading is a server's result on its way to being one for the model.
type reading struct {
	store  *attachment.Store // nil if the model is to see no images
	lines  []string
	images event.Blocks
}

// convert returns a result as its text, followed by its images. Whatever the
// model cannot take is named in the text.
func convert(result *sdk.CallToolResult, store *attachment.Store, sighted bool) (tool.Result, error) {
	r := &reading{}
	if sighted && !result.IsError {
		r.store = store
	}
	for _, content := range result.Content {
		r.add(content)
	}
	if data := result.StructuredContent; data != nil && !slices.ContainsFunc(r.lines, func(line string) bool { return restates(line, data) }) {
		r.lines = append(r.lines, string(encode(data)))
	}
	whole := cmp.Or(text.Valid(strings.Join(r.lines, "\n")), "(no output)")
	if result.IsError {
		return tool.Result{}, failure("MCP_TOOL_ERROR", "%s", whole)
	}
	return tool.Result{Content: append(tool.Text(whole).Content, r.images...)}, nil
}

// restates reports whether text says all that structured content does. Servers
// send both, and wrap a value that is not an object in one with a single member.
func restates(line string, data any) bool {
	var decoded any
	if decode([]byte(line), &decoded) != nil {
		decoded = line
	}
	if object, ok := data.(map[string]any); ok && len(object) == 1 {
		for _, only := range object {
			if reflect.DeepEqual(only, decoded) || only == any(line) {
				return true
			}
		}
	}
	return reflect.DeepEqual(data, decoded)
}

func (r *reading) say(format string, args ...any) {
	r.lines = append(r.lines, fmt.Sprintf(format, args...))
}

func (r *reading) add(content sdk.Content) {
	switch content := content.(type) {
	case *sdk.TextContent:
		r.lines = append(r.lines, content.Text)
	case *sdk.ImageContent:
		r.addImage(content.Data)
	case *sdk.AudioContent:
		r.say("[audio left out: %s, %s]", content.MIMEType, text.Size(len(content.Data)))
	case *sdk.ResourceLink:
		r.say("%s", strings.TrimSpace(fmt.Sprintf("[link to the resource %q at %s] %s", content.Name, content.URI, content.Description)))
	case *sdk.EmbeddedResource:
		r.addResource(cmp.Or(content.Resource, &sdk.ResourceContents{}))
	default:
		r.say("[content of an unknown kind left out]")
	}
}

func (r *reading) addResource(resource *sdk.ResourceContents) {
	r.say("[resource %s]", resource.URI)
	switch {
	case len(resource.Blob) == 0:
		r.lines = append(r.lines, resource.Text)
	case strings.HasPrefix(resource.MIMEType, "text/"):
		r.lines = append(r.lines, string(resource.Blob))
	case strings.HasPrefix(resource.MIMEType, "image/"):
		r.addImage(resource.Blob)
	default:
		r.say("[binary content left out: %s, %s]", resource.MIMEType, text.Size(len(resource.Blob)))
	}
}

func (r *reading) addImage(data []byte) {
	if err := r.storeImage(data); err != nil {
		r.say("[image left out: %v]", err)
	}
}

func (r *reading) storeImage(data []byte) error {
	if r.store == nil {
		return errors.New("images cannot be shown here")
	}
	if len(r.images) >= r.store.PerMessage {
		return fmt.Errorf("a result may have %d at most", r.store.PerMessage)
	}
	admitted, err := r.store.Admit(bytes.NewReader(data), "image", r.store.PerMessage-len(r.images))
	if err != nil {
		return err
	}
	stored, err := r.store.Put(admitted)
	if err != nil {
		return err
	}
	r.say("[image %d]%s", len(r.images)+1, admitted.Note())
	r.images = append(r.images, stored...)
	return nil
}
