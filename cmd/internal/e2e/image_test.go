//go:build unix

package e2e

import (
	"encoding/base64"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// picture returns a PNG of noise, which does not compress.
func picture(width, height int) string {
	noise := image.NewGray(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var out strings.Builder
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&out, noise)
	return out.String()
}

// sentImages describes each image of the last request.
func (w *world) sentImages() []string {
	var described []string
	for _, url := range w.api.Last().Images() {
		_, encoded, _ := strings.Cut(url, ",")
		config, format, err := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
		w.check(err)
		described = append(described, fmt.Sprintf("%s %dx%d", format, config.Width, config.Height))
	}
	return described
}

func TestImagesAreSentInOrderAndKept(t *testing.T) {
	w := newWorld(t)
	var photo, drawing strings.Builder
	w.check(jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 3, 4)), nil), gif.Encode(&drawing, image.NewGray(image.Rect(0, 0, 5, 6)), nil))
	w.write("really-a-jpeg.png", photo.String())
	w.write("b.gif", drawing.String())
	// A lossless WebP of one pixel: each of its five prefix codes has one symbol.
	w.write("c.webp", "RIFF\x14\x00\x00\x00WEBPVP8L\x08\x00\x00\x00\x2f\x00\x00\x00\x00\x88\x88\x08")
	w.write("wide.png", picture(4000, 10))
	want := []string{"jpeg 3x4", "gif 5x6", "webp 1x1", "png 2000x5"}

	w.api.Script(say("I see."), say("Still."))
	w.ok("exec", "--image", "really-a-jpeg.png", "-i", "b.gif", "-i", "c.webp", "-i", "wide.png", "fix this UI")
	w.equal(w.sentImages(), want)
	stored, _ := filepath.Glob(w.dshHome + "/attachments/v1/objects/*/*")
	w.equal(len(stored), 4)

	w.ok("exec", "resume", "--last", "again")
	w.check(w.api.CacheBreak())

	w.check(os.Remove(stored[0]))
	w.api.Script(say("Most."), say("None."))
	w.ok("exec", "resume", "--last", "and again")
	w.equal(len(w.sentImages()), 3)
	w.ok("exec", "resume", "--last", "-m", "deepseek-v4-pro", "and with Pro")
	w.has(w.api.Last().Texts("user")[0], "this model does not take images")
}

func TestReadImage(t *testing.T) {
	w := newWorld(t)
	path := w.write("a.png", picture(7, 9))
	w.write("text.png", "not a picture")
	view := func(path string) llmtest.Call { return call("read_image", args{"file_path": path}) }
	results := w.calls(view("a.png"), view("text.png"))
	w.equal(results[0], fmt.Sprintf("<path>%s</path>\n<type>image</type>\n<content>\nimage/png image, 7x9 px, %d bytes\n</content>", path, len(picture(7, 9))))
	w.has(results[1], "Error: ", "not a PNG")
	w.equal(w.sentImages(), []string{"png 7x9"})
	w.equal(w.callsWith([]string{"-m", "deepseek-v4-pro"}, view("a.png")), []string{"Error: this model does not take images"})
}

func TestRefusedImageDoesNotWedgeTheSession(t *testing.T) {
	w := newWorld(t)
	w.write("good.png", picture(2, 2))
	w.write("bad.png", picture(3, 3))
	for status, message := range map[int]string{
		400: ".messages[5].image[0]: You have uploaded an unsupported image.", 404: "No endpoint takes image input", 500: "Failed to load image",
	} {
		w.api.Script(use(call("read_image", args{"file_path": "bad.png"})), llmtest.Refuse(status, message), say("I cannot see it."))
		w.ok("exec", "-i", "good.png", "compare")
		w.equal(w.sentImages(), []string{"png 2x2"})
		w.has(w.api.Last().Texts("tool")[0], "the API refused it")
	}
}
