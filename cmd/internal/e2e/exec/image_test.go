//go:build unix

package exec_test

import (
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestImagesAreSentInOrderAndKept(t *testing.T) {
	w := e2e.NewWorld(t)
	var photo, drawing strings.Builder
	w.Check(jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 3, 4)), nil), gif.Encode(&drawing, image.NewGray(image.Rect(0, 0, 5, 6)), nil))
	w.Write("really-a-jpeg.png", photo.String())
	w.Write("b.gif", drawing.String())
	// A lossless WebP of one pixel: each of its five prefix codes has one symbol.
	w.Write("c.webp", "RIFF\x14\x00\x00\x00WEBPVP8L\x08\x00\x00\x00\x2f\x00\x00\x00\x00\x88\x88\x08")
	w.Write("wide.png", e2e.Picture(4000, 10))
	want := []string{"jpeg 3x4", "gif 5x6", "webp 1x1", "png 2000x5"}

	w.API.Script(say("I see."), say("Still."))
	w.OK("exec", "--image", "really-a-jpeg.png", "-i", "b.gif", "-i", "c.webp", "-i", "wide.png", "fix this UI")
	w.Equal(w.SentImages(), want)
	stored, _ := filepath.Glob(w.DSHHome + "/attachments/v1/objects/*/*")
	w.Equal(len(stored), 4)

	w.OK("exec", "resume", "--last", "again")
	w.Check(w.API.CacheBreak())

	w.Check(os.Remove(stored[0]))
	w.API.Script(say("Most."), say("None."))
	w.OK("exec", "resume", "--last", "and again")
	w.Equal(len(w.SentImages()), 3)
	w.OK("exec", "resume", "--last", "-m", "deepseek-v4-pro", "and with Pro")
	w.Has(w.API.Last().Texts("user")[0], "this model does not take images")
}

func TestReadImage(t *testing.T) {
	w := e2e.NewWorld(t)
	path := w.Write("a.png", e2e.Picture(7, 9))
	w.Write("text.png", "not a picture")
	view := func(path string) llmtest.Call { return call("read_image", args{"file_path": path}) }
	results := w.Calls(view("a.png"), view("text.png"))
	w.Equal(results[0], fmt.Sprintf("<path>%s</path>\n<type>image</type>\n<content>\nimage/png image, 7x9 px, %d bytes\n</content>", path, len(e2e.Picture(7, 9))))
	w.Has(results[1], "Error: ", "not a PNG")
	w.Equal(w.SentImages(), []string{"png 7x9"})
	w.Equal(w.CallsWith([]string{"-m", "deepseek-v4-pro"}, view("a.png")), []string{"Error: this model does not take images"})
}

func TestRefusedImageDoesNotWedgeTheSession(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("good.png", e2e.Picture(2, 2))
	w.Write("bad.png", e2e.Picture(3, 3))
	for status, message := range map[int]string{
		400: ".messages[5].image[0]: You have uploaded an unsupported image.", 404: "No endpoint takes image input", 500: "Failed to load image",
	} {
		w.API.Script(use(call("read_image", args{"file_path": "bad.png"})), llmtest.Refuse(status, message), say("I cannot see it."))
		w.OK("exec", "-i", "good.png", "compare")
		w.Equal(w.SentImages(), []string{"png 2x2"})
		w.Has(w.API.Last().Texts("tool")[0], "the API refused it")
	}
}
